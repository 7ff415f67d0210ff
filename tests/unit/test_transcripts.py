"""Tiers, speakers and the transcript formats."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus_files import read_corpus, write_file
from geolect.corpus.lookups import read_lookup
from geolect.corpus.sources import ReadingRules, find_sources, iter_source_rows
from geolect.errors import InputError
from geolect.readers.trigraphs import decode_trigraphs
from geolect.text.alphabet import Alphabet

CASES = Path(__file__).parents[1] / "cases"
TRANSCRIPTS = CASES / "transcripts"
WORDS = [
    (index / 3, (index + 1) / 3, word)
    for index, word in enumerate(["we", "kept", "hens", "in", "the", "yard"])
]
SENTENCE = "we kept hens in the yard"


def read_rows(path, *names, **rule_overrides):
    columns = read_corpus(path, **rule_overrides)
    return list(zip(*(columns[name] for name in names), strict=True))


def read_decisions(path):
    decisions, rules = {}, ReadingRules({}, None, None, True, None, {})
    list(iter_source_rows(find_sources([str(path)], {})[0][0], rules, decisions))
    return {key: decision.role for key, decision in decisions.items()}


def write_textgrid(directory, tiers, name="York/a.TextGrid"):
    lines = [f'"ooTextFile" "TextGrid" 0 99 <exists> {len(tiers)}']
    for tier_name, intervals in tiers.items():
        lines.append(f'"IntervalTier" "{tier_name}" 0 99 {len(intervals)}')
        lines += [f'{start} {end} "{text}"' for start, end, text in intervals]
    return write_file(directory, name, "\n".join(lines))


def test_label_tiers_are_not_the_text():
    path = TRANSCRIPTS / "label_tiers.TextGrid"
    assert read_rows(path, "author", "words", "problem_code") == [
        ("Ann", "we kept hens in the yard behind the old house", None),
        ("Interviewer", "and how many of them did you keep back then", "interviewer"),
    ]
    assert read_corpus(path, keeps_interviewers=True)["problem"] == [None, None]
    decisions = read_decisions(path)
    assert [decisions["tier", name] for name in ("topic", "speaker", "words")] == [
        "left out",
        "author",
        "text",
    ]
    assert decisions["speaker", "Interviewer"] == "left out"


def test_a_role_is_a_different_author_in_each_file():
    assert read_rows(TRANSCRIPTS / "role_tiers", "author", "place", "problem_code", "kind") == [
        ("Leeds/site1:informant", "Leeds", None, "turn"),
        ("interviewer", "Leeds", "interviewer", "turn"),
        ("York/site2:informant", "York", None, "turn"),
        ("interviewer", "York", "interviewer", "turn"),
    ]


def test_a_role_in_the_author_table_keeps_its_name(tmp_path):
    path = write_textgrid(tmp_path, {"speaker1": [(0, 1, "aye")]})
    authors = read_lookup(write_file(tmp_path, "s.csv", "speaker,place\nspeaker1,Hull\n"), "author")
    assert read_rows(path, "author", "place", authors=authors) == [("speaker1", "Hull")]


def test_a_file_name_is_never_an_interviewer(tmp_path):
    path = write_textgrid(tmp_path, {"words": WORDS}, "York/int1.TextGrid")
    assert read_rows(path, "author", "problem") == [("int1", None)]


def test_roles_in_a_vertical_file_are_scoped_to_their_text(tmp_path):
    text = '<text id="{}">\n<u who="INF">\nja\tja\n</u>\n<u who="KM" role="interviewer">\nso\n</u>\n</text>\n'
    path = write_file(tmp_path, "York/a.vrt", text.format(1) + text.format(2))
    assert read_rows(path, "author", "problem_code", needs_location=False) == [
        ("York/a:1:INF", None),
        ("KM", "interviewer"),
        ("York/a:2:INF", None),
        ("KM", "interviewer"),
    ]
    assert read_decisions(path)["column", "token column 2"] == "left out"


@pytest.mark.parametrize(
    "text_tier", [{"words": WORDS}, {"ORT-MAU": WORDS}, {"Norma": [(0, 2, SENTENCE)]}]
)
@pytest.mark.parametrize(
    "label_tier",
    [
        {"POS": [(start, end, "NOUN") for start, end, _ in WORDS]},
        {"KAN-MAU": [(start, end, "k E p t") for start, end, _ in WORDS]},
        {"free translation": [(0, 2, "wir hielten Hühner im Hof")]},
        {"Task": [(0, 2, "reading passage")]},
        {"Abschnitt": [(0, 4, "farm")]},
    ],
)
def test_the_text_is_found_beside_a_label_tier(tmp_path, text_tier, label_tier):
    assert read_corpus(write_textgrid(tmp_path, label_tier | text_tier))["text"] == [SENTENCE]


@pytest.mark.parametrize(
    "tiers",
    [
        {"phones": [(0, 1, "w")]},
        {"Deutsch": [(0, 2, "wir hielten Hühner im Hof")], "words": WORDS},
        {"Deutsch": [(0, 2.1, "wir hielten Hühner im Hof")], "Dialekt": [(0, 2, SENTENCE)]},
    ],
)
def test_an_ambiguous_text_tier_names_the_setting(tmp_path, tiers):
    with pytest.raises(InputError, match="text_layer"):
        read_corpus(write_textgrid(tmp_path, tiers))


def test_a_backchannel_is_a_second_speaker(tmp_path):
    path = write_textgrid(tmp_path, {"Ann": [(0, 2, SENTENCE)], "Bob": [(1, 1.3, "aye")]})
    assert read_corpus(path)["author"] == ["Ann", "Bob"]


def test_aligner_tokens_are_not_words(tmp_path):
    tokens = ["SIL", "we", "sp", "<eps>", "kept", "spn", "{SL}", "hens", "<unk>"]
    tier = [(index / 10, (index + 1) / 10, token) for index, token in enumerate(tokens)]
    assert read_corpus(write_textgrid(tmp_path, {"words": tier}))["text"] == [
        "we kept [spn] hens [unk]"
    ]


def test_trigraphs_are_decoded_except_in_x_sampa(tmp_path):
    path = write_textgrid(tmp_path, {"ipa": [(0, 1, r"\sh\ct\:fn\sw b\a\"r".replace('\\"', '""'))]})
    assert read_corpus(path)["text"] == ["ʃɔːnə bär"]
    path = write_textgrid(tmp_path, {"tx": [(0, 1, r"r\at r\Ed r\i:d")]})
    assert read_corpus(path, alphabet=Alphabet("\\", True))["text"] == [r"r\at r\Ed r\i:d"]
    with pytest.raises(InputError, match="X-SAMPA"):
        read_corpus(path)


@settings(max_examples=50, derandomize=True)
@given(
    st.text(st.characters(exclude_characters="\\")), st.text(st.characters(exclude_characters="\\"))
)
def test_decoding_changes_only_the_trigraph(prefix, suffix):
    assert decode_trigraphs(rf"{prefix}\ng{suffix}") == f"{prefix}ŋ{suffix}"


def test_a_chat_transcript():
    assert read_rows(
        TRANSCRIPTS / "talk.cha", "author", "text", "place", "language", "problem_code"
    ) == [
        ("INV", "where did you live ?", "Leeds", "en", "interviewer"),
        ("ANN", "by the the mill .", "Leeds", "en", None),
    ]
    assert read_decisions(TRANSCRIPTS / "talk.cha")["tier", "%mor"] == "left out"


def test_chat_codes_and_headers(tmp_path):
    content = (
        "@Begin\n@Languages:\teng, deu\n@Participants:\tCHI Target_Child\n"
        "@ID:\teng|c|CHI|4;02.|female|||Target_Child|||\n@Date:\t12-MAR-1999\n"
        "*CHI:\t<I wa> [//] &+fr I (.) gonna [: going to] 0be xxx\n\tno:: doggy@c +... \x1510_200\x15\n"
        "@Date:\t13-MAR-1999\n*CHI:  [- deu] &{l=sings ja &*MOT:mhm .\n@End\n"
    )
    columns = read_corpus(write_file(tmp_path, "York/a.cha", content))
    assert columns["text"] == ["I wa I gonna [xxx] no doggy", "ja ."]
    assert (columns["author"][0], columns["place"][0]) == ("York/a:CHI", "York")
    assert columns["language"] == ["en", "de"]
    assert [date.day for date in columns["posted_at"]] == [12, 13]
    assert dict(columns["extra"][0])["sex"] == "female"


def test_rolling_captions_are_read_once():
    assert read_rows(TRANSCRIPTS / "captions.vtt", "words", "language") == [
        ("we walked down to the harbour and bought some fish before the rain came", "en")
    ]


@pytest.mark.parametrize(
    ("suffix", "cues", "expected"),
    [
        (
            "vtt",
            ["<v Ann>ey &amp; up</v> <v.loud Bob>aye\naye"],
            [("Ann", "ey & up"), ("Bob", "aye aye")],
        ),
        ("vtt", ["Ann Lee: ey up", "Bob: aye"], [("Ann Lee", "ey up"), ("Bob", "aye")]),
        ("srt", ["No.", "No.", "<i>Listen: no</i> (sighs)"], [("a", "No. No. Listen: no [sighs]")]),
        ("srt", ["ey", "", "up"], [("a", "ey"), ("a", "up")]),
        ("srt", ["{\\an8}ANN: ey", "up\n- aye"], [("ANN", "ey up"), ("a", "aye")]),
    ],
)
def test_caption_speakers(tmp_path, suffix, cues, expected):
    header, separator = ("WEBVTT\n\n", ".") if suffix == "vtt" else ("", ",")
    blocks = [
        f"{index + 1}\n00:00:0{index}{separator}000 --> 00:00:0{index + 1}{separator}000\n{cue}\n\n"
        for index, cue in enumerate(cues)
    ]
    path = write_file(tmp_path, f"York/a.{suffix}", header + "".join(blocks))
    assert read_rows(path, "author", "text") == expected


TEI = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><profileDesc>
<langUsage><language ident="de"/></langUsage>
<particDesc><person xml:id="SPK0" n="AB" sex="2"><residence>Kiel</residence></person>
<person xml:id="km" role="interviewer"/></particDesc>
<settingDesc><setting><placeName>Husum</placeName><date when="1999-03-12"/></setting></settingDesc>
</profileDesc></teiHeader><text><body>
<annotationBlock who="#SPK0"><u><seg><w norm="ich">ik</w><pause dur="PT1S"/><w>we<anchor/>et</w>
<pc>,</pc><vocal><desc>lacht</desc></vocal><unclear><w>dat</w></unclear></seg></u>
<spanGrp type="en"><span>I know</span></spanGrp></annotationBlock>
<u who="#km"><choice><reg>nicht</reg><orig>nich</orig></choice> wahr<note>leise</note></u>
<sp><speaker>Hein.</speaker><stage>geht</stage><l>Moin</l><l>Moin</l></sp>
</body></text></TEI>"""


def test_a_tei_transcript(tmp_path):
    path = write_file(tmp_path, "a.xml", TEI)
    assert read_rows(path, "author", "place", "text", "problem_code") == [
        ("AB", "Kiel", "ik [pause] weet, [lacht] [dat]", None),
        ("km", "Husum", "nich wahr", "interviewer"),
        ("Hein", "Husum", "[geht] Moin Moin", None),
    ]
    columns = read_corpus(path, text_layer="norm")
    assert (columns["text"][0][:3], columns["language"][0], columns["posted_at"][0].year) == (
        "ich",
        "de",
        1999,
    )


@pytest.mark.parametrize("name", ["a.exb", "a.xml"])
def test_an_exmaralda_transcript(tmp_path, name):
    content = """<basic-transcription><head><speakertable><speaker id="S"><abbreviation>AB</abbreviation>
    <sex value="f"/><languages-used><language lang="nds"/></languages-used><ud-speaker-information>
    <ud-information attribute-name="Wohnort">Kiel</ud-information></ud-speaker-information></speaker>
    </speakertable></head><basic-body><common-timeline><tli id="a" time="0.5"/><tli id="b"/><tli id="c"/>
    <tli id="d"/><tli id="e"/></common-timeline>
    <tier speaker="S" category="v" type="t"><event start="a" end="b">((lacht)) to</event>
    <event start="b" end="c">samen </event><event start="d" end="e">(jo) </event></tier>
    <tier speaker="S" category="de" type="a"><event start="a" end="c">zusammen</event></tier>
    </basic-body></basic-transcription>"""
    path = write_file(tmp_path, name, content)
    assert read_rows(tmp_path, "author", "place", "language", "text") == [
        ("AB", "Kiel", "nds", "[lacht] tosamen"),
        ("AB", "Kiel", "nds", "[jo]"),
    ]
    assert read_corpus(path, text_layer="de")["text"] == ["zusammen"]


@pytest.mark.parametrize("name", ["a.xml", "a.exb", "a.eaf"])
def test_xml_entities_are_not_expanded(tmp_path, name):
    path = write_file(tmp_path, name, '<!DOCTYPE TEI [<!ENTITY e "x">]><TEI><u>&e;</u></TEI>')
    with pytest.raises(InputError, match="declares the XML entity 'e'"):
        read_corpus(path)


def test_other_xml_and_markdown_files_are_skipped(tmp_path):
    skipped_files = {
        "York/meta.xml": "<CMD><u>x</u></CMD>",
        "York/notes.md": "# Notes",
        "York/novel.xml": "<TEI><text><p>x</p></text></TEI>",
        "index.md": "---\ntitle: About\n---\nx",
    }
    paths = [write_file(tmp_path, name, content) for name, content in skipped_files.items()]
    for path in (tmp_path, paths[0]):
        with pytest.raises(InputError, match="neither"):
            read_corpus(path)
    write_file(tmp_path, "York/README.md", "---\nplace: York\n---\nx")
    transcript = write_file(tmp_path, "York/a.xml", TEI)
    sources, skipped_paths = find_sources([str(tmp_path)], {})
    assert ([source.path for source in sources], skipped_paths) == ([transcript], paths)


def test_front_matter_locates_the_rows_of_a_table():
    rows = read_rows(
        CASES / "corpora/front_matter", "place", "item", "problem", columns=["item", "text"]
    )
    assert rows == [(place, item, None) for place in ("Kiel", "Passau") for item in ("S01", "S02")]


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
def test_front_matter_describes_a_text(tmp_path, name):
    content = (
        "---\r\nplace: Bergen\r\ncountry: NO\r\nlang: no\r\nauthor: [Kari]\r\n---\r\neg veit\r\n"
    )
    write_file(tmp_path, name, content)
    assert read_rows(tmp_path, "text", "place", "country_code", "author", "variety") == [
        ("eg veit", "Bergen", "NO", "Kari", None)
    ]


def test_a_horizontal_rule_is_not_front_matter(tmp_path):
    content = "---\ney up\n---\naye"
    assert read_corpus(write_file(tmp_path, "York/a.txt", content))["text"] == [content]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "---\nplace: York\ntitle: a: b\n---\nx", "not valid YAML in line 3"),
        ("a.txt", "---\na: &a [x]\nb: *a\n---\nx", "alias"),
        ("a.cha", "@Begin\n*ANN:\tey\nup .\n", "line 3 is not CHAT"),
        ("a.vtt", "ey up", "not a valid caption file"),
        ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\ney\n\nup\n", "line 6"),
        ("a.xml", TEI[:-9], "not a complete XML file"),
    ],
)
def test_a_malformed_file_names_the_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read_corpus(write_file(tmp_path, name, content))


def test_quoted_lines_of_a_reddit_comment_are_removed(tmp_path):
    bodies = [
        "> soda\n\npop, 2 > 1",
        "&gt;soda\n&gt;&gt; coke\npop",
        ">!pop!<",
        r"&gt; soda\npop",
        "> soda",
    ]
    posts = [{"body": body, "subreddit": "x"} for body in bodies] + [
        {"body": "> a", "city": "York"}
    ]
    path = write_file(tmp_path, "a.jsonl", "\n".join(map(json.dumps, posts)))
    assert read_rows(path, "text", "problem_code") == [
        ("pop, 2 > 1", None),
        ("pop", None),
        (">!pop!<", None),
        ("pop", None),
        ("> soda", "no_text"),
        ("> a", None),
    ]
