select * from {{ unpack_table(ref('int_grammars'), 'constructions') }}
order by language, grammar, construction_id
