-- The best model of each language, as `geolect classify` loads it.
{{ config(materialized='view', schema='fitted') }}

select * from {{ unpack_table(ref('int_varieties'), 'stored') }}
