-- A row per variety of each language that has a grammar. `reason` says why the variety is excluded,
-- or is null.
{{ config(meta={'settings': ['min_variety_words']}) }}

with documents as (
    select * from {{ ref('int_variety_documents') }}
),

languages as (
    select * from {{ ref('int_grammar_languages') }}
    where reason is null
),

settings as (
    select * from {{ source('run', 'settings') }}
),

variety_sizes as (
    select
        language,
        variety,
        sum(token_count)::bigint as token_count,
        count(distinct source) as source_count,
        count(source) = count(*) as are_authors_known,
        count(*) - count(source) as anonymous_count
    from documents
    where language in (select languages.language from languages)
    group by language, variety
),

checked_varieties as (
    select
        variety_sizes.*,
        case
            when variety_sizes.token_count < settings.min_variety_words
                then
                    format(
                        'it has {:,} words, and needs {:,}',
                        variety_sizes.token_count,
                        settings.min_variety_words
                    )
            when variety_sizes.source_count + variety_sizes.anonymous_count < 3
                then
                    'it needs three authors, sites or documents, to keep the folds apart'
        end as size_reason
    from variety_sizes
    cross join settings
)

select
    language,
    variety,
    token_count,
    source_count,
    are_authors_known,
    coalesce(
        size_reason,
        if(
            count(*) filter (where size_reason is null) over (partition by language) < 2,
            'no other variety of its language has enough text',
            null
        )
    ) as reason
from checked_varieties
