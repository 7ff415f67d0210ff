with isoglosses as (
    select * from {{ ref('isoglosses') }}
)

select
    edges.place_id,
    edges.other_place_id,
    count(isoglosses.variable_id) as isogloss_count
from {{ unpack_table(ref('int_variable_patterns'), 'edges') }} as edges
left join
    isoglosses
    on edges.place_id = isoglosses.place_id and edges.other_place_id = isoglosses.other_place_id
group by edges.place_id, edges.other_place_id
order by edges.place_id, edges.other_place_id
