select
    symbol,
    format('U+{:04X}', unicode(symbol)) as code_point,
    use_count,
    use_count <= 2 as is_rare,
    item,
    form,
    place_id
from {{ unpack_table(ref('int_items_embeddings'), 'symbols') }}
order by use_count, symbol
