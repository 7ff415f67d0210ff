select * from {{ unpack_table(ref('int_grammars'), 'turns') }}
order by language, grammar, turn
