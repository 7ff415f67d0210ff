with regions as (
    select * from {{ ref('int_recommended_clusters') }}
),

place_stability as (
    select * from {{ unpack_table(ref('int_stability'), 'firmness') }}
)

select
    regions.k,
    regions.place_id,
    regions.cluster,
    place_stability.firmness
from regions
left join place_stability
    on regions.k = place_stability.k and regions.place_id = place_stability.place_id
order by regions.k, regions.place_id
