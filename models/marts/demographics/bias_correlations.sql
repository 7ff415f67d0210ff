-- Country indicators are skewed, and correlated within a world region. `p_value` is therefore the
-- larger p-value of the t-tests of Pearson's and Spearman's correlations, both on the effective
-- number of countries (Clifford, Richardson & Hémon 1989, with world regions as strata).
{{ config(meta={'settings': ['bias_outliers']}) }}

with bias as (
    select * from {{ ref('production_bias') }}
),

settings as (
    select * from {{ source('run', 'settings') }}
),

pairs as (
    select
        coalesce(bias.world_region, bias.country_code) as world_region,
        list_contains(settings.bias_outliers, bias.country_code) as is_outlier,
        unnest(['production', 'production', 'production', 'sampling', 'sampling']) as bias,
        unnest(['population', 'internet_users', 'gdp', 'gdp_per_head', 'internet_share']) as factor,
        unnest(
            [bias.population, bias.internet_users, bias.gdp, bias.gdp_per_head, bias.internet_share]
        ) as x,
        unnest(
            [
                bias.adjusted_volume,
                bias.adjusted_volume,
                bias.adjusted_volume,
                bias.volume_per_head,
                bias.volume_per_head
            ]
        ) as y
    from bias
    cross join settings
),

scopes (is_without_outliers) as (
    values (false), (true)
),

ranked_pairs as (
    select
        pairs.*,
        scopes.is_without_outliers,
        -- Twice the centred midrank, which is an integer.
        rank() over (series order by pairs.x asc) - rank() over (series order by pairs.x desc)
            as x_rank,
        rank() over (series order by pairs.y asc) - rank() over (series order by pairs.y desc)
            as y_rank
    from pairs
    cross join scopes
    where
        pairs.x is not null
        and pairs.y is not null
        and not (scopes.is_without_outliers and pairs.is_outlier)
    window series as (partition by pairs.bias, pairs.factor, scopes.is_without_outliers)
),

-- Sums over the other countries of the same world region.
region_sums as (
    select
        *,
        count(*) over same_region - 1 as neighbour_count,
        sum(x_rank) over same_region - x_rank as neighbour_x_ranks,
        sum(y_rank) over same_region - y_rank as neighbour_y_ranks
    from ranked_pairs
    window same_region as (partition by bias, factor, is_without_outliers, world_region)
),

correlations as (
    select
        bias,
        factor,
        is_without_outliers,
        count(*) as country_count,
        round(nullif(corr(x, y), 'nan'::double), 10) as pearson,
        round(nullif(corr(x_rank, y_rank), 'nan'::double), 10) as spearman,
        greatest(0, sum(x_rank * neighbour_x_ranks) / nullif(sum(x_rank * x_rank), 0))
        * greatest(0, sum(y_rank * neighbour_y_ranks) / nullif(sum(y_rank * y_rank), 0))
        / greatest(avg(neighbour_count), 1e-9) as excess_variance
    from region_sums
    group by bias, factor, is_without_outliers
    having count(*) >= 4
),

t_statistics as (
    select
        *,
        greatest(1, country_count / (1 + excess_variance) - 2) as df,
        least(abs(pearson), abs(spearman)) as min_correlation,
        min_correlation * sqrt(df / greatest(1 - min_correlation * min_correlation, 1e-20)) as t
    from correlations
)

select
    bias,
    factor,
    is_without_outliers,
    pearson,
    student_p_value(t, df) as p_value,
    country_count
from t_statistics
order by bias, factor, is_without_outliers
