"""Who handed a file in, from the names that Moodle, Canvas and Blackboard give their bulk downloads."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum, auto

from provenance.reading.dates import latest_moment

_MOODLE = re.compile(r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_[a-z]+")
_BLACKBOARD = re.compile(r".+?_(?P<user>[^_]+)_attempt_(?P<stamp>\d{4}(?:-\d\d){5})(?P<rest>_.+|\.txt)$", re.I)
_CANVAS_FILE = r"(?:(?P<page>text|link)\.html$|[1-9]\d{2,}_.)"
_CANVAS = re.compile(rf"(?P<name>[^\dA-Z]+?)(?:_LATE|_late)?_(?P<id>[1-9]\d+)_{_CANVAS_FILE}")
_CANVAS_ANONYMOUS = re.compile(r"(?P<name>anon)(?:_LATE)?_(?P<id>[^\W_]+)_(?:(?P<page>text|link)\.html$|.)")
_DATED = re.compile(r"\D+_(?:\d\d_20\d\d|20\d\d_20[2-9]\d|20\d\d[01]\d[0-3]\d_\d{6})_")  # as in essay_12_2024_final
_TYPED = re.compile(r"^Submission Field:(.*)^Comments:", re.M | re.S)
_NOTHING_TYPED = "There is no student submission text data"


class Part(Enum):
    WORK = auto()
    RECEIPT = auto()  # Blackboard's, which may hold a typed answer
    LINK = auto()  # Canvas's stand-in for work that is elsewhere


@dataclass(frozen=True, slots=True)
class Submission:
    submitter: str
    slot: str  # the part of the path that is the same in every download of the assignment
    submitted_at: datetime | None = None
    part: Part = Part.WORK


def submission_of(path: str) -> Submission | None:
    """`path` is joined by slashes, through archives."""
    parts = path.split("/")
    for i, part in enumerate(parts):
        if "_assignsubmission_" in part and (match := _MOODLE.match(part)):
            return Submission(f"{match['name']} ({match['id']})", "/".join(parts[i:]))
        if "_attempt_" in part and (match := _BLACKBOARD.match(part)):
            kind = Part.RECEIPT if match["rest"].lower() == ".txt" else Part.WORK
            return Submission(match["user"], "/".join(parts[i:]), _stamp(match["stamp"]), kind)
    for i in reversed(range(len(parts))):
        if i < len(parts) - 1 and not parts[i].lower().endswith(".zip"):
            continue
        match = _CANVAS_ANONYMOUS.match(parts[i]) or _CANVAS.match(parts[i])
        if match and not _DATED.match(parts[i]):
            kind = Part.LINK if match["page"] == "link" else Part.WORK
            return Submission(f"{match['name']} ({match['id']})", "/".join(parts[i:]), part=kind)
    return None


def typed_answer(receipt: str) -> str | None:
    """What was typed into a receipt's Submission Field, as HTML or text; None if this is no receipt that we know."""
    if match := _TYPED.search(receipt):
        return "" if match[1].strip().startswith(_NOTHING_TYPED) else match[1].strip()
    return None


def _stamp(stamp: str) -> datetime | None:
    try:
        return latest_moment(datetime.strptime(stamp, "%Y-%m-%d-%H-%M-%S")) + timedelta(seconds=1)  # noqa: DTZ007
    except (ValueError, OverflowError):
        return None
