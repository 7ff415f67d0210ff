-- The text of int_word_documents, by user. A user is an author or, if that is unknown, a document.
{{ config(materialized='view') }}

select
    documents.place_id,
    hash(documents.author, if(documents.author is null, documents.document_id, null)) as user_key,
    documents.content_position,
    source_rows.words
from {{ ref('stg_rows') }} as source_rows
inner join {{ ref('int_word_documents') }} as documents
    on source_rows.file_key = documents.file_key and source_rows.row_number = documents.row_number
where
    documents.place_id in (select places.place_id from {{ ref('int_compared_places') }} as places)
