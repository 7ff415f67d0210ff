-- The 200,000 most frequent words in documents that have a place, with their frequency rank.
with frequent_words as (
    select
        word,
        sum(word_count)::bigint as word_count
    from {{ ref('int_word_counts') }}
    group by word
    order by word_count desc, word asc
    limit 200000
)

select
    *,
    row_number() over (order by word_count desc, word asc) as frequency_rank
from frequent_words
