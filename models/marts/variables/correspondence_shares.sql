{{ config(materialized='view') }}

select
    pairs.correspondence_id,
    variable_use.place_id,
    sum(if(variable_use.form = pairs.left_form, variable_use.exact_count, 0))::bigint
        as left_count,
    sum(if(variable_use.form = pairs.right_form, variable_use.exact_count, 0))::bigint
        as right_count,
    left_count / (left_count + right_count) as left_share
from {{ ref('correspondence_pairs') }} as pairs
inner join {{ ref('int_variable_use') }} as variable_use
    on pairs.variable_id = variable_use.variable_id
where variable_use.form in (pairs.left_form, pairs.right_form) and variable_use.exact_count > 0
group by pairs.correspondence_id, variable_use.place_id
