-- A row per text or timestamp that recurs within one `source_key` too often to be chance.
-- `first_position` is the `content_position` of its first row.
{{ config(meta={'settings': ['drop_duplicates']}) }}

with settings as (
    select * from {{ source('run', 'settings') }}
),

-- Turns and answers are exempt: speakers repeat themselves, and informants give equal answers.
candidates as not materialized (
    select * from {{ ref('int_placed_rows') }}
    where
        rejection_reason is null
        and (select settings.drop_duplicates from settings)
        and coalesce(kind, '') not in ('turn', 'answer', 'distance')
        and (item is null or author is not null)
),

repeated_rows as materialized (
    select
        text_key,
        source_key,
        posted_at,
        content_position,
        token_count > 30 or crawl is not null as is_long,
        if(is_long, null, list_unique(string_split(words, ' '))) as distinct_word_count
    from candidates
    where text_key in (select repeats.text_key from {{ ref('int_repeated_texts') }} as repeats)
),

-- A repeated text is a duplicate if it has at least 6 distinct words, or at least 3 and occurs more
-- than 20 times.
duplicate_texts as (
    select
        text_key,
        source_key,
        min(content_position) as first_position
    from repeated_rows
    group by text_key, source_key
    having
        count(*) > 1
        and (bool_or(is_long) or max(distinct_word_count) >= if(count(*) > 20, 3, 6))
),

-- A short text that recurs with the same timestamp is a duplicate too, unless different texts share
-- that timestamp, as those of one interview do.
repeated_timestamps as (
    select
        source_key,
        posted_at
    from repeated_rows
    where posted_at != date_trunc('day', posted_at) and not is_long
    group by source_key, posted_at, text_key
    having count(*) > 1
),

duplicate_posts as (
    select
        candidates.source_key,
        candidates.posted_at,
        min(candidates.content_position) as first_position
    from candidates
    semi join repeated_timestamps
        on
            candidates.source_key = repeated_timestamps.source_key
            and candidates.posted_at = repeated_timestamps.posted_at
    group by candidates.source_key, candidates.posted_at
    having min(candidates.text_key) = max(candidates.text_key)
)

select * from duplicate_texts
union all by name
select * from duplicate_posts
