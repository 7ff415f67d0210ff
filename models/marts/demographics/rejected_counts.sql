select
    file,
    row_number,
    label as country,
    count,
    reason
from {{ ref('int_given_counts') }}
where reason is not null
order by file, row_number
