select
    case
        when {{ is_survey() }} then {{ get_survey_skip_reason() }}
        when count(*) = count(reason)
            then
                'it needs a language with a grammar, and two countries or varieties of it with '
                || 'enough text'
                || coalesce(
                    ' (' || arg_min(variety || ': ' || reason, (token_count, variety)) || ')', ''
                )
    end as reason
from {{ ref('int_variety_choice') }}
