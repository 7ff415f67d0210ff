"""Derive the demographic seeds.

    python -m scripts.derive_demographics POPULATION_CSV GDP_PER_HEAD_CSV INTERNET_USERS_CSV

The first two are the World Bank's SP.POP.TOTL and NY.GDP.PCAP.CD, and the third is Gapminder's.
"""

import pandas as pd
import typer
from scripts.derive_geography import write_seed

from geolect.demographics.indicators import read_indicators
from geolect.geography.countries import get_country_names

# The chapter names its sixteen regions, but not their members. These lists are geolect's.
WORLD_REGIONS = {
    "Africa, North": "DZ EG EH LY MA SD TN",
    "Africa, Southern": "BW LS NA SZ ZA",
    "Africa, Sub": "AO BF BI BJ CD CF CG CI CM CV DJ ER ET GA GH GM GN GQ GW KE KM LR MG ML MR MU MW "
    "MZ NE NG RE RW SC SH SL SN SO SS ST TD TG TZ UG YT ZM ZW",
    "America, Brazil": "BR",
    "America, Central": "AG AI AW BB BL BQ BS BZ CR CU CW DM DO GD GP GT HN HT JM KN KY LC MF MQ MS "
    "MX NI PA PR SV SX TC TT VC VG VI",
    "America, North": "BM CA GL PM US",
    "America, South": "AR BO CL CO EC FK GF GS GY PE PY SR UY VE",
    "Asia, Central": "AF AM AZ GE KG KZ TJ TM UZ",
    "Asia, East": "CN HK JP KP KR MN MO TW",
    "Asia, South": "BD BT IN IO LK MV NP PK",
    "Asia, Southeast": "BN ID KH LA MM MY PH SG TH TL VN",
    "Europe, East": "AL BA BG BY CZ EE HR HU LT LV MD ME MK PL RO RS SI SK UA XK",
    "Europe, Russia": "RU",
    "Europe, West": "AD AT AX BE CH CY DE DK ES FI FO FR GB GG GI GR IE IM IS IT JE LI LU MC MT NL "
    "NO PT SE SJ SM VA",
    "Middle East": "AE BH IL IQ IR JO KW LB OM PS QA SA SY TR YE",
    "Oceania": "AS AU CC CK CX FJ FM GU KI MH MP NC NF NR NU NZ PF PG PN PW SB TK TO TV UM VU WF WS",
}


def main(files: list[str]) -> None:
    """Write the seeds."""
    write_seed("country_figures", read_indicators(files).to_pandas().round(4))
    region_by_country = {
        code: name for name, codes in WORLD_REGIONS.items() for code in codes.split()
    }
    countries = pd.DataFrame(sorted(get_country_names().items()), columns=["country_code", "name"])
    write_seed(
        "countries", countries.assign(world_region=countries.country_code.map(region_by_country))
    )


if __name__ == "__main__":
    typer.run(main)
