select
    case
        when count(*) > 0 then null
        when {{ is_survey() }} then {{ get_survey_skip_reason() }}
        else 'it needs text with countries, or usable rows in language_counts'
    end as reason
from {{ ref('int_country_counts') }}
where volume > 0
