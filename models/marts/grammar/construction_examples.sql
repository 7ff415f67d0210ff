{{ config(materialized='view') }}

select * from {{ unpack_table(ref('int_grammars'), 'examples') }}
order by language, grammar, construction_id, document_id, example
