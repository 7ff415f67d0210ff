with text_readiness as (
    {{ check_place_totals(ref('int_place_totals'), min_place_count=2, min_document_count=20) }}
)

select
    case
        when not survey.is_survey then text_readiness.reason
        when survey.distance = 'given' then 'it needs answers, and this is a table of distances'
        else survey.reason
    end as reason
from text_readiness
cross join {{ ref('int_survey_plan') }} as survey
