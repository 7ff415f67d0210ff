{{ config(materialized='view') }}

select * from {{ unpack_table(ref('int_construction_counts'), 'counts') }}
