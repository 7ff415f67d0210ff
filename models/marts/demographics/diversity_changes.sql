-- `p_value` and `baseline_p_value` are the t-tests of Dunn's chapter, which assume independent
-- months. `verdict`, `q_value` and the interval come from int_diversity_tests, which does not.
{% set significance_level = 0.05 %}

with months as (
    select * from {{ ref('int_event_months') }}
),

tests as (
    select * from {{ ref('int_diversity_tests') }}
),

country_changes as (
    select
        country_code,
        count(*) as n,
        count(event + previous) = n and n >= 2 as has_event,
        has_event and count(earliest) = n as has_baseline,
        if(has_event, round(avg(event - previous), 14), null) as change,
        if(has_baseline, round(avg(previous - earliest), 14), null) as baseline_change,
        var_samp(event) + var_samp(previous) as variance_sum,
        var_samp(previous) + var_samp(earliest) as baseline_variance_sum
    from months
    group by country_code
),

t_statistics as (
    select
        *,
        2 * (n - 1) as df,
        round(change / sqrt(if(variance_sum > 1e-24, variance_sum, null) / n), 9) as t,
        round(
            baseline_change
            / sqrt(if(baseline_variance_sum > 1e-24, baseline_variance_sum, null) / n),
            9
        ) as baseline_t,
        change - baseline_change as did_estimate
    from country_changes
),

ranked_tests as (
    select
        t_statistics.*,
        tests.change_p_value,
        tests.baseline_change_p_value,
        tests.did_p_value,
        tests.did_margin,
        rank() over (order by tests.change_p_value nulls last, t_statistics.country_code)
            as change_rank,
        count(tests.change_p_value) over () as test_count
    from t_statistics
    left join tests
        on t_statistics.country_code = tests.country_code and t_statistics.t is not null
),

adjusted_tests as (
    select
        *,
        if(
            change_p_value is null,
            null,
            {{ compute_q_value('change_p_value', 'change_rank', 'test_count') }}
        ) as q_value
    from ranked_tests
),

classified_changes as (
    select
        *,
        q_value <= {{ false_discovery_rate() }} and abs(change) >= 0.001 as has_changed,
        baseline_change / nullif(change, 0) as baseline_ratio,
        baseline_ratio > 0 and baseline_change_p_value <= {{ significance_level }}
            as has_earlier_trend,
        did_p_value <= {{ significance_level }} and baseline_ratio < 2 / 3 as exceeds_baseline,
        case
            when not has_event then 'months of the event, or of the year before, are missing'
            when t is null then 'diversity does not vary from month to month'
            when not has_changed then null
            when not has_baseline then 'it changed, but months from two years before are missing'
            when baseline_t is null then 'it changed, but the baseline does not vary'
            when not (exceeds_baseline or has_earlier_trend or baseline_ratio >= 0.5)
                then 'it changed, but the months vary too much to tell a new change from a trend'
        end as reason
    from adjusted_tests
)

select
    country_code,
    student_p_value(t, df) as p_value,
    student_p_value(baseline_t, df) as baseline_p_value,
    did_estimate,
    case
        when reason is not null then 'can''t tell'
        when not has_changed then 'no change'
        when not exceeds_baseline then 'existing trend'
        when has_earlier_trend then 'stronger than before'
        else 'new'
    end as verdict,
    reason,
    q_value,
    change,
    baseline_change,
    did_estimate - did_margin as did_low,
    did_estimate + did_margin as did_high,
    did_p_value,
    n as month_count,
    change_p_value
from classified_changes
order by country_code
