select * from {{ unpack_table(ref('int_group_maps'), 'agreement') }}
order by group_name, other_group_name, k
