-- Each document's variety: its `variety` label or, if the corpus has no labels, its country.
{{ config(materialized='view') }}

with documents as not materialized (
    select * from {{ ref('int_document_facts') }}
    where not (is_copy or is_redundant)
),

places as (
    select * from {{ ref('int_places') }}
),

label_status as (
    select count(variety) > 0 as has_labels
    from documents
),

labelled_documents as (
    select
        documents.document_id,
        documents.document_key,
        documents.content_position,
        documents.language,
        if(label_status.has_labels, documents.variety, places.country_code) as variety,
        coalesce(documents.register, 'other') as register,
        documents.author,
        sites.site,
        coalesce(documents.author, sites.site) as source,
        documents.token_count
    from documents
    left join places on documents.place_id = places.place_id
    left join {{ ref('int_source_sites') }} as sites on documents.site = sites.site
    cross join label_status
)

select * from labelled_documents
where variety is not null and token_count > 0
