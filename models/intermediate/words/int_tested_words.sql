-- The words that are tested for hot spots. Candidates occur in at least 3 places and are not names.
-- Those with the most users are selected, up to 10,000 words or 4 million word-place pairs.
{{ config(materialized='view') }}

with places as (
    select count(*) as place_count from {{ ref('int_compared_places') }}
)

select totals.*
from {{ ref('int_word_totals') }} as totals
cross join places
where
    totals.place_count >= 3
    and totals.word_count >= 10
    and places.place_count >= 20
    and not totals.is_name
qualify
    row_number() over (order by totals.user_count desc, totals.word_id asc)
    <= least(10000, 4000000 / places.place_count)
