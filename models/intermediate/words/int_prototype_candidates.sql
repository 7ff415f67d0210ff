-- The word vectors from which prototypes are selected. The vector of a rare word, or of one user's
-- word, can match a place by chance, so a word needs 10 occurrences and 5 effective users.
{{ config(materialized='view') }}

with vectors as (
    select * from {{ unpack_table(ref('int_embeddings'), 'words') }}
),

totals as (
    select * from {{ ref('int_word_totals') }}
)

select
    vectors.method,
    vectors.word,
    vectors.vector
from vectors
left join totals on vectors.word = totals.word
where
    (totals.word_count >= 10 and totals.word_count ^ 2 >= 5 * totals.squared_count)
    or contains(vectors.word, '_') -- a Doc2Vec collocation
