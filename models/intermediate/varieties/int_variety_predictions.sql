{{ config(materialized='view') }}

select * from {{ unpack_table(ref('int_varieties'), 'predictions') }}
