-- The places whose words are compared. `token_count` covers only int_word_documents.
select
    places.place_id,
    places.latitude,
    places.longitude,
    sum(documents.token_count)::bigint as token_count
from {{ ref('int_places') }} as places
inner join {{ ref('int_word_documents') }} as documents on places.place_id = documents.place_id
where places.exclusion_reason is null and {{ is_ready(ref('int_words_readiness')) }}
group by places.place_id, places.latitude, places.longitude
having sum(documents.token_count) > 0
