-- The documents of int_geolocation_split with their text and true coordinates: the document's if it
-- has any, and otherwise its place's.
{{ config(materialized='view') }}

with split as (
    select * from {{ ref('int_geolocation_split') }}
),

texts as (
    select * from {{ ref('int_texts') }}
),

places as (
    select * from {{ ref('int_places') }}
)

select
    split.document_id,
    split.draw,
    split.unit,
    split.is_test,
    texts.text,
    texts.language,
    texts.token_count,
    places.place_id,
    places.name,
    places.kind = 'country' as is_country,
    coalesce(texts.latitude, places.latitude) as latitude,
    coalesce(texts.longitude, places.longitude) as longitude
from texts
inner join split on texts.document_id = split.document_id
inner join places on texts.place_id = places.place_id
