-- A row per country. An indicator in the user's files replaces the seed's for all countries.
with user_figures as (
    select * from {{ ref('int_own_figures') }}
),

figures as (
    select * from user_figures
    union all
    select * from {{ ref('country_figures') }}
    where indicator not in (select user_figures.indicator from user_figures)
),

countries as (
    select * from {{ ref('countries') }}
)

select
    countries.country_code,
    countries.name,
    countries.world_region,
    nullif(max(figures.value) filter (where figures.indicator = 'population'), 0) as population,
    max(figures.value) filter (where figures.indicator = 'gdp_per_head') as gdp_per_head,
    max(figures.value) filter (where figures.indicator = 'internet_share') as internet_share,
    max(figures.value) filter (where figures.indicator = 'speakers') as speakers,
    max(figures.year) filter (where figures.indicator = 'population') as population_year,
    max(figures.year) filter (where figures.indicator = 'gdp_per_head') as gdp_year,
    max(figures.year) filter (where figures.indicator = 'internet_share') as internet_year
from countries
left join figures on countries.country_code = figures.country_code
group by all
