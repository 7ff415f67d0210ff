-- The sample for the stability test and the shuffled control. Each document has a `fold` and a
-- random `shuffled_place_id`. All documents of one author in one place are in the same fold.
{{ config(materialized='view') }}

with shuffled_documents as (
    select * from {{ ref('int_drawn_documents') }}
),

places as (
    select * from {{ ref('int_mapped_places') }}
),

texts as (
    select * from {{ ref('int_texts') }}
),

sampled_documents as (
    select
        *,
        row_number() over (order by draw) as shuffled_position,
        row_number() over (order by content_position) as position,
        if(
            author is null,
            content_position,
            min(content_position) over (partition by place_id, author)
        ) as source_id
    from shuffled_documents
    where words_before < {{ compute_group_quota('places', get_resampling_budget()) }}
),

-- Folds are assigned in row order, so that the answers to one survey question share a fold.
document_folds as (
    select
        *,
        (dense_rank() over (partition by place_id order by source_id) - 1) % 8 as fold
    from sampled_documents
)

select
    document_folds.document_id,
    document_folds.place_id,
    document_folds.fold,
    sampled_documents.place_id as shuffled_place_id,
    texts.words
from texts
inner join document_folds on texts.document_id = document_folds.document_id
inner join sampled_documents on document_folds.shuffled_position = sampled_documents.position
