-- A survey's variables: a row per item, group of similar forms and place. `squared_count` is the
-- form's contribution to the sum of the respondents' squared answer counts. `item_rank` orders
-- items by their correlation with the other items.
with form_counts as (
    select
        answers.item,
        forms.form_group as form,
        answers.place_id,
        sum(answers.answer_count)::bigint as use_count,
        sum(if(answers.form = forms.form_group, answers.answer_count, 0))::bigint as exact_count,
        min(answers.content_position) as content_position
    from {{ ref('int_compared_answers') }} as answers
    inner join {{ unpack_table(ref('int_item_forms'), 'groups') }} as forms
        on answers.item = forms.item and answers.form = forms.form
    group by all
),

varying_items as (
    select item from form_counts
    group by item
    having count(distinct form) > 1
),

ranked_items as (
    select
        item,
        row_number() over (order by rest_correlation desc nulls last, item asc) as item_rank
    from {{ unpack_table(ref('int_items_embeddings'), 'items') }}
    where item in (select varying_items.item from varying_items)
)

select
    form_counts.*,
    ranked_items.item_rank,
    (form_counts.use_count * design_effects.design_effect)::decimal(24, 6) as squared_count
from form_counts
inner join ranked_items on form_counts.item = ranked_items.item
inner join {{ ref('int_item_design_effects') }} as design_effects
    on form_counts.item = design_effects.item and form_counts.place_id = design_effects.place_id
