with text_readiness as (
    {{ check_place_totals(ref('int_place_totals'), min_place_count=4, min_document_count=20) }}
)

select if({{ is_survey() }}, survey.reason, text_readiness.reason) as reason
from text_readiness
cross join {{ ref('int_survey_plan') }} as survey
