select * from {{ unpack_table(ref('int_group_maps'), 'regions') }}
order by group_name, k, place_id
