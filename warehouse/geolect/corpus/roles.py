"""Column roles of a corpus and their default headers, in priority order."""

import pyarrow as pa

from geolect.readers.records import EXTRA_TYPE, ROW_KIND_COLUMN
from geolect.text.names import fold_name

Cells = dict[str, pa.Array]

_HEADERS = {
    "text": "full_text body content message post tweet comment sentence texto texte selftext "
    "record.text value.text utterance transcription",
    "latitude": "lat breitengrad latitud geometry.y",
    "longitude": "lon lng long längengrad longitud geometry.x",
    "place": "place.name city town village locality location ort stadt",
    "country": "country_code country_name iso2 iso3 land pays país place.country_code geo.country_code",
    "url": "link uri site website domain",
    "author": "author_id user_id user username screen_name speaker autor speaker_id who participant "
    "informant user.id_str user.screen_name author.username account.id author.did did response_id",
    "posted_at": "created_at timestamp datetime date published_at datum created_utc record.created_at "
    "value.created_at recorded_date",
    "language": "lang language_code sprache langs record.langs value.langs",
    "variety": "",
    "register": "corpus",
    "split": "",
    "item": "item_id question question_id concept stimulus sentence",
}
DEFAULT_HEADERS = {role: headers.split() for role, headers in _HEADERS.items()}
_STATE_HEADERS = {"state", "state code", "province", "bundesland", "canton", "kanton"}
_READER_METADATA_COLUMNS = ("problem", "problem_code", "state", "encoding")


def is_state_header(name: str) -> bool:
    """Return whether the extra column `name` holds a first-level division, such as a state."""
    return len(name) < 12 and fold_name(name) in _STATE_HEADERS


def extract_cells(batch: pa.Table) -> Cells:
    """Return an array for every role and reader metadata column. Missing columns are null."""
    cells = dict.fromkeys(
        [*DEFAULT_HEADERS, *_READER_METADATA_COLUMNS, ROW_KIND_COLUMN],
        pa.nulls(len(batch), pa.string()),
    )
    cells["extra"] = pa.nulls(len(batch), EXTRA_TYPE)
    cells |= {name: batch[name].combine_chunks() for name in batch.column_names}
    return cells | {"kind": cells[ROW_KIND_COLUMN]}
