"""One HTML file that shows a run and its proofs, and needs no network."""

import json
import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from hashlib import sha256
from html import escape
from importlib.resources import files
from itertools import pairwise
from string import Template

from latentry.engine.views.exports.report_data import report_data
from latentry.engine.views.measurement import measurement_tables
from latentry.engine.views.pictures.legend import remarks, sample
from latentry.engine.views.pictures.levels import Pictures
from latentry.engine.views.pictures.network import SCREEN
from latentry.engine.views.pictures.scene import Scene
from latentry.engine.views.pictures.svg import svg
from latentry.engine.views.replay import replay
from latentry.engine.views.summary import findings, heading, tie_tables
from latentry.engine.views.why import Explainer
from latentry.store.record import Record
from latentry.text import Table, printable

_SCRIPTS = ("base", "proofs", "pictures", "controls")
_PAGE_HEIGHT = 1200  # of a picture that a printed page holds at a legible size
_LETTERS_ACROSS = 100
_MOST_LABELS = 24
_MOST_CELLS_PRINTED = 1000
_LONGEST_UNBROKEN = 30


def to_html(record: Record) -> str:
    script = "\n".join(_asset(f"report_{part}.js") for part in _SCRIPTS)
    explainer, frames = Explainer(record), list(replay(record))
    structure = explainer.structure
    pictures = Pictures(structure)
    levels, factors = _scenes(pictures)
    history, topics = pictures.history({statement for f in frames for statement in f.graph})
    data = report_data(explainer, pictures, frames, topics)
    tables: list[tuple[Table, Sequence[str]]] = [(table, ()) for table in findings(structure)]
    tables += ((t, [pictures.topics[tie] for tie in ties]) for t, ties in tie_tables(structure))
    tables += ((table, ()) for table in (*measurement_tables(structure).values(), _recipe(record)))
    tables = [(table, links) for table, links in tables if table.rows]
    run_line, *found = heading(record)
    return Template(_asset("report.html")).substitute(
        run=_text(record.run.id),
        run_line=_text(run_line),
        found=_text(" ".join(found)),
        glance="".join(_glance(pictures)),
        figures="\n".join(map(_figure, [*levels, *factors, *[history] * bool(frames)])),
        printed="\n".join(_printed(levels, factors)),
        contents=" ".join(
            f'<a href="#table-{k}">{_text(re.split("[,(]", table.title)[0])}</a>'
            for k, (table, _) in enumerate(tables)
        ),
        tables="\n".join(_table(k, *each) for k, each in enumerate(tables)),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        style=_asset("report.css"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _text(text: str) -> str:
    return escape(printable(text))


def _scenes(pictures: Pictures) -> tuple[list[Scene], list[Scene]]:
    """The levels, broadest first, and each factor's picture. A small run needs only one."""
    low, high = pictures.whole.bounds()
    is_small = (high - low).real < 1.08 * SCREEN.real and (high - low).imag < 1.08 * SCREEN.imag
    groups = pictures.outline.groups
    if is_small or not groups:
        return [pictures.whole], []
    levels = [pictures.overview(), pictures.whole]
    if any(group.facets for group in groups):
        levels.insert(1, pictures.latents())
    return levels, list(map(pictures.factor, groups))


def _caption(scene: Scene, more: str = "") -> str:
    keys = [
        f"<span>{svg(Scene('', '', [], [sample(kind)]), None)}{scene.meaning(kind)}</span>"
        for kind in scene.kinds()
    ]
    keys += (f"<span>{remark}</span>" for remark in remarks(scene))
    return f"<figcaption>{''.join(keys)}{more}</figcaption>"


def _figure(scene: Scene) -> str:
    drawing = svg(scene, "data-topic") if scene.nodes else "<svg width='1' height='1'></svg>"
    crowded = scene.key == "overview" and len(scene.lines) > _MOST_LABELS
    hint = "<span>Select a factor to see its numbers.</span>" * crowded
    return (
        f'<figure data-scene="{scene.key}" data-title="{_text(scene.title)}"'
        f"{' class=crowded' * crowded} hidden>"
        f'<div class="view"><div class="sheet">{drawing}</div></div>'
        f"{_caption(scene, hint)}</figure>"
    )


def _printed(levels: Sequence[Scene], factors: Sequence[Scene]) -> Iterator[str]:
    """Pictures that owe nothing to the window, or to what is selected. None is over a page."""
    low, high = levels[-1].bounds()
    details = factors if factors and (high - low).imag > _PAGE_HEIGHT else levels[-1:]
    for scene in [*levels[:-1][:1], *details] if levels[-1].nodes else ():
        title = {"overview": "Overview", "whole": "Path diagram"}.get(scene.key, scene.title)
        for k, rows in enumerate(pairwise(_page_breaks(scene))):
            yield (
                f"<figure><h2>{_text(title)}{', continued' * bool(k)}</h2>"
                f"{svg(scene, None, rows)}{_caption(scene)}</figure>"
            )


def _page_breaks(scene: Scene) -> list[float]:
    low, high = scene.bounds()
    pages = -(-(high - low).imag // _PAGE_HEIGHT)
    boxes = [node.box for node in scene.nodes]
    gaps = (
        [
            y
            for y in (box.middle.imag + box.height / 2 + 2.5 for box in boxes)
            if all(abs(box.middle.imag - y) > box.height / 2 for box in boxes)
        ]
        if pages > 1
        else []
    )
    wanted = (low.imag + (high - low).imag * k / pages for k in range(1, int(pages)))
    return [low.imag, *sorted({min(gaps, key=lambda y: abs(y - w)) for w in wanted}), high.imag]


def _glance(pictures: Pictures) -> Iterator[str]:
    """What the panel shows until something is selected."""
    record, variables = pictures.structure.record, pictures.structure.variables
    if record.objections:
        yield "<h2>Objections</h2><ol>"
        for k, objection in enumerate(record.objections):
            yield f'<li><a href="#o{k}">{_text(objection.text)}</a></li>'
        yield "</ol>"
    if fit := record.fit:
        figures = {"CFI": fit.cfi, "RMSEA": fit.rmsea, "SRMR": fit.srmr}
        parts = [f"<b>{k}</b> {value:.3f}" for k, value in figures.items() if value is not None]
        if fit.chi_square is not None:
            parts.insert(0, f"<b>χ²</b> {fit.chi_square:,.1f} on {fit.df:,} df")
        by = f" ({_text(fit.estimator)})" if fit.estimator else ""
        yield f"<h2>Fit{by}</h2><p class='fit'><span>{'</span> <span>'.join(parts)}</span></p>"
    yield from (f'<p class="note">{_text(note)}</p>' for note in record.run.notes)
    if members := record.factors or {g.name: g.columns for g in pictures.outline.groups}:
        yield f"<h2>{'Broad factors' if record.factors else 'Latents'}</h2><dl>"
        for name, columns in members.items():
            latent = variables[name]
            omega = "" if latent.omega is None else f" <small>omega {latent.omega:.2f}</small>"
            yield f'<dt><a href="#{latent.id}">{_text(name)}</a>{omega}</dt>'
            yield f"<dd>{_text(', '.join(columns))}</dd>"
        yield "</dl>"


def _table(number: int, table: Table, topics: Sequence[str]) -> str:
    """With `topics`, each row's first cell opens that explanation."""
    numeric = table.numeric_columns()
    parts = _parts(table) if all(numeric[1:]) else [range(1, len(numeric))]
    body = [[*map(_text, cells)] for cells in table.rows]
    for cells, topic in zip(body, topics, strict=False):
        cells[0] = f'<a href="#{topic}">{cells[0]}</a>'

    classes = [" class=number" * is_number for is_number in numeric]
    if max(len(cells[0]) for cells in table.rows) <= _LONGEST_UNBROKEN:
        classes[0] = " class=unbroken"

    def row(tag: str, cells: Sequence[str], part: range) -> str:
        kinds = ((classes[k], cells[k]) for k in (0, *part))
        return f"<tr>{''.join(f'<{tag}{kind}>{cell}</{tag}>' for kind, cell in kinds)}</tr>"

    unprinted = not topics and any(numeric) and len(body) * len(numeric) > _MOST_CELLS_PRINTED
    html = f"<section id=table-{number}{' class=long' * unprinted}><h2>{_text(table.title)}</h2>"
    for part in parts:
        head = row("th", [*map(_text, table.header)], part) if table.header else ""
        rows = (row("td", c, part) for c in body if len(parts) == 1 or any(c[k] for k in part))
        html += f"<table><thead>{head}</thead><tbody>{''.join(rows)}</tbody></table>"
    return html + f'<p class="hint">{_text(table.note)}</p>' * bool(table.note) + "</section>"


def _parts(table: Table) -> list[range]:
    """Its columns of numbers, in runs that a page does not cut off."""
    first, *widths = (
        max(map(len, c)) + 1 for c in zip(*filter(None, [table.header]), *table.rows, strict=True)
    )
    starts, used = [1], 0
    for k, width in enumerate(widths, 1):
        if used and used + width > _LETTERS_ACROSS - min(first, _LONGEST_UNBROKEN):
            starts, used = [*starts, k], 0
        used += width
    return [range(*ends) for ends in pairwise([*starts, len(widths) + 1])]


def _recipe(record: Record) -> Table:
    run = record.run
    settings = {k: v for k, v in run.settings.items() if v is not None and v != []}
    call = f"latentry.{run.method}("
    if run.method == "check":
        call += f"{settings.pop('model')!r}, "
    elif run.method == "confirm":
        call = f"latentry.open_run(db, {settings.pop('confirms')!r}).confirm("
    given = "".join(f", {name}={value!r}" for name, value in settings.items())
    rows = [
        ["Python", f"{call}{repr(run.source) if run.source else 'table'}{given})"],
        ["Data fingerprint", run.fingerprint],
        ["Version", f"latentry {run.version}"],
        ["Started", run.started],
    ]
    return Table("To repeat this run", (), rows)
