-- The sample in which variables are discovered. A user is an author within a place or, if the
-- author is unknown, a document.
{{ config(materialized='view', meta={'settings': ['seed', 'variable_words']}) }}

with settings as (
    select * from {{ source('run', 'settings') }}
),

documents as not materialized (
    select * from {{ ref('int_word_documents') }}
    where place_id in (select places.place_id from {{ ref('int_compared_places') }} as places)
),

sampled_documents as (
    {{ sample_documents(
        'documents',
        '(select settings.variable_words from settings)',
        '(select settings.seed from settings)'
    ) }}
)

select
    document_id,
    content_position,
    place_id,
    words,
    min(content_position)
        over (partition by place_id, author, if(author is null, document_id, null))
        as user_key
from {{ ref('int_texts') }}
where document_id in (select sampled_documents.document_id from sampled_documents)
