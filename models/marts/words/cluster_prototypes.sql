select * replace (round(similarity::double, 6) as similarity)
from {{ unpack_table(ref('int_prototypes'), 'cluster_words') }}
order by method, k, cluster, rank
