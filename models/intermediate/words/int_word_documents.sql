-- The documents whose words are compared. Copies and documents in a foreign (non-majority) language
-- are excluded, and so are places where over 80% of the words are in such documents.
{{ config(materialized='view') }}

with documents as not materialized (
    select
        *,
        coalesce(language, '') in (
            select kinds.language from {{ ref('int_word_kinds') }} as kinds
            where kinds.kind = 'foreign'
        ) as is_foreign
    from {{ ref('int_document_facts') }}
    where not (is_copy or is_redundant)
),

places as (
    select place_id
    from documents
    group by place_id
    having sum(token_count * is_foreign::integer) <= 0.8 * sum(token_count)
)

select * from documents
where not is_foreign and place_id in (select places.place_id from places)
