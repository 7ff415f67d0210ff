with regions as (
    select * from {{ ref('int_recommended_clusters') }}
)

select
    first_side.k,
    least(first_side.cluster, second_side.cluster) as cluster,
    greatest(first_side.cluster, second_side.cluster) as other_cluster,
    if(first_side.cluster < second_side.cluster, first_side.place_id, second_side.place_id)
        as place_id,
    if(first_side.cluster < second_side.cluster, second_side.place_id, first_side.place_id)
        as other_place_id,
    bundles.isogloss_count
from {{ ref('isogloss_bundles') }} as bundles
inner join regions as first_side on bundles.place_id = first_side.place_id
inner join regions as second_side
    on bundles.other_place_id = second_side.place_id and first_side.k = second_side.k
where first_side.cluster != second_side.cluster
order by all
