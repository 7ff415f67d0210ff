{{ config(materialized='view') }}

with pairs as (
    select * from {{ ref('int_unit_associations') }}
),

units as (
    select * from {{ ref('int_units') }}
)

select
    pairs.language,
    left_units.unit as left_unit,
    right_units.unit as right_unit,
    pairs.pair_count,
    pairs.delta_p_right_given_left,
    pairs.delta_p_left_given_right,
    left_units.view as left_view,
    right_units.view as right_view
from pairs
inner join units as left_units
    on pairs.language = left_units.language and pairs.left_id = left_units.unit_id
inner join units as right_units
    on pairs.language = right_units.language and pairs.right_id = right_units.unit_id
