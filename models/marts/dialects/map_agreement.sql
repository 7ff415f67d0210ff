-- The adjusted Rand index of each pair of maps, computed from their contingency table.
{{ config(materialized='view') }}

with maps as (
    select
        method,
        k,
        place_id,
        cluster
    from {{ ref('place_clusters') }}
    where algorithm = 'ward_refined' and not is_retrofitted
    union all
    select
        method,
        k,
        place_id,
        cluster
    from {{ ref('int_geography_clusters') }}
),

contingency_cells as (
    select
        left_map.method,
        right_map.method as other_method,
        left_map.k,
        count(*) as cell_size,
        sum(count(*))
            over (partition by left_map.method, right_map.method, left_map.k, left_map.cluster)
            as row_total,
        sum(count(*))
            over (partition by left_map.method, right_map.method, left_map.k, right_map.cluster)
            as column_total
    from maps as left_map
    inner join maps as right_map
        on
            left_map.k = right_map.k
            and left_map.place_id = right_map.place_id
            and left_map.method != right_map.method
    group by left_map.method, right_map.method, left_map.k, left_map.cluster, right_map.cluster
),

scores as (
    select
        method,
        other_method,
        k,
        sum(cell_size * (cell_size - 1)) as shared_pairs,
        sum(cell_size * (row_total - 1)) as row_pairs,
        sum(cell_size * (column_total - 1)) as column_pairs,
        row_pairs * column_pairs / (sum(cell_size) * (sum(cell_size) - 1)) as expected_pairs,
        (shared_pairs - expected_pairs) / ((row_pairs + column_pairs) / 2 - expected_pairs)
            as adjusted_rand
    from contingency_cells
    group by method, other_method, k
)

select
    scores.method,
    scores.other_method,
    scores.k,
    scores.adjusted_rand,
    if(
        'geography' in (scores.method, scores.other_method),
        null,
        (baseline.adjusted_rand + other_baseline.adjusted_rand) / 2
    ) as geography_adjusted_rand
from scores
left join scores as baseline
    on
        scores.method = baseline.method
        and scores.k = baseline.k
        and baseline.other_method = 'geography'
left join scores as other_baseline
    on
        scores.other_method = other_baseline.method
        and scores.k = other_baseline.k
        and other_baseline.other_method = 'geography'
order by scores.method, scores.other_method, scores.k
