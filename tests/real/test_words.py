from support import query_frame


def test_swiss_jodel_separates_the_words_for_not(jodel):
    top_regions = query_frame(
        jodel,
        "from regional_words where k = 5 and word in ('nid', 'nöd', 'ned') qualify z_score = max(z_score) over (partition by word)",
    )
    assert len(top_regions) == top_regions.cluster.nunique() == 3
