-- One row, with the numbers of mapped places and of their documents.
{{ config(meta={'settings': ['min_place_words']}) }}

with places as (
    select * from {{ ref('int_places') }}
    where exclusion_reason is null
)

select
    count(distinct place_id) as place_count,
    count(*) as document_count,
    count(author) = count(*) and min(author) = max(author) as has_one_author,
    (
        select settings.min_place_words from {{ source('run', 'settings') }} as settings
    ) as min_place_words
from {{ ref('int_document_facts') }}
where place_id in (select places.place_id from places)
