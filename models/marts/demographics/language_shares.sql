select
    country_code,
    month,
    language,
    count,
    count / sum(count) over (partition by country_code, month) as share
from {{ ref('int_country_counts') }}
where language is not null and count > 0
order by country_code asc, month asc, count desc, language asc
