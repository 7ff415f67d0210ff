select * from {{ unpack_table(ref('int_items_embeddings'), 'costs') }}
order by cost, segment, other_segment
