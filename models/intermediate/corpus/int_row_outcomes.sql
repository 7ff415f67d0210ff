-- A row per input row, without its text. `document_id` is null for the rows of int_rejections. It
-- is computed without a sort, which would take longer than the rest of the model.
with rejection_masks as (
    select
        position // 64 as block,
        bit_or(1::ubigint << (position % 64)::ubigint) as bitmask,
        count(*) as row_count
    from {{ ref('int_rejections') }}
    group by block
),

-- Each block of 64 rows has a bitmask of its rejected rows. A `document_id` is the row's position
-- minus the number of rejected rows before it.
blocks as (
    select
        block_indices.block,
        coalesce(rejection_masks.bitmask, 0) as rejected_bits,
        coalesce(sum(rejection_masks.row_count) over (order by block_indices.block), 0)::bigint
            as cumulative_rejections
    from (
        select unnest(range(sum(row_count)::bigint // 64 + 1)) as block
        from {{ ref('int_file_starts') }}
    ) as block_indices
    left join rejection_masks on block_indices.block = rejection_masks.block
),

masked_rows as (
    select
        placed_rows.*,
        blocks.cumulative_rejections,
        blocks.rejected_bits >> (placed_rows.position % 64)::ubigint as shifted_bits
    from {{ ref('int_placed_rows') }} as placed_rows
    left join blocks on placed_rows.position // 64 = blocks.block
)

select
    file_key,
    row_number,
    place_id,
    author,
    site,
    variety,
    register,
    item,
    language,
    is_language_given,
    token_count,
    posted_at,
    note,
    content_position,
    document_key,
    if(shifted_bits % 2 = 0, position - cumulative_rejections + bit_count(shifted_bits), null)
        as document_id
from masked_rows
