with counts as (
    select * from {{ ref('int_country_counts') }}
    where language is not null and count > 0
),

monthly_totals as (
    select
        country_code,
        month,
        sum(count) as total_count,
        sum(count::hugeint * count) as sum_of_squares,
        count(*) as language_count
    from counts
    group by country_code, month
)

select
    country_code,
    month,
    sum_of_squares / (total_count * total_count) as hhi,
    (sum_of_squares - total_count) / nullif(total_count * (total_count - 1), 0) as unbiased_hhi,
    total_count::bigint as count,
    language_count
from monthly_totals
