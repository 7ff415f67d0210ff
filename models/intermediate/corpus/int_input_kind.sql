-- One row. `is_survey` is true if most input rows are survey answers or precomputed distances.
select
    2 * count(*) filter (where kind in ('answer', 'distance')) > count(*) as is_survey,
    count(*) filter (where kind = 'distance') as distance_count,
    count(item) as item_row_count
from {{ ref('stg_rows') }}
