-- A table, so that `construction_id` stays valid if only the area `grammar` is rebuilt.
select * from {{ unpack_table(ref('int_grammars'), 'constructions') }}
where
    grammar = 'association'
    and language in (select sizes.language from {{ ref('int_construction_sizes') }} as sizes)
