{{ config(schema='summary', contract={'enforced': false}) }}

with countries as (
    select
        count(*) as country_count,
        sum(population_share) as population_share,
        count(*) filter (where adjusted_volume != volume) as adjusted_count,
        count(note) as incomplete_count
    from {{ ref('production_bias') }}
),

correlations as (
    select list({ 'factor': factor, 'pearson': pearson } order by factor desc) as correlations
    from {{ ref('bias_correlations') }}
    where bias = 'production' and is_without_outliers and pearson is not null
),

changes as (
    select histogram(verdict) as country_counts from {{ ref('diversity_changes') }}
),

rejections as (
    select
        reason,
        count(*) as row_count
    from {{ ref('rejected_counts') }}
    group by reason
)

{{ union_findings(['countries', 'correlations', 'changes', 'rejections']) }}
