-- Fails for each file whose rows read differ from its rows kept plus its rows rejected, or whose
-- `row_number` does not run from 1 to the row count without gaps or repeats. The row numbers are
-- compared by a sum of hashes, which needs no sort.
{{ config(tags=['corpus']) }}

with rows_read as (
    select
        file_key,
        count(*) as read_count,
        sum(hash(row_number)) as checksum
    from {{ ref('stg_rows') }}
    group by file_key
),

expected_checksums as (
    select
        file_sizes.read_count,
        (select sum(hash(numbers.range)) from range(1, file_sizes.read_count + 1) as numbers)
            as checksum
    from (select distinct read_count from rows_read) as file_sizes
),

outcomes as (
    select
        file_key,
        row_number
    from {{ ref('int_row_outcomes') }}
    where document_id is not null
    union all
    select
        file_key,
        row_number
    from {{ ref('int_rejections') }}
),

outcome_counts as (
    select
        file_key,
        count(*) as kept_or_rejected_count,
        sum(hash(row_number)) as checksum
    from outcomes
    group by file_key
)

select
    files.file,
    rows_read.read_count,
    outcome_counts.kept_or_rejected_count
from rows_read
full join outcome_counts on rows_read.file_key = outcome_counts.file_key
left join expected_checksums on rows_read.read_count = expected_checksums.read_count
left join {{ ref('stg_file_names') }} as files
    on coalesce(rows_read.file_key, outcome_counts.file_key) = files.file_key
where
    files.file is null
    or rows_read.read_count is distinct from outcome_counts.kept_or_rejected_count
    or rows_read.checksum != outcome_counts.checksum
    or rows_read.checksum != expected_checksums.checksum
