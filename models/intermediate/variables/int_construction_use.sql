{{ config(materialized='view') }}

select evidence.*
from {{ unpack_table(ref('int_construction_counts'), 'evidence') }} as evidence
inner join {{ ref('int_construction_sizes') }} as sizes
    on evidence.language = sizes.language and evidence.place_id = sizes.place_id
