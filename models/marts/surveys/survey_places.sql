with place_sizes as (
    select
        place_id,
        count(distinct item) as item_count,
        sum(answer_count)::bigint as answer_count
    from {{ ref('int_compared_answers') }}
    group by place_id
)

select
    scaling.place_id,
    coalesce(place_sizes.item_count, 0) as item_count,
    coalesce(place_sizes.answer_count, 0) as answer_count,
    2 * coalesce(place_sizes.item_count, 0) < summary.item_count and summary.distance != 'given'
        as has_few_answers,
    scaling.x,
    scaling.y,
    scaling.z
from {{ unpack_table(ref('int_items_embeddings'), 'scaling') }} as scaling
left join place_sizes on scaling.place_id = place_sizes.place_id
cross join {{ ref('survey_summary') }} as summary
order by scaling.place_id
