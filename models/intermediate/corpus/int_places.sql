{{ config(meta={'settings': ['min_place_words']}) }}

with located_places as (
    select * from {{ ref('int_located_places') }}
),

documents as (
    select * from {{ ref('int_row_outcomes') }}
    where document_id is not null
),

settings as (
    select * from {{ source('run', 'settings') }}
),

analysed_sizes as (
    select
        place_id,
        sum(token_count)::bigint as token_count
    from {{ ref('int_document_facts') }}
    group by place_id
),

place_sizes as (
    select
        place_id,
        count(*) as document_count,
        sum(token_count)::bigint as token_count,
        nullif(count(distinct author), 0) as author_count
    from documents
    group by place_id
),

places as (
    select
        located_places.*,
        place_sizes.document_count,
        place_sizes.token_count,
        place_sizes.author_count,
        coalesce(analysed_sizes.token_count, 0) as analysed_token_count,
        sum(if(located_places.kind = 'country', -1, 1))
        filter (where located_places.latitude is not null) over () as finer_place_majority
    from located_places
    inner join place_sizes on located_places.place_id = place_sizes.place_id
    left join analysed_sizes on located_places.place_id = analysed_sizes.place_id
)

select
    places.place_id,
    places.name,
    places.latitude,
    places.longitude,
    places.country_code,
    places.region_code,
    places.document_count,
    places.token_count,
    places.analysed_token_count,
    places.author_count,
    places.kind,
    places.gold_region,
    places.is_in_gold_overlap,
    places.location_note,
    places.extra as place_extra,
    case
        when places.latitude is null then coalesce(places.location_note, 'it has no coordinates')
        when places.kind = 'country' and places.finer_place_majority > 0
            then 'it is a whole country among smaller places'
        when places.analysed_token_count < settings.min_place_words and not {{ is_survey() }}
            then format('it has fewer than {:,} words', settings.min_place_words)
    end as exclusion_reason
from places
cross join settings
