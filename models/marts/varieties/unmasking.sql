select * from {{ unpack_table(ref('int_varieties'), 'unmasking') }}
order by language, round
