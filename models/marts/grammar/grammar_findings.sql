{{ config(schema='summary', contract={'enforced': false}) }}

with searches as (
    select
        language,
        1 - min(total_bits) / arg_min(total_bits, turn) as saving
    from {{ ref('grammar_search') }}
    where grammar = 'association'
    group by language
),

grammars as (
    select
        languages.language,
        languages.sample_token_count,
        languages.token_count,
        data_bits.association,
        data_bits.frequency,
        total_bits.association as total_association,
        total_bits.frequency as total_frequency,
        total_bits.winner,
        searches.saving,
        languages.syntax_source = 'induced' as is_induced,
        (
            select count(*) from {{ ref('constructions') }} as constructions
            where
                constructions.language = languages.language
                and constructions.grammar = 'association'
        ) as construction_count
    from {{ ref('grammar_languages') }} as languages
    inner join {{ ref('grammar_comparison') }} as data_bits
        on languages.language = data_bits.language and data_bits.measure = 'data'
    inner join {{ ref('grammar_comparison') }} as total_bits
        on languages.language = total_bits.language and total_bits.measure = 'code'
    inner join searches on languages.language = searches.language
),

skipped_languages as (
    select
        count(*) as language_count,
        sum(token_count)::bigint as word_count
    from {{ ref('grammar_languages') }}
    where skip_reason is not null
    having count(*) > 0
)

{{ union_findings(['grammars', 'skipped_languages']) }}
