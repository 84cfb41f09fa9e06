"""What survey tools record besides the answers."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from latentry.engine.data.dataset import Array
from latentry.engine.data.gaps import suits_likelihood

REASON = "a survey tool's bookkeeping; name it in --columns to keep it"
MIN_COMPLETE = 20
# Names that only Qualtrics, REDCap, LimeSurvey, SurveyMonkey, SoSci or Prolific would write.
_OF_A_TOOL = re.compile(
    r"duration\W*\(?in seconds\)?|duration[._]+in[._]seconds[._]*|recorded ?date|response ?(id|set)"
    r"|location[_ ]?(latitude|longitude|accuracy)|distribution ?channel|user ?language|ip ?address"
    r"|external ?(data)?reference|q_(recaptcha|relevantid|totalduration|ballotbox|duplicate)\w*"
    r"|.*[_ .](first[_ .]click|last[_ .]click|page[_ .]submit|click[_ .]count)|fl_\d+_do.*"
    r"|redcap_\w+|submitdate|last ?page|start ?language|interviewtime|grouptime\d+|collector ?id"
    r"|(group|question) time:.*|maxpage|missrel|time_rsi|deg_time|questnnr|total approvals"
)
# These could be measurements, except in a file that has the names above.
_IN_AN_EXPORT = re.compile(
    r"status|progress|finished|duration|seed|missing|serial|mode|latitude|longitude|response ?type"
    r"|(start|end) ?date|total time|time taken|time_sum|time\d{3}|lastdata|q_viewer"
)
# These only beside the name that shows which tool wrote the file.
_BESIDE = {
    re.compile(r"redcap_\w+|record_id"): re.compile(r"\w+_complete"),
    re.compile(r"interviewtime"): re.compile(r"\w+time"),
    re.compile(r"response ?id"): re.compile(r"\w+_do_\w+"),
}


def bookkeeping_columns(names: Sequence[str]) -> set[str]:
    def matching(pattern: re.Pattern[str]) -> set[str]:
        return {name for name in names if pattern.fullmatch(name.lower())}

    found, likely = matching(_OF_A_TOOL), matching(_IN_AN_EXPORT)
    if found or (len(likely) >= 3 and {"progress", "finished"} & {name.lower() for name in likely}):
        found |= likely
    return found.union(*(matching(kind) for tool, kind in _BESIDE.items() if matching(tool)))


def progress_columns(
    names: Sequence[str], values: Array, seen: NDArray[np.bool_]
) -> dict[str, str]:
    """Those that follow how much of a row is answered, and are the same in all full rows."""
    answered = seen.sum(axis=1)
    full = answered == answered.max()

    def follows(place: int) -> bool:
        column, rows = values[:, place], seen[:, place]
        in_full = column[full & rows]
        if len(in_full) < MIN_COMPLETE or np.ptp(in_full) or not np.ptp(answered[rows]):
            return False
        return bool(abs(np.corrcoef(column[rows], answered[rows])[0, 1]) > 0.6)

    everywhere = np.flatnonzero(seen.mean(axis=0) > 0.95).tolist()
    return {names[k]: "a record of how much was answered" for k in everywhere if follows(k)}


def rows_of_other_instruments(seen: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Rows that hold only the few fullest columns, such as an age, if they would swamp the rest."""
    present = seen.mean(axis=0)
    others = seen[:, present <= 1.25 * np.median(present)].sum(axis=1) == 0
    return np.asarray(others & (others.mean() > 0.2 and not suits_likelihood(seen)))
