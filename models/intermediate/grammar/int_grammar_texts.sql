{{ config(materialized='view') }}

select
    sample.*,
    texts.text,
    texts.tags
from {{ ref('int_texts') }} as texts
inner join {{ ref('int_grammar_sample') }} as sample on texts.document_id = sample.document_id
