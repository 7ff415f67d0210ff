-- A row per non-empty file, with its row offset in two orderings of the files. `rows_before` orders
-- by path. `content_rows_before` is independent of paths: it orders by first date, then by digest.
with file_sizes as (
    select
        file_key,
        count(*) as row_count,
        min(posted_at) as first_posted_at
    from {{ ref('stg_rows') }}
    group by file_key
)

select
    files.file_key,
    file_sizes.row_count,
    files.is_copy and file_sizes.row_count > 1 as is_copy,
    (sum(file_sizes.row_count) over by_path - file_sizes.row_count)::bigint as rows_before,
    (sum(file_sizes.row_count) over by_content - file_sizes.row_count)::bigint
        as content_rows_before
from file_sizes
inner join {{ ref('stg_corpus_files') }} as files on file_sizes.file_key = files.file_key
window
    by_path as (order by files.file_position),
    by_content as (
        order by file_sizes.first_posted_at, files.sha256, files.label, files.file_position
    )
