-- A seeded random sample of each country's documents, of about `target_words` words.
{{ config(materialized='view', meta={'settings': ['seed']}) }}

with documents as (
    select * from {{ ref('int_country_documents') }}
),

targets as (
    select * from {{ ref('int_balanced_targets') }}
),

settings as (
    select * from {{ source('run', 'settings') }}
)

select
    documents.document_id,
    documents.country_code,
    documents.token_count
from documents
inner join targets on documents.country_code = targets.country_code
cross join settings
qualify
    sum(documents.token_count) over (
        partition by documents.country_code
        order by {{ hash_with_seed('documents.document_key', 'settings.seed') }}
        rows unbounded preceding
    ) - documents.token_count < targets.target_words
