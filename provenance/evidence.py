"""What an audit finds in one document, and the verdict that follows from it. Offsets are characters of its text."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

from provenance.verdicts import MIN_WORDS, Verdict, verdict_of


class Excuse(StrEnum):
    """Why a passage is shown but does not set the verdict."""

    TEMPLATE = "template"
    QUOTED = "quoted"
    SHARED = "shared"


@dataclass(frozen=True)
class Excused:
    """A stretch that was left out when the verdict was reached."""

    start: int
    end: int
    excuse: Excuse


@dataclass(frozen=True)
class Passage:
    """A stretch that carries a role's mark. Its edges are approximate."""

    start: int
    end: int
    role: str
    p_value: float  # for the whole document, over all keys, roles and windows
    key: str  # fingerprint
    words: int
    caution: int = 10  # its scheme's: rarity is stated this many times more cautiously than the p-value
    excuse: Excuse | None = None
    counts_as: str | None = None  # the editing role, where the log shows that this was mostly the writer's own text

    @property
    def counted_role(self) -> str:
        return self.counts_as or self.role

    def excused_part(self, start: int, end: int, words: int, excuse: Excuse) -> Self:
        return replace(self, start=start, end=end, words=words, excuse=excuse)


@dataclass(frozen=True)
class LogMatch:
    """A stretch that holds words which the model added in a logged reply."""

    generation_id: str
    role: str  # as it counts: the editing role if the reply was mostly the writer's own text
    start: int
    end: int
    reply_start: int
    reply_end: int
    added_words: int  # matched words that the model added or changed
    own_share: float  # the share of the reply that came from the request
    inherited: tuple[str, ...] = ()  # roles of the earlier replies, or marks, whose text this stretch reuses
    excuse: Excuse | None = None

    @property
    def roles(self) -> tuple[str, ...]:
        return (self.role, *self.inherited)

    def excused_part(self, start: int, end: int, words: int, excuse: Excuse) -> Self:
        return replace(self, start=start, end=end, added_words=min(self.added_words, words), excuse=excuse)


@dataclass(frozen=True)
class StyleSegment:
    start: int
    end: int
    label: int


@dataclass(frozen=True)
class StyleHint:
    """A style classifier's opinion. It proves nothing and never changes a verdict."""

    label: int | None  # None when it abstains
    probabilities: tuple[float, ...]  # by class id
    abstained: str | None = None  # why, in plain words
    segments: tuple[StyleSegment, ...] = ()  # where the style changes


@dataclass(frozen=True)
class Evidence:
    """Watermark and log evidence. It keeps passages up to the loosest alpha, so any threshold can be applied later."""

    words: int
    has_key: bool
    p_value: float = 1.0  # of the strongest mark outside the excused stretches, significant or not
    passages: tuple[Passage, ...] = ()
    log: tuple[LogMatch, ...] = ()
    excused: tuple[Excused, ...] = ()
    unspaced: int = 0  # characters of scripts that are not scored
    disguises: int = 0  # invisible characters and look-alike letters inside Latin words
    notes: tuple[str, ...] = ()  # from reading the file, such as which pages had no text

    def passages_at(self, alpha: float) -> tuple[Passage, ...]:
        return tuple(passage for passage in self.passages if passage.p_value <= alpha)

    def watermark_verdict(self, alpha: float) -> str:
        return verdict_of((p.role for p in self.passages_at(alpha) if not p.excuse), self._nothing())

    def verdict(self, alpha: float) -> str:
        marked = [passage.counted_role for passage in self.passages_at(alpha) if not passage.excuse]
        logged = [role for match in self.log if not match.excuse for role in match.roles]
        return verdict_of(marked + logged, self._nothing())

    def _nothing(self) -> Verdict:
        if not self.has_key:
            return Verdict.NO_KEY
        return Verdict.TOO_SHORT if self.words < MIN_WORDS else Verdict.NO_MARK
