-- The redundant documents, whose words the embeddings subtract from int_word_counts.
{{ config(materialized='view') }}

select
    place_id,
    words
from {{ ref('int_texts') }}
where
    place_id is not null
    and document_id in (
        select redundant.document_id from {{ ref('int_redundant_documents') }} as redundant
    )
