-- The top 200 distinctive words, and names, of each place and region. The score is the lower bound
-- of the log-odds ratio, weighted up by the effective number of users and down by topic similarity.
{{ config(materialized='view') }}

with words as (
    select
        * exclude (
            raw_count, token_count, other_raw_count, other_raw_tokens, capped_count, squared_count
        ),
        raw_count as word_count,
        log_odds / standard_error as z_score,
        1e6 * raw_count / token_count as per_million,
        1e6 * other_raw_count / other_raw_tokens as per_million_elsewhere,
        capped_count ^ 2 / squared_count as effective_users
    from {{ ref('int_distinctive_words') }}
)

select
    words.*,
    topics.topic_similarity,
    row_number() over (
        partition by words.k, words.cluster, words.place_id, words.is_name
        order by
            (words.log_odds - 3 * words.standard_error) * sqrt(words.effective_users)
            * (1 - coalesce(topics.topic_similarity, 0)) ^ 3 desc,
            words.word asc
    )::integer as rank
from words
left join {{ ref('int_word_topics') }} as topics on words.word = topics.word
qualify rank <= 200
