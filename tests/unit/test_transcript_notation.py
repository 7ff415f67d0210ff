"""Conversation analysis in CHAT, generic speaker and tier names, and the reported fields."""

import pytest

from corpus_files import read_corpus, write_file
from geolect.corpus.sources import ReadingRules, find_sources, iter_source_rows
from geolect.readers.tier_names import is_label_layer, parse_tier_name

TEI = (
    "<TEI><teiHeader><settingDesc><placeName>Hull</placeName></settingDesc></teiHeader>"
    '<text><u who="#default">ey up</u></text></TEI>'
)


def read_decisions(path):
    decisions, rules = {}, ReadingRules({}, None, None, True, None, {})
    list(iter_source_rows(find_sources([str(path)], {})[0][0], rules, decisions))
    return {key: decision.role for key, decision in decisions.items()}


def write_chat(directory, utterance, options):
    header = f"@Begin\n@Languages:\teng\n@Participants:\tANN Adult\n{options}"
    return write_file(directory, "York/a.cha", f"{header}*ANN:\t{utterance}\n@End\n")


@pytest.mark.parametrize(
    ("utterance", "expected"),
    [
        ("≈we k↑ept ↓he::ns°", "we kept hens"),
        ("we k̲e̲:̲pt he̲:ns", "we kept hens"),
        ("we (kept some hens.) (here)", "we kept some hens here"),
        ("we (0.4) ((door slams shut)) kept (.) ∙hh hens", "we kept hens"),
        ("we ke⌈pt >the hens<⌉ <in the yard", "we kept the hens in the yard"),
        ("(be)cause we (   ) kept hens", "cause we kept hens"),
    ],
)
def test_conversation_analysis_marks_do_not_change_words(tmp_path, utterance, expected):
    path = write_chat(tmp_path, utterance, "@Options:\tCA\n")
    assert read_corpus(path)["words"] == [expected]


def test_printed_bullets_are_times_and_underlines_stay_without_the_ca_option(tmp_path):
    columns = read_corpus(write_chat(tmp_path, "ya̲a hens . •1000_2500•", ""))
    assert columns["text"] == ["ya̲a hens ."]
    assert float(dict(columns["extra"][0])["end"]) == 2.5


def test_a_placeholder_speaker_is_a_different_author_in_each_file(tmp_path):
    for name in ("a", "b"):
        write_file(tmp_path, f"Hull/{name}.xml", TEI)
    assert read_corpus(tmp_path)["author"] == ["Hull/a:default", "Hull/b:default"]


def test_only_fields_of_the_file_are_reported(tmp_path):
    tei_decisions = read_decisions(write_file(tmp_path, "a.xml", TEI))
    assert {name for kind, name in tei_decisions if kind == "column"} == {"speaker", "place"}
    assert ("column", "place") not in read_decisions(write_chat(tmp_path, "ey up .", ""))


def test_a_layer_in_parentheses_and_a_marker_tier_are_recognised():
    assert parse_tier_name("Ann (Utterance)", "") == ("utterance", "Ann")
    assert parse_tier_name("Ann (Gloss)", "P1") == ("gloss", "P1")
    assert parse_tier_name("Ann (aunt)", "") is None
    assert is_label_layer("marker")


def test_tiers_with_one_name_are_reported_separately(tmp_path):
    tiers = "".join(
        f'<tier id="{tier_type}" category="v" type="{tier_type}">'
        '<event start="T0" end="T1">ey up</event></tier>'
        for tier_type in "ta"
    )
    content = (
        '<basic-transcription><basic-body><common-timeline><tli id="T0"/><tli id="T1"/>'
        f"</common-timeline>{tiers}</basic-body></basic-transcription>"
    )
    decisions = read_decisions(write_file(tmp_path, "York/a.exb", content))
    assert (decisions["tier", "v"], decisions["tier", "v [2]"]) == ("text", "left out")
