{{ config(materialized='view') }}

select * replace (round(similarity::double, 6) as similarity)
from {{ unpack_table(ref('int_prototypes'), 'near_places') }}
order by method, place_id, rank
