with weights as (
    select * from {{ unpack_table(ref('int_varieties'), 'weights') }}
),

constructions as (
    select * from {{ ref('constructions') }}
    where grammar = 'association'
)

select
    weights.language,
    weights.variety,
    weights.rank,
    weights.construction_id,
    constructions.pattern,
    weights.weight,
    weights.per_sample,
    weights.per_sample_elsewhere,
    weights.examples
from weights
inner join constructions
    on
        weights.language = constructions.language
        and weights.construction_id = constructions.construction_id
order by weights.language, weights.variety, weights.rank
