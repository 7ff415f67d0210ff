-- A row per input row, with its language, place and positions. `rejection_reason` covers every
-- reason except duplication.
--
-- `position` and `document_id` depend on file paths, so no result may depend on them. Draw samples
-- by `document_key`, a hash of the row, and order by `content_position`.
{{ config(materialized='view', meta={'settings': ['languages']}) }}

with source_rows as not materialized (
    select
        staged_rows.* replace (
            if(corrections.file_key is null, staged_rows.language, corrections.language) as language
        )
    from {{ ref('stg_rows') }} as staged_rows
    left join {{ ref('int_row_languages') }} as corrections
        on
            staged_rows.file_key = corrections.file_key
            and staged_rows.row_number = corrections.row_number
),

file_starts as (
    select * from {{ ref('int_file_starts') }}
),

equal_rows as (
    select * from {{ ref('int_equal_rows') }}
),

locations as (
    select * from {{ unpack_table(ref('int_resolved_places'), 'locations') }}
),

settings as (
    select * from {{ source('run', 'settings') }}
)

select
    source_rows.*,
    locations.place_id,
    file_starts.is_copy,
    file_starts.rows_before + source_rows.row_number as position,
    coalesce(
        equal_rows.content_position, file_starts.content_rows_before + source_rows.row_number
    ) as content_position,
    coalesce(equal_rows.document_key, source_rows.row_key) as document_key,
    -- Duplicates are detected within a `source_key`. The same sentence from two authors, from two
    -- places or for two items is not a duplicate.
    hash(
        source_rows.author,
        source_rows.variety,
        source_rows.item,
        if(source_rows.author is null, locations.place_id, null)
    ) as source_key,
    case
        when source_rows.problem is not null then source_rows.problem
        when
            len(settings.languages) > 0
            and not list_contains(settings.languages, coalesce(source_rows.language, 'und'))
            then 'not in a language that the setting languages lists'
    end as rejection_reason
from source_rows
cross join settings
inner join file_starts on source_rows.file_key = file_starts.file_key
left join locations on source_rows.location_key = locations.location_key
left join equal_rows on file_starts.rows_before + source_rows.row_number = equal_rows.position
