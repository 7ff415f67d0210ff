-- The documents in which constructions are counted: those that have a place. All documents of one
-- author are in the same fold.
{{ config(materialized='view') }}

select
    file_key,
    block,
    row_number,
    language,
    place_id,
    (coalesce(md5_number_lower(author), document_key) % 16)::integer as fold,
    not(is_copy or is_redundant) as is_evidence
from {{ ref('int_document_facts') }}
where place_id is not null
