-- A row per rejected row, without its text.
{{ config(meta={'settings': ['drop_duplicates']}) }}

with settings as (
    select * from {{ source('run', 'settings') }}
),

checked_rows as (
    select
        placed_rows.file_key,
        placed_rows.row_number,
        placed_rows.position,
        placed_rows.content_position,
        case
            when placed_rows.rejection_reason is not null then placed_rows.rejection_reason
            when placed_rows.is_copy and (select settings.drop_duplicates from settings)
                then 'duplicate: its file is a copy of an earlier one'
            when placed_rows.content_position > least(texts.first_position, posts.first_position)
                then
                    'duplicate of an earlier text '
                    || if(placed_rows.author is null, 'in its place', 'by its author')
        end as reason,
        case
            when placed_rows.problem is not null then placed_rows.problem_code
            when placed_rows.rejection_reason is not null then 'language'
            else 'duplicate'
        end as reason_code
    from {{ ref('int_placed_rows') }} as placed_rows
    left join {{ ref('int_duplicates') }} as texts
        on placed_rows.text_key = texts.text_key and placed_rows.source_key = texts.source_key
    left join {{ ref('int_duplicates') }} as posts
        on placed_rows.source_key = posts.source_key and placed_rows.posted_at = posts.posted_at
)

select * from checked_rows
where reason is not null
