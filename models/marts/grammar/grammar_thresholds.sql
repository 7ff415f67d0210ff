select
    language,
    threshold,
    compression,
    row_number() over (partition by language order by compression, threshold) = 1 as is_chosen
from {{ unpack_table(ref('int_grammars'), 'thresholds') }}
order by language, threshold
