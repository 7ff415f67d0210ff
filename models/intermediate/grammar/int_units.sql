{{ config(materialized='view') }}

select * from {{ unpack_table(ref('int_grammar_views'), 'units') }}
