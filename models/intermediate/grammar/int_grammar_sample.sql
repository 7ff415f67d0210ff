-- The documents on which each grammar is trained and scored: a seeded random sample of about
-- `grammar_words` words per language, not stratified by place or variety.
{{ config(meta={'settings': ['grammar_words', 'seed']}) }}

with documents as (
    select * from {{ ref('int_document_facts') }}
    where not is_copy
),

languages as (
    select * from {{ ref('int_grammar_languages') }}
    where reason is null
),

settings as (
    select * from {{ source('run', 'settings') }}
)

select
    documents.document_id,
    documents.language,
    documents.token_count,
    {{ hash_with_seed('documents.document_key', 'settings.seed') }} as draw
from documents
inner join languages on documents.language = languages.language
cross join settings
qualify
    sum(documents.token_count)
        over (partition by documents.language order by draw rows unbounded preceding)
    - documents.token_count < settings.grammar_words
