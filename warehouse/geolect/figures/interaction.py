"""Pointer interaction on the app's maps. Only clicks on places and borders are sent to Python."""

from copy import deepcopy

from geolect.figures.styling import Spec, iter_layers

_MAX_SVG_BYTES = 1_500_000  # above this data size, the canvas renderer is faster
_ZOOM_EXPRESSION = (
    "clamp(camera[0] * pow(1.002, -event.deltaY * pow(16, event.deltaMode)), 0.4, 200)"
)
_SCALE_DELTA_EXPRESSION = f"(1 / camera[0] - 1 / {_ZOOM_EXPRESSION}) / fit"
_DRAG_EVENTS = "[pointerdown, window:pointerup] > window:pointermove!"
# A press and release with no drag between them.
_CLICK_EVENTS = (
    "[pointerdown, pointermove[abs(event.movementX) + abs(event.movementY) > 1]] > pointerup"
)
# The fields that identify a clicked mark, by layer name.
_SELECTION_FIELDS = {"places": ["place_id"], "borders": ["one", "other"]}


def add_interaction(spec: Spec) -> Spec:
    """Return a copy of a map's `spec` with wheel zoom, drag to pan and double-click to reset.

    A click sets the selection `picked_places` or `picked_borders`.
    """
    spec = deepcopy(spec)
    camera = spec["params"][0]
    camera["on"] = [
        {
            "events": "wheel!",
            "update": f"[{_ZOOM_EXPRESSION}, camera[1] + (x() - width / 2) * {_SCALE_DELTA_EXPRESSION}, "
            f"camera[2] - (y() - height / 2) * {_SCALE_DELTA_EXPRESSION}]",
        },
        {
            "events": _DRAG_EVENTS,
            "update": "[camera[0], grip[0] - x() / magnified, grip[1] + y() / magnified]",
        },
        {"events": "dblclick", "update": str(camera["value"])},
    ]
    drag_anchor = "[camera[1] + x() / magnified, camera[2] - y() / magnified]"
    spec["params"].append(
        {"name": "grip", "value": [0, 0], "on": [{"events": "pointerdown", "update": drag_anchor}]}
    )
    for layer in iter_layers(spec):
        if (name := layer.get("name")) in _SELECTION_FIELDS:
            selection = {
                "type": "point",
                "fields": _SELECTION_FIELDS[name],
                "on": _CLICK_EVENTS,
                "toggle": False,
            }
            layer["params"] = [{"name": f"picked_{name}", "select": selection | {"clear": False}}]
            layer["mark"]["cursor"] = "pointer"
            condition = {"param": f"picked_{name}", "empty": False, "value": "black"}
            layer["encoding"]["stroke"] = {"condition": condition, "value": "transparent"}
            layer["mark"].setdefault("strokeWidth", 2)
    data_size = sum(len(layer.get("data", {}).get("values", "")) for layer in iter_layers(spec))
    spec["usermeta"]["embedOptions"] = {
        "renderer": "canvas" if data_size > _MAX_SVG_BYTES else "svg"
    }
    return spec
