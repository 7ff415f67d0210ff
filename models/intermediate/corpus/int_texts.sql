-- The documents that the analyses use, with their text. The text is joined last, so that a query
-- for a sample copies only the sample's text.
{{ config(materialized='view') }}

select
    facts.*,
    source_rows.text,
    source_rows.words,
    source_rows.tags,
    source_rows.latitude,
    source_rows.longitude,
    source_rows.split,
    source_rows.extra
from {{ ref('stg_rows') }} as source_rows
inner join {{ ref('int_document_facts') }} as facts
    on source_rows.file_key = facts.file_key and source_rows.row_number = facts.row_number
