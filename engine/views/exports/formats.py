"""The export formats, by name."""

import json
from collections.abc import Callable
from pathlib import Path

from latentry.engine.views.exports.diagram import to_dot, to_pdf, to_png, to_svg
from latentry.engine.views.exports.graphs import to_cypher, to_graphml, to_tetrad
from latentry.engine.views.exports.lavaan import to_lavaan
from latentry.engine.views.exports.methods import to_methods
from latentry.engine.views.exports.tables import to_csv, to_xlsx
from latentry.engine.views.summary import summary_data
from latentry.errors import InputError
from latentry.store.record import Record

TABLE_FORMATS: dict[str, Callable[..., str | bytes]] = {"csv": to_csv, "xlsx": to_xlsx}
FORMATS: dict[str, Callable[[Record], str | bytes]] = {
    "svg": to_svg,
    "png": to_png,
    "pdf": to_pdf,
    "dot": to_dot,
    "graphml": to_graphml,
    "json": lambda record: json.dumps(summary_data(record), indent=2) + "\n",
    "lavaan": to_lavaan,
    "tetrad": to_tetrad,
    "cypher": to_cypher,
    "methods": to_methods,
    **TABLE_FORMATS,
}


def format_of(format: str | None, path: str | Path | None) -> str:
    """Without a format, the path's extension names it."""
    name = (format or Path(path or "").suffix[1:]).lower()
    if name not in FORMATS:
        given = f", not {format!r}" if format else ""
        raise InputError(f"give the format as one of {', '.join(FORMATS)}{given}")
    return name
