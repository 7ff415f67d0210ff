-- A row per site that can serve as a proxy for an author. Platforms are excluded, and so is a site
-- with over half of the corpus. A `url` counts as a link inside a post, not as its source, if the
-- text contains it or if over 10% of its file's rows have no `url`.
with texts as not materialized (
    select * from {{ ref('int_documents') }}
),

files as (
    select
        file_key,
        sum(token_count) as token_count,
        count(url) >= 0.9 * count(*) as has_urls
    from texts
    group by file_key
)

select texts.site
from texts
inner join files on texts.file_key = files.file_key
where
    texts.site is not null
    and texts.site not in (select platforms.domain from {{ ref('platform_domains') }} as platforms)
group by texts.site
having
    avg((files.has_urls and not contains(texts.text, texts.url))::integer) > 0.5
    and sum(texts.token_count) <= (select sum(all_files.token_count) / 2 from files as all_files)
