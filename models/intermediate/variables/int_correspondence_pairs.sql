{{ config(materialized='view') }}

select
    pairs.*,
    correspondences.left_segment,
    correspondences.right_segment
from {{ unpack_table(ref('int_variable_patterns'), 'pairs') }} as pairs
inner join {{ unpack_table(ref('int_variable_patterns'), 'correspondences') }} as correspondences
    on pairs.correspondence_id = correspondences.correspondence_id
