with varieties as (
    select * from {{ ref('int_variety_choice') }}
),

samples as (
    select
        language,
        variety,
        count(distinct sample_id) as sample_count
    from {{ ref('int_variety_predictions') }}
    group by language, variety
),

uniqueness as (
    select
        language,
        variety,
        round(sum(rank_correlation), 10) as uniqueness
    from {{ ref('variety_similarity') }}
    group by language, variety
)

select
    varieties.language,
    varieties.variety,
    varieties.token_count,
    nullif(varieties.source_count, 0) as source_count,
    samples.sample_count,
    uniqueness.uniqueness,
    coalesce(
        varieties.reason, if(samples.sample_count is null, 'no fold of it has 1,000 words', null)
    ) as exclusion_reason
from varieties
left join samples on varieties.language = samples.language and varieties.variety = samples.variety
left join uniqueness
    on varieties.language = uniqueness.language and varieties.variety = uniqueness.variety
order by varieties.language, varieties.variety
