-- The mapped places' documents in a seeded random order, whose prefixes are the even samples. For a
-- large place, only a prefix is stored: three times its word quota plus 50 documents.
{{ config(meta={'settings': ['doc2vec_words', 'seed']}) }}

{% set word_budget =
    '(select greatest(' ~ get_resampling_budget() ~ ', settings.doc2vec_words) from settings)'
%}

with documents as not materialized (
    select * from {{ ref('int_document_facts') }}
    where token_count > 0 and not is_redundant
),

places as (
    select * from {{ ref('int_mapped_places') }}
),

settings as (
    select * from {{ source('run', 'settings') }}
),

sampling_rates as (
    select
        place_id,
        3 * {{ compute_group_quota('places', word_budget) }} / sum(token_count)
        + 50 / count(*) as rate
    from documents
    where place_id in (select places.place_id from places)
    group by place_id
),

shuffled_documents as (
    select
        documents.document_id,
        documents.content_position,
        documents.place_id,
        documents.token_count,
        documents.author,
        {{ hash_with_seed('documents.document_key', 'settings.seed') }} as draw
    from documents
    inner join sampling_rates on documents.place_id = sampling_rates.place_id
    cross join settings
    where draw <= 2 ^ 64 * sampling_rates.rate
)

select
    *,
    sum(token_count) over (
        partition by place_id order by draw rows unbounded preceding
    )::bigint - token_count as words_before
from shuffled_documents
