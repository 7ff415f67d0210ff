-- A row per script whose share of users differs between places. Pearson's chi-squared test of
-- homogeneity must give z >= 4 (Wilson-Hilferty), and places must explain 5% of the variance beyond
-- chance. A script is tested only if its users and non-users each number 10 and make up 2%.
with place_scripts as (
    select * from {{ ref('int_place_scripts') }}
),

places as (
    select
        place_id,
        sum(user_count) as user_count
    from place_scripts
    group by place_id
),

totals as (
    select
        count(*) as place_count,
        sum(user_count) as user_count
    from places
),

tests as (
    select
        place_scripts.script,
        totals.user_count as total_count,
        totals.place_count - 1 as degrees_of_freedom,
        sum(place_scripts.user_count) / totals.user_count as share,
        if(
            count(*) < totals.place_count, 0, min(place_scripts.user_count / places.user_count)
        ) as min_share,
        max(place_scripts.user_count / places.user_count) as max_share,
        (sum(place_scripts.user_count ^ 2 / places.user_count) - total_count * share ^ 2)
        / nullif(share * (1 - share), 0) as chi_squared
    from place_scripts
    inner join places on place_scripts.place_id = places.place_id
    cross join totals
    where totals.place_count > 1
    group by place_scripts.script, totals.user_count, totals.place_count
)

select
    script,
    share,
    min_share,
    max_share
from tests
where
    least(share, 1 - share) >= greatest(0.02, 10 / total_count)
    and (chi_squared - degrees_of_freedom) / total_count >= 0.05
    and cbrt(chi_squared / degrees_of_freedom) - 1 + 2 / (9 * degrees_of_freedom)
    >= 4 * sqrt(2 / (9 * degrees_of_freedom))
