{{ config(materialized='view', meta={'optional_parents': ['int_variable_maps']}) }}

select * from {{ ref('int_place_vectors') }}
where method != 'shuffled'
{{ union_variable_maps('vectors') }}
order by method, is_retrofitted, place_id
