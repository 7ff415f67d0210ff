"""Controls whose values persist across pages, and in the URL for reloads and bookmarks."""

from functools import lru_cache
from typing import Any

import pandas as pd
import streamlit as st

from geolect.errors import InputError
from geolect.study.queries import Study
from geolect.study.style import DEFAULT_STYLE, Style
from geolect.text.names import fold_name


def persist_as(key: str) -> dict[str, Any]:
    """Return the widget arguments that persist its value. Widgets with the same `key` share it."""
    return {"key": key, "bind": "query-params", "persist_state": "session"}


def render_text_form(label: str, default: str, key: str, button_label: str, **options: Any) -> str:
    """Render a text area with a submit button, and return the submitted text."""

    def sync_url() -> None:  # a form does not update the URL, but an assignment does
        st.session_state[key] = st.session_state[key]

    with st.form(f"{key}_form", border=False):
        text = st.text_area(label, default, **options, **persist_as(key))
        st.form_submit_button(button_label, type="primary", on_click=sync_url)
    return str(text)


def choose_view(*names: str) -> str:
    """Render a row of tabs and return the selected name, so that only that view is computed."""
    selected_view = st.segmented_control(
        "View",
        names,
        default=names[0],
        required=True,
        label_visibility="collapsed",
        **persist_as(st.session_state["page"]),
    )
    return str(selected_view)


def choose_k(study: Study, default: int) -> int:
    """Render a slider for the number of regions, and return its value."""
    max_k = study.query_column("select max(k) from dialect_regions")[0]
    return (
        int(st.slider("Number of regions", 2, max_k, default, **persist_as("k")))
        if max_k > 2
        else 2
    )


@lru_cache(maxsize=2)
def _get_place_labels(study: Study) -> pd.DataFrame:
    """Return each mapped place's unique `label` and search `key`, indexed by `place_id`."""
    query = """
        select place_id, concat_ws(', ', name, country_code, if(
            count(*) over (partition by name, country_code) > 1, 'no. ' || place_id, null)) as label
        from places where exclusion_reason is null order by token_count desc, place_id
    """
    places = study.query_rows(query).set_index("place_id")
    return places.assign(key=places.label.map(fold_name))


def choose_place(study: Study) -> int:
    """Render a selector of mapped places, largest first, and return the selected `place_id`.

    Its search ignores case and accents.
    """
    if clicked_place_id := st.session_state.pop("clicked_place", None):
        select_place(study, clicked_place_id)
    places = _get_place_labels(study.replace_style())
    search_column, select_column = st.columns(2)
    search_text = search_column.text_input(
        "Find a place", placeholder="Part of its name", **persist_as("find")
    )
    matches = places[places.key.str.contains(fold_name(search_text), regex=False)]
    if matches.empty:
        st.text(f"No mapped place has “{search_text}” in its name. Overview lists those left out.")
        st.stop()
    label = select_column.selectbox("Place", matches.label.tolist(), **persist_as("place"))
    return int(matches.index[matches.label == label][0])


def select_place(study: Study, place_id: int) -> None:
    """Select `place_id` in `choose_place`. Call this before that control is rendered."""
    st.session_state["find"] = ""
    st.session_state["place"] = _get_place_labels(study.replace_style()).label[place_id]


def handle_place_click(selection: dict[str, Any], place_id: int) -> None:
    """Select the clicked place in `choose_place` and rerun, if it differs from `place_id`."""
    if (clicked_place_id := selection.get("place_id")) and clicked_place_id != place_id:
        st.session_state["clicked_place"] = clicked_place_id
        st.rerun()


def choose_style(container: Any) -> Style:
    """Render the figure style controls in `container`, and return the style."""
    size_options: dict[str, Any] = {"min_value": 40, "max_value": 600, "value": None}
    options = {
        "region_names": container.text_input(
            "Names of the regions",
            placeholder="North, Centre, South",
            help="In the order of their numbers. Three names are used on the map of three regions.",
            **persist_as("region_names"),
        ),
        "palette": container.selectbox(
            "Palette",
            ["standard", "muted", "grey"],
            accept_new_options=True,
            help="Or type your own colours, as in #fee8c8, #e34a33.",
            **persist_as("palette"),
        ),
        "extent": container.text_input(
            "Extent of maps", placeholder="west, south, east, north; or all", **persist_as("extent")
        ),
        "width_mm": container.number_input("Width in mm", **size_options, **persist_as("width_mm")),
        "height_mm": container.number_input(
            "Height in mm", **size_options, **persist_as("height_mm")
        ),
    }
    try:
        return Style.from_options(**{name: value for name, value in options.items() if value})
    except InputError as error:
        st.text(f"The style is not used: {error}")
        return DEFAULT_STYLE
