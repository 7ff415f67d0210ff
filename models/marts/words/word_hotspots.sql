{{ config(materialized='view') }}

-- A neighbourhood has up to nine places. `members_n` lists the nth of each.
with places as (
    select
        {% for n in range(1, 10) -%}
            list(neighbourhood[{{ n }}] order by place_id)
            filter (where len(neighbourhood) >= {{ n }}) as members_{{ n }},
        {% endfor -%}
        list(place_id order by place_id) as place_ids,
        list(share order by place_id) as shares,
        max(len(neighbourhood)) as size,
        sqrt(size * (count(*) - size) / (count(*) - 1)) as scale
    from {{ unpack_table(ref('int_word_surfaces'), 'places') }}
),

surfaces as (
    select
        words.*,
        places.*,
        list_transform(
            list_zip(words.counts, places.shares),
            lambda cell: (cell[1] + 1) / (cell[2] * words.total + 1) -- noqa: RF02
        ) as ratios
    from {{ unpack_table(ref('int_word_surfaces'), 'words') }} as words
    cross join places
),

cells as (
    select
        word,
        least_hot_z,
        unnest(place_ids) as place_id,
        unnest(ratios) as usage_ratio,
        (
            {% for n in range(1, 10) -%}
                coalesce(unnest(list_select(ratios, members_{{ n }})), 0) {{ '+' if not loop.last }}
            {% endfor -%}
            - size * mean_ratio
        ) / (ratio_deviation * scale) as gi_star,
        unnest(z_scores)::double as z
    from surfaces
),

ranked as (
    select
        *,
        if(z > 0, {{ approximate_normal_p_value('z') }}, 1) as p_value,
        row_number() over (partition by word order by z desc, place_id asc) as p_rank,
        count(*) over (partition by word) as place_count
    from cells
)

select
    word,
    place_id,
    usage_ratio,
    gi_star,
    p_value,
    {{ compute_q_value('p_value', 'p_rank', 'place_count', 'word') }} as q_value,
    z >= least_hot_z as is_hot
from ranked
