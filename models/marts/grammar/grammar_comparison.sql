with scores as (
    select * from {{ ref('grammar_scores') }}
),

measures as (
    select
        language,
        grammar,
        fold,
        unnest(['code', 'data', 'chapter']) as measure,
        unnest([total_compression, compression, chapter_compression]) as compression
    from scores
),

pairs as (
    select
        language,
        measure,
        fold,
        max(compression) filter (where grammar = 'association') as association,
        max(compression) filter (where grammar = 'frequency') as frequency
    from measures
    group by language, measure, fold
),

t_statistics as (
    select
        language,
        measure,
        count(*) - 1 as df,
        round(avg(pairs.association), 10) as association,
        round(avg(pairs.frequency), 10) as frequency,
        round(
            avg(pairs.association - pairs.frequency)
            / nullif(stddev_samp(pairs.association - pairs.frequency) / sqrt(count(*)), 0),
            8
        ) as t_statistic
    from pairs
    group by language, measure
),

t_tests as (
    select
        *,
        student_p_value(t_statistic, df) as p_value
    from t_statistics
)

select
    language,
    measure,
    frequency,
    association,
    t_statistic,
    p_value,
    case
        when p_value is null or p_value > 0.05 then 'neither'
        when association < frequency then 'association'
        else 'frequency'
    end as winner
from t_tests
order by language, measure
