-- A row per country and event month, with the unbiased HHI of that month (`event`), one year
-- earlier (`previous`) and two years earlier (`earliest`). A month is dropped if no country has
-- both `event` and `previous`, unless that would drop every month.
{{ config(meta={'settings': ['event_end', 'event_start']}) }}

with diversity as (
    select * from {{ ref('int_language_diversity') }}
    where month is not null
),

settings as (
    select * from {{ source('run', 'settings') }}
),

months as (
    select
        unnest(generate_series(
            settings.event_start::date, settings.event_end::date, interval 1 month
        )) as month
    from settings
),

aligned_months as (
    select
        diversity.country_code,
        months.month,
        max(diversity.unbiased_hhi) filter (where diversity.month = months.month) as event,
        max(diversity.unbiased_hhi) filter (
            where diversity.month = months.month - interval 1 year
        ) as previous,
        max(diversity.unbiased_hhi) filter (
            where diversity.month = months.month - interval 2 year
        ) as earliest
    from diversity
    cross join months
    group by all
)

select * from aligned_months
qualify
    bool_or(event + previous is not null) over (partition by month)
    or not bool_or(event + previous is not null) over ()
