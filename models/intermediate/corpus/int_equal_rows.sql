-- The rows that equal another row in every role. Each gets a distinct `document_key`. Their values
-- of `content_position` are permuted so that deduplication keeps the first row in path order.
with source_rows as (
    select * from {{ ref('stg_rows') }}
    where text_key in (select repeats.text_key from {{ ref('int_repeated_texts') }} as repeats)
),

equal_rows as (
    select
        source_rows.row_key,
        files.rows_before + source_rows.row_number as position,
        files.content_rows_before + source_rows.row_number as content_position,
        row_number() over (partition by source_rows.row_key order by position) as occurrence,
        row_number() over (partition by source_rows.row_key order by content_position)
            as content_occurrence
    from source_rows
    inner join {{ ref('int_file_starts') }} as files on source_rows.file_key = files.file_key
    qualify count(*) over (partition by source_rows.row_key) > 1
)

select
    by_path.position,
    by_content.content_position,
    {{ hash_with_seed('by_path.row_key', 'by_path.occurrence') }} as document_key
from equal_rows as by_path
inner join equal_rows as by_content
    on by_path.row_key = by_content.row_key and by_path.occurrence = by_content.content_occurrence
