{{ config(materialized='view', meta={'optional_parents': ['int_variable_maps']}) }}

select * from {{ ref('int_cluster_scores') }}
{{ union_variable_maps('scores') }}
order by method, is_retrofitted, algorithm, k
