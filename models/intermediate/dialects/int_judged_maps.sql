-- A row per k. `holds_up` is true if the recommended map with k regions passes the stability test.
with stability as (
    select * from {{ unpack_table(ref('int_stability'), 'stability') }}
),

gradient as (
    select * from {{ unpack_table(ref('int_stability'), 'gradient') }}
),

places as (
    select count(*) as place_count from {{ ref('int_mapped_places') }}
)

-- Regions of one or two places are trivially stable, so a map needs three places per region on
-- average. From 12 places on, spatial autocorrelation is detectable and is required (z >= 3).
select
    stability.*,
    3 * stability.k <= places.place_count
    and (gradient.z_score >= 3 or places.place_count < 12)
    and stability.agreement >= greatest(0.5, stability.chance_agreement + 0.2)
    and stability.weakest_overlap >= 0.75
    and stability.border_sharpness >= 0.6 as holds_up
from stability
cross join gradient
cross join places
