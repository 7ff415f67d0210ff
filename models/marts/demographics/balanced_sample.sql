with targets as (
    select * from {{ ref('int_balanced_targets') }}
),

sample_sizes as (
    select
        country_code,
        count(*) as document_count,
        sum(token_count)::bigint as word_count
    from {{ ref('int_balanced_documents') }}
    group by country_code
)

select
    targets.country_code,
    targets.population_share,
    targets.available_words,
    targets.target_words,
    coalesce(sample_sizes.word_count, 0) as sampled_words,
    if(
        targets.target_words is null,
        null,
        greatest(0, targets.target_words - targets.available_words)
    )
        as shortfall_words,
    coalesce(sample_sizes.document_count, 0) as document_count,
    targets.weighted_by
from targets
left join sample_sizes on targets.country_code = sample_sizes.country_code
order by targets.country_code
