select * from {{ unpack_table(ref('int_varieties'), 'likeness') }}
order by language, variety, other_variety
