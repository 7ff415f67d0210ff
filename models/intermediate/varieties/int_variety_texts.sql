-- The documents from which the classifiers' samples are made. If a language exceeds
-- `variety_words`, its varieties get equal quotas, filled round-robin with 1,000 words per author.
{{ config(materialized='view', meta={'settings': ['seed', 'variety_words']}) }}

with documents as (
    select * from {{ ref('int_variety_documents') }}
),

texts as (
    select * from {{ ref('int_texts') }}
),

settings as (
    select * from {{ source('run', 'settings') }}
),

varieties as (
    select * from {{ ref('int_variety_choice') }}
    where reason is null
),

quotas as (
    select
        languages.language,
        {{ compute_group_quota(
            '(select * from varieties where varieties.language = languages.language)',
            'settings.variety_words'
        ) }} as quota
    from (select distinct language from varieties) as languages
    cross join settings
),

shuffled_documents as (
    select
        documents.*,
        quotas.quota,
        {{ hash_with_seed(
            'coalesce(documents.source, documents.document_key::varchar)', 'settings.seed'
        ) }} as draw,
        (
            sum(documents.token_count) over (
                partition by documents.language, documents.variety, draw
                order by documents.content_position rows unbounded preceding
            ) - documents.token_count
        ) // 1000 as round_number
    from documents
    inner join varieties
        on documents.language = varieties.language and documents.variety = varieties.variety
    inner join quotas on documents.language = quotas.language
    cross join settings
),

sampled_documents as (
    select * from shuffled_documents
    qualify
        sum(token_count)
            over (
                partition by language, variety
                order by round_number, draw, content_position rows unbounded preceding
            )
        - token_count < quota
)

select
    sampled_documents.document_id,
    sampled_documents.content_position,
    sampled_documents.language,
    sampled_documents.variety,
    sampled_documents.register,
    sampled_documents.token_count,
    sampled_documents.author,
    sampled_documents.site,
    texts.text
from texts
inner join sampled_documents on texts.document_id = sampled_documents.document_id
