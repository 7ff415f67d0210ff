with source_rows as (
    select * from {{ ref('stg_rows') }}
),

rejections as (
    select * from {{ ref('int_rejections') }}
),

page_fragments as (
    select
        source_rows.file_key,
        rejections.reason,
        rejections.reason_code,
        unnest(source_rows.crawl) -- noqa: AL03
    from source_rows
    left join rejections
        on
            source_rows.file_key = rejections.file_key
            and source_rows.row_number = rejections.row_number
    where source_rows.crawl is not null
),

steps as (
    select
        *,
        case
            when reason is null then 'kept'
            when reason_code = 'no_location' then 'country'
            when reason_code = 'too_short' then 'length'
            when reason_code = 'duplicate' then 'duplicates'
            when reason_code = 'language' then 'language'
            else 'reading'
        end as step
    from page_fragments
),

step_totals as (
    select
        step,
        reason,
        count(distinct [file_key, page_number]) as page_count,
        sum(paragraph_count)::bigint as paragraph_count,
        sum(byte_count)::bigint as byte_count
    from steps
    group by step, reason
    union all
    select
        'cleaning' as step,
        'links, addresses, hashtags, emoji and extra spaces within longer paragraphs' as reason,
        count(distinct [file_key, page_number]) as page_count,
        0 as paragraph_count,
        sum(cleaned_byte_count)::bigint as byte_count
    from steps
    where cleaned_byte_count > 0
    having count(*) > 0
)

select
    *,
    byte_count / nullif(sum(byte_count) over (), 0) as byte_share
from step_totals
order by
    list_position(
        ['reading', 'country', 'cleaning', 'length', 'language', 'duplicates', 'kept'], step
    ),
    reason
