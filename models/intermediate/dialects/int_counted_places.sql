-- A snapshot of the place sizes that match int_word_counts. A partial build may change int_places
-- without recounting the words.
select
    place_id,
    analysed_token_count
from {{ ref('int_places') }}
