with languages as (
    select * from {{ ref('int_grammar_languages') }}
),

sources as (
    select * from {{ unpack_table(ref('int_grammar_views'), 'sources') }}
),

samples as (
    select
        language,
        sum(token_count)::bigint as token_count
    from {{ ref('int_grammar_sample') }}
    group by language
)

select
    languages.language,
    languages.token_count,
    samples.token_count as sample_token_count,
    sources.syntax_source,
    languages.reason as skip_reason
from languages
left join samples on languages.language = samples.language
left join sources on languages.language = sources.language
order by languages.token_count desc, languages.language asc
