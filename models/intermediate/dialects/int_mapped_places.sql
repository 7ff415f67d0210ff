-- The places on the dialect maps. Empty if the area `dialects` is skipped.
select * replace (analysed_token_count as token_count) from {{ ref('int_places') }}
where exclusion_reason is null and {{ is_ready(ref('int_dialects_readiness')) }}
