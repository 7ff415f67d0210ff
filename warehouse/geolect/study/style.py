"""Figure style options, shared by the app, the command line and the Python API."""

import re
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, ValidationError, field_validator

from geolect.errors import InputError

PIXELS_PER_MM = 4  # which prints labels at about 8 points

_Millimetres = Annotated[float, Field(ge=40, le=600)]
_Colors = Annotated[
    tuple[Annotated[str, Field(pattern="^#[0-9a-fA-F]{6}$")], ...], Field(min_length=2)
]
_EXPECTED_VALUES = {
    "title": "a line of text",
    "extent": "west, south, east and north in degrees, or all",
    "width_mm": "a number from 40 to 600",
    "height_mm": "a number from 40 to 600",
    "palette": "standard, muted, grey, or two or more colours such as #0072b2",
    "region_names": "a different name for each region, in the order of their numbers",
}


def split_at_commas(text: str) -> list[str]:
    """Split a comma-separated list, with or without enclosing brackets."""
    return re.split(r"\s*,\s*", text.strip("[] "))


class Style(BaseModel, frozen=True, coerce_numbers_to_str=True):
    """Figure options. `region_names` apply to the recommended map with that many regions."""

    title: str | None = None
    extent: tuple[float, float, float, float] | Literal["all"] | None = None
    width_mm: _Millimetres | None = None
    height_mm: _Millimetres | None = None
    palette: Literal["standard", "muted", "grey"] | _Colors = "standard"
    region_names: tuple[Annotated[str, Field(min_length=1)], ...] = ()

    @classmethod
    def from_options(cls, **options: Any) -> "Style":
        """Return the style with `options`.

        Raise `InputError` with the expected value if one is bad.
        """
        try:
            return cls(**options)
        except ValidationError as error:
            name = str(error.errors()[0]["loc"][0])
            raise InputError(
                f"{name} should be {_EXPECTED_VALUES[name]}, and not {options[name]!r}."
            ) from None

    @field_validator("extent", "palette", "region_names", mode="before")
    @classmethod
    def _parse_list(cls, value: Any, field: Any) -> Any:
        if not isinstance(value, str):
            return value
        items = split_at_commas(value)
        return items if len(items) > 1 or field.field_name == "region_names" else items[0]

    @field_validator("extent")
    @classmethod
    def _validate_extent(cls, extent: Any) -> Any:
        if isinstance(extent, tuple):
            west, south, east, north = extent
            if not (-90 <= south < north <= 90 and west != east and abs(west) <= 180 >= abs(east)):
                raise ValueError
        return extent

    @field_validator("region_names")
    @classmethod
    def _validate_region_names(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if len(set(names)) < len(names):
            raise ValueError
        return names

    def get_region_labels(self, k: int) -> tuple[str, ...]:
        """Return the labels of regions 1 to `k` of the recommended map."""
        if len(self.region_names) == k:
            return self.region_names
        return tuple(f"region {number}" for number in range(1, k + 1))


DEFAULT_STYLE = Style()
