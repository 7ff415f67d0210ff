{{ config(materialized='view') }}

select * exclude (is_name) from {{ ref('int_ranked_words') }}
where not is_name
order by k, cluster, place_id, rank
