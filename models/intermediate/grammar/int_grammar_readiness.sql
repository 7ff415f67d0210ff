select
    if(
        count(*) > count(reason),
        null,
        coalesce(
            if({{ is_survey() }}, {{ get_survey_skip_reason() }}, null),
            arg_max(reason, token_count),
            'there is no text in an identified language'
        )
    ) as reason
from {{ ref('int_grammar_languages') }}
