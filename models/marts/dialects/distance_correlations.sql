{{ config(materialized='view', meta={'optional_parents': ['int_variable_maps']}) }}

select * from {{ unpack_table(ref('int_continuum'), 'correlations') }}
{{ union_variable_maps('correlations') }}
order by method, country_code
