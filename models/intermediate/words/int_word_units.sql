-- A row per unit of comparison and member place. A unit is a single place or a dialect region.
with places as (
    select * from {{ ref('int_place_sizes') }}
),

regions as (
    select * from {{ ref('int_recommended_clusters') }}
),

members as (
    select
        'place' as level,
        place_id,
        null::integer as k,
        null::integer as cluster,
        place_id as member_id
    from places
    union all
    select
        'cluster' as level,
        null as place_id,
        k,
        cluster,
        place_id as member_id
    from regions
)

select
    members.*,
    dense_rank() over (order by members.k, members.cluster, members.place_id)::integer as unit_id,
    (sum(places.token_count) over unit)::bigint as token_count,
    (sum(places.capped_token_count) over unit)::bigint as capped_token_count
from members
inner join places on members.member_id = places.place_id
window unit as (partition by members.k, members.cluster, members.place_id)
