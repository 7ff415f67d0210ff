select
    totals.word,
    surfaces.morans_i,
    surfaces.q_value,
    surfaces.hot_place_count,
    totals.raw_count as word_count,
    totals.place_count,
    totals.user_count
from {{ unpack_table(ref('int_word_surfaces'), 'words') }} as surfaces
inner join {{ ref('int_word_totals') }} as totals on surfaces.word = totals.word
order by surfaces.morans_i desc, totals.word asc
