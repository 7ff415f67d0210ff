{{ config(materialized='view', meta={'optional_parents': ['int_variable_maps']}) }}

select * from {{ unpack_table(ref('int_continuum'), 'decay') }}
{{ union_variable_maps('decay') }}
order by method, country_code, distance_km
