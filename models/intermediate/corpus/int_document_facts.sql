-- The documents that the analyses use, without their text, so that scans are fast. Survey answers
-- are excluded, because the analyses would pool the forms of different items.
{{ config(materialized='view', meta={'settings': ['use_balanced_sample']}) }}

select
    document_id,
    file_key,
    row_number,
    row_number // 10000 as block,
    document_key,
    content_position,
    place_id,
    author,
    site,
    variety,
    register,
    item,
    language,
    is_language_given,
    token_count,
    posted_at,
    content_position in (
        select copies.content_position from {{ ref('int_copies') }} as copies
    ) as is_copy,
    document_id in (
        select redundant.document_id from {{ ref('int_redundant_documents') }} as redundant
    ) as is_redundant
from {{ ref('int_row_outcomes') }}
where
    document_id is not null
    and not {{ is_survey() }}
    -- depends_on: {{ ref('int_balanced_documents') }}
    {% if get_setting('use_balanced_sample') %}
        and document_id in (
            select sample.document_id from {{ ref('int_balanced_documents') }} as sample
        )
    {% endif %}
