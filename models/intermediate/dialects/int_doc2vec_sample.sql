-- The training text for Doc2Vec: at most `doc2vec_words` words, divided evenly among places.
{{ config(materialized='view', meta={'settings': ['doc2vec_words', 'embedding_methods']}) }}

with shuffled_documents as (
    select * from {{ ref('int_drawn_documents') }}
),

texts as (
    select * from {{ ref('int_texts') }}
),

places as (
    select * from {{ ref('int_mapped_places') }}
),

settings as (
    select * from {{ source('run', 'settings') }}
),

sampled_documents as (
    select
        shuffled_documents.*,
        {{ compute_group_quota('places', '(select settings.doc2vec_words from settings)') }}
        - shuffled_documents.words_before as remaining_words
    from shuffled_documents
    cross join settings
    where remaining_words > 0 and list_contains(settings.embedding_methods, 'doc2vec')
)

select
    sampled_documents.document_id,
    sampled_documents.place_id,
    sampled_documents.draw,
    texts.language,
    least(sampled_documents.token_count, sampled_documents.remaining_words) as token_count,
    array_to_string(string_split(texts.words, ' ')[:sampled_documents.remaining_words], ' ')
        as words
from texts
inner join sampled_documents on texts.document_id = sampled_documents.document_id
