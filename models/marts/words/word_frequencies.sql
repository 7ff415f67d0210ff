{{ config(materialized='view') }}

with places as (
    select * from {{ ref('int_counted_places') }}
    where {{ is_ready(ref('int_words_readiness')) }}
),

-- int_word_counts has a row per word and corpus partition.
partition_counts as (
    select
        word,
        unnest(group_ids) as place_id,
        unnest(counts) as word_count
    from {{ ref('int_word_counts') }}
),

place_counts as (
    select
        place_id,
        word,
        sum(word_count)::integer as word_count
    from partition_counts
    group by place_id, word
)

select
    place_counts.place_id,
    place_counts.word,
    place_counts.word_count,
    1e6 * place_counts.word_count / places.analysed_token_count as per_million
from place_counts
inner join places on place_counts.place_id = places.place_id
