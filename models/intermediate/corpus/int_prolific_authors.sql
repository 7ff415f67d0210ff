-- A row per author with more than `allowed_words` words. That limit is three times the smaller of
-- the third largest author's size and the 95th percentile of sizes, and at least 1,000. Each
-- document without an author counts as a separate author.
with documents as not materialized (
    select * from {{ ref('int_row_outcomes') }}
    where document_id is not null
),

author_sizes as (
    select
        author,
        sum(token_count)::bigint as token_count
    from documents
    where author is not null
    group by author
    union all
    select
        author,
        token_count
    from documents
    where
        author is null and exists (
            select 1 from documents as authored_documents
            where authored_documents.author is not null
        )
),

word_limit as (
    select
        greatest(
            1000, 3 * least(list_min(max(token_count, 3)), quantile_disc(token_count, 0.95))
        ) as allowed_words
    from author_sizes
)

select
    author_sizes.*,
    word_limit.allowed_words
from author_sizes
cross join word_limit
where author_sizes.author is not null and author_sizes.token_count > word_limit.allowed_words
