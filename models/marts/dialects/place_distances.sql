-- A view, because the number of pairs is quadratic in the number of places.
{{ config(materialized='view') }}

with vectors as not materialized (
    select * from {{ ref('place_embeddings') }}
    where method != 'items' and not is_retrofitted
),

distance_rows as not materialized (
    select * from {{ unpack_table(ref('int_items_embeddings'), 'distances') }}
),

item_distances as (
    select
        place_id,
        position + generate_subscripts(distances, 1) as other_position,
        unnest(distances) / divisor as distance
    from distance_rows
)

select
    vectors.method,
    vectors.place_id,
    other_vectors.place_id as other_place_id,
    greatest(list_cosine_distance(vectors.vector, other_vectors.vector), 0)::double as distance
from vectors
inner join vectors as other_vectors
    on vectors.method = other_vectors.method and vectors.place_id < other_vectors.place_id
union all
select
    'items' as method,
    item_distances.place_id,
    distance_rows.place_id as other_place_id,
    item_distances.distance
from item_distances
inner join distance_rows on item_distances.other_position = distance_rows.position
where item_distances.distance is not null
