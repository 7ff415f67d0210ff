{{ config(materialized='view', meta={'optional_parents': ['int_variable_maps']}) }}

select * from {{ unpack_table(ref('int_continuum'), 'colors') }}
{{ union_variable_maps('colors') }}
order by method, place_id
