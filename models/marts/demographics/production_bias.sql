with counts as (
    select * from {{ ref('int_country_counts') }}
),

figures as (
    select * from {{ ref('int_country_figures') }}
),

volumes as (
    select
        country_code,
        sum(volume)::bigint as volume,
        nullif(count(distinct month), 0) as month_count,
        coalesce(sum(volume) filter (where month is not null), 0) as dated_volume,
        sum(count) filter (where month is not null) as dated_count,
        bool_or(is_given) as is_given
    from counts
    group by country_code
),

world_totals as (
    select
        sum(population::hugeint) as population,
        sum(round(population * internet_share)::hugeint) as internet_users,
        sum(round(population * gdp_per_head)::hugeint) as gdp
    from figures
),

-- A country that averages 5 texts per month is unlikely to have none by chance. Its missing months
-- are treated as not collected, and imputed with its monthly mean.
countries as (
    select
        figures.*,
        volumes.volume,
        volumes.month_count,
        volumes.volume + if(
            volumes.dated_count >= 5 * volumes.month_count,
            round(
                volumes.dated_volume
                * ((select count(distinct counts.month) from counts) / volumes.month_count - 1)
            ),
            0
        )::bigint as adjusted_volume,
        volumes.is_given,
        round(figures.population * figures.internet_share)::hugeint as internet_users,
        round(figures.population * figures.gdp_per_head)::hugeint as gdp
    from volumes
    inner join figures on volumes.country_code = figures.country_code
),

shares as (
    select
        countries.*,
        -- A corpus's shares use its actual volume. Only `language_counts` use the imputed one.
        if(countries.is_given, countries.adjusted_volume, countries.volume) as share_volume,
        share_volume / nullif(sum(share_volume) over (), 0) as corpus_share,
        countries.population / world_totals.population as population_share,
        countries.internet_users / nullif(world_totals.internet_users, 0) as internet_user_share,
        countries.gdp / nullif(world_totals.gdp, 0) as gdp_share
    from countries
    cross join world_totals
)

select
    country_code,
    name,
    world_region,
    volume,
    corpus_share,
    population_share,
    internet_user_share,
    gdp_share,
    corpus_share / population_share as population_ratio,
    adjusted_volume / population as volume_per_head,
    population,
    internet_users::double as internet_users,
    gdp::double as gdp,
    gdp_per_head,
    internet_share,
    population_year,
    gdp_year,
    internet_year,
    'left out of some correlations, for lack of: ' || nullif(concat_ws(
        ', ',
        if(population is null, 'population', null),
        if(gdp_per_head is null, 'GDP', null),
        if(internet_share is null, 'internet use', null)
    ), '') as note,
    month_count,
    adjusted_volume,
    population_ratio * round(sum(population_share) over (), 12) as ratio_within_corpus
from shares
order by volume desc, country_code asc
