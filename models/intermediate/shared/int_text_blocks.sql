-- The documents that have a place, in blocks of consecutive rows of one file. Partitions consist of
-- blocks. `block_key` changes if the file, the set of documents or a `place_id` changes.
select
    file_key,
    block,
    sum(token_count)::bigint as token_count,
    hash(file_key, block, sum(hash(hash(row_number) // 2 + place_id))) as block_key
from {{ ref('int_document_facts') }}
where place_id is not null
group by file_key, block
