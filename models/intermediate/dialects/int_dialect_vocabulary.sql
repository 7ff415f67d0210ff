-- The vocabulary of the `counts` embedding.
with vocabulary as (
    select * from {{ ref('int_vocabulary') }}
),

dropped_words as (
    select * from {{ ref('int_dropped_words') }}
)

select
    word,
    (row_number() over (order by frequency_rank) - 1)::integer as word_id
from vocabulary
where word not in (select dropped_words.word from dropped_words)
