-- A row per language. `reason` says why it gets no grammar, or is null. The language identifier
-- mislabels part of any corpus, so an identified language also needs 5% of the text.
{{ config(meta={'settings': ['min_grammar_words']}) }}

with texts as (
    select * from {{ ref('int_document_facts') }}
    where not is_copy
),

settings as (
    select * from {{ source('run', 'settings') }}
),

language_sizes as (
    select
        language,
        sum(token_count)::bigint as token_count,
        bool_or(is_language_given) as is_given,
        sum(token_count) / sum(sum(token_count)) over () as share
    from texts
    group by language
)

select
    language_sizes.language,
    language_sizes.token_count,
    case
        when language_sizes.token_count < settings.min_grammar_words
            then format(
                'a grammar needs {:,} words, and {} has {:,}',
                settings.min_grammar_words,
                language_sizes.language,
                language_sizes.token_count
            )
        when not language_sizes.is_given and language_sizes.share < 0.05
            then format('{} was identified in under 5% of the text', language_sizes.language)
    end as reason
from language_sizes
cross join settings
where language_sizes.language is not null
