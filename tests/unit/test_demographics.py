import numpy as np
import pandas as pd
import pytest

from geolect.demographics.counts import read_language_counts
from geolect.demographics.indicators import read_indicators
from geolect.errors import InputError
from geolect.readers.numbers import parse_numbers


@pytest.mark.parametrize(
    ("cells", "is_integer", "expected"),
    [
        (["1,234", "12", "1 234"], True, [1234, 12, 1234]),
        (["1.234", "1.234.567"], False, [1234, 1234567]),
        (["1.234,5", "0,125"], False, [1234.5, 0.125]),
        (["1,234.50", "1.125", "1e3"], False, [1234.5, 1.125, 1000]),
        (["53661644.0", "many", None], True, [53661644, np.nan, np.nan]),
    ],
)
def test_number_parsing(cells, is_integer, expected):
    assert list(parse_numbers(pd.Series(cells), is_integer=is_integer)) == pytest.approx(
        expected, nan_ok=True
    )


def test_an_ambiguous_number_is_not_guessed():
    with pytest.raises(InputError, match="separator"):
        parse_numbers(pd.Series(["1.234"]), is_integer=False)


@pytest.mark.parametrize(
    "content",
    [
        "country,month,language,count\nNA,2020-03,en,1200\nNO,2020-04,no,5\n",
        "Counts\n\nLand;Date;Lang;Tweets\nNamibia;01/03/2020;English;1.200\nnorway;01/04/2020;NO;5\n",
        'iso3,year,month,language,n\nNAM,2020,3,eng,"1,200"\nNOR,2020,April,no,5\n',
    ],
)
def test_counts_are_read_from_common_layouts(tmp_path, content):
    (tmp_path / "a.csv").write_text(content)
    counts = read_language_counts(
        [str(tmp_path / "a.csv")], columns={}, date_order=None
    ).to_pandas()
    assert counts.assign(month=counts.month.dt.month)[
        ["country_code", "month", "language", "count"]
    ].values.tolist() == [["NA", 3, "en", 1200], ["NO", 4, "no", 5]]


def test_the_world_bank_download_format(tmp_path):
    (tmp_path / "API.csv").write_text(
        '\ufeff"Data Source","World Development Indicators",\n\n"Last Updated Date","2025-01-28",\n\n'
        '"Country Name","Country Code","Indicator Name","Indicator Code","2019","2020",\n'
        '"Namibia","NAM","Population, total","SP.POP.TOTL","2500000","",\n"World","WLD","Population, total","SP.POP.TOTL","7","8",\n'
    )
    assert read_indicators([str(tmp_path / "API.csv")]).to_pylist() == [
        {"country_code": "NA", "indicator": "population", "year": 2019, "value": 2.5e6}
    ]


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("country,Population (millions),GDP per capita\nDE,83.2,5\n", "call it population"),
        ("country,population\nDE,83.2\n", "millions"),
        ("country,population\nCanda,38900000\n", "Did you mean 'Canada'"),
    ],
)
def test_invalid_demographic_figures_raise_an_input_error(tmp_path, content, expected_message):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(InputError, match=expected_message):
        read_indicators([str(tmp_path / "a.csv")])


def test_codes_for_no_language_and_for_norwegian(tmp_path):
    labels = ["qme", "ZXX", "und", "nb", "no", "nb-NO", "nn"]
    lines = "".join(f"NO,{label},7\n" for label in labels)
    (tmp_path / "a.csv").write_text(f"country,language,count\n{lines}")
    counts = read_language_counts(
        [str(tmp_path / "a.csv")], columns={}, date_order=None
    ).to_pydict()
    assert counts["language"] == [None] * 3 + ["no"] * 3 + ["nn"]
    assert not any(counts["reason"])


def test_totals_duplicates_and_years_without_a_month_are_rejected(tmp_path):
    (tmp_path / "a.csv").write_text(
        "country,month,language,count\nBR,Mar-20,pt,7\nBR,Mar-20,pt,7\nBR,Mar-20,Total,7\nBR,2020,pt,1\n"
    )
    counts = read_language_counts(
        [str(tmp_path / "a.csv")], columns={}, date_order=None
    ).to_pydict()
    assert str(counts["month"][0])[:7] == "2020-03"
    assert counts["reason"] == [
        None,
        "it repeats an earlier row",
        "it is a total of other rows",
        "the month can't be read",
    ]
