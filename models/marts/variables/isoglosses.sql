{{ config(materialized='view') }}

select * from {{ unpack_table(ref('int_variable_patterns'), 'isoglosses') }}
