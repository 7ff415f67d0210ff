-- A row per accepted document. As a view, it stores no second copy of the text.
{{ config(materialized='view') }}

with source_rows as (
    select * from {{ ref('stg_rows') }}
),

outcomes as (
    select * from {{ ref('int_row_outcomes') }}
    where document_id is not null
),

places as (
    select * from {{ ref('int_places') }}
)

select
    outcomes.document_id,
    source_rows.text,
    outcomes.place_id,
    coalesce(source_rows.country_code, places.country_code) as country_code,
    outcomes.language,
    source_rows.author,
    source_rows.posted_at,
    source_rows.latitude,
    source_rows.longitude,
    source_rows.variety,
    source_rows.register,
    source_rows.split,
    source_rows.item,
    source_rows.url,
    source_rows.site,
    source_rows.words,
    source_rows.token_count,
    source_rows.tags,
    source_rows.is_language_given,
    source_rows.extra,
    source_rows.note,
    outcomes.content_position,
    outcomes.document_key,
    source_rows.file_key,
    source_rows.row_number
from source_rows
inner join outcomes
    on source_rows.file_key = outcomes.file_key and source_rows.row_number = outcomes.row_number
left join places on outcomes.place_id = places.place_id
