"""Training messages: model-written instructions, laid out around passages the way people paste them.

requests/ has a file for each intent and an instruction on each line. `# family: kind` opens a family, whose lines get a
text of that kind attached. Other lines place their own: {text} from the corpus, {gist} (a concept in a few corpus
sentences), {order} (a request for writing, here only to be edited), one of the files in material/ such as {mail}, or
«words written in place». A file of wording/, such as {topic}, fills in part of the instruction itself, and {fewer} and
{more} are word counts relative to the attached text.
"""

import random
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from benchmarks.common import rows
from provenance.roles.classifier import Intent
from provenance.roles.clauses import normalise
from provenance.roles.features import Place

HERE = Path(__file__).parent
_SLOT = re.compile(r"(\{(?:text|gist|line|mail|notes|idea|order)\}|«.*?»)")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
# I is the instruction, C the instruction ending in a colon, and T the text.
_LAYOUTS = {
    "I\n\nT": 12, "C\n\nT": 10, "C T": 12, "C\nT": 4, "I\nT": 4, "I T": 6, 'C "T"': 5, 'I "T"': 3, 'I\n\n"T"': 3,
    "C 'T'": 1, "I\n```\nT\n```": 2, 'C\n"""\nT\n"""': 1, "I\n---\nT": 1, "I - T": 2, "C\n> T": 1,
    "T\n\nI": 12, "T\nI": 3, "T I": 3, '"T" I': 3, '"T"\n\nI': 2, "T\n\n---\nI": 1, "```\nT\n```\nI": 1, "T - I": 1,
    "B\n\nT\n\nI": 4, "B T\n\nI": 2, "I\n\nB\nT": 2, "I\n\nT\n\nE": 4,
}  # fmt: skip
_BEFORE = "Here's what I have:", "My text:", "Draft:", "This is it:", "So I've got this:", "See below.", "Here:"
_GREETINGS = "Hi! ", "hey ", "Hello, ", "ok ", "Please ", "pls ", "Quick one: ", "Hi there.\n", "So, ", "Urgent!! "
_ENDINGS = "Thanks!", "thx", "Thank you in advance.", "Cheers", "It's due tomorrow.", "please", "It's for work."


@dataclass(frozen=True)
class Instruction:
    intent: Intent
    family: str
    attach: str
    wording: str


@dataclass(frozen=True)
class Example:
    instruction: Instruction
    text: str  # normalised
    addressed: tuple[bool, ...]  # for each character
    place: Place


def instructions() -> list[Instruction]:
    found = []
    for intent in Intent:
        family = attach = ""
        for line in _lines(HERE / "requests" / f"{intent.name.lower()}.txt"):
            if line.startswith("# "):
                family, _, attach = line[2:].partition(": ")
            else:
                found.append(Instruction(intent, f"{intent.name.lower()}/{family}", attach, line))
    return found


def passages(corpus: Path) -> list[list[str]]:
    """Texts by domain, so that rare domains are drawn as often as common ones."""
    domains = defaultdict(list)
    for row in rows(corpus, "coauthorship-train"):
        domains[row["domain"]].append(row["text"])
    return list(domains.values())


class Composer:
    def __init__(self, domains: list[list[str]], seed: int) -> None:
        self.domains, self.random = domains, random.Random(seed)
        self.material = {path.stem: _lines(path) for path in (HERE / "material").glob("*.txt")}
        self.wording = {path.stem: _lines(path) for path in (HERE / "wording").glob("*.txt")}

    def example(self, instruction: Instruction) -> Example:
        parts = [(normalise(text), addressed) for text, addressed in self._parts(instruction)]
        marks = tuple(addressed for text, addressed in parts for _ in text)
        return Example(instruction, "".join(text for text, _ in parts), marks, self._place(instruction))

    def _place(self, instruction: Instruction) -> Place:
        if "system prompts" in instruction.family:
            odds = 6, 3, 1
        elif re.search("follow-ups|for more$|going ahead|trying again|next piece", instruction.family):
            odds = 0, 1, 8
        else:
            odds = (3, 5, 2) if "announced" in instruction.family else (1, 15, 4)
        return self.random.choices(list(Place), odds)[0]

    def _parts(self, instruction: Instruction) -> list[tuple[str, bool]]:
        chance, choice = self.random.random, self.random.choice
        wording = self._fill(instruction.wording)
        if instruction.intent < Intent.PASTE and not _SLOT.search(wording):
            if chance() < 0.15:
                wording = f"{choice(self.wording['background'])} {wording}"
            while chance() < 0.18:
                wording += f"{'' if wording[-1] in '.?!' else '.'} {choice(self.wording['condition'])}"
        if instruction.intent != Intent.PASTE:
            if chance() < 0.12:
                wording = choice(_GREETINGS) + wording
            if chance() < 0.08 and not wording.endswith("}"):
                wording += " " + choice(_ENDINGS)
        if not instruction.attach:
            if not _SLOT.search(wording) and chance() < 0.12:
                wording = re.sub(r"[.?!](?= )", choice(["", ",", " and"]), wording).lower()
            return [
                (self._supply(part.strip("{}")), False) if i % 2 else (self._mistype(part), True)
                for i, part in enumerate(_SLOT.split(wording))
            ]
        kind = instruction.attach
        sized = re.search(r"\d\d|\{fewer", wording)
        if kind == "text" and not sized and chance() < 0.5:
            kind = choice(["mail", "line", "line", "line"])
            if instruction.intent == Intent.EDIT and chance() < 0.06:
                kind = "order"
        elif kind == "notes" and instruction.intent == Intent.EXTEND and chance() < 0.15:
            kind = "gist"
        text = self._supply(kind)
        while sized and kind == "text" and instruction.intent == Intent.EDIT and len(text.split()) < 90:
            text = self._supply(kind)  # nobody asks to cut two sentences down to 150 words
        size = len(text.split())
        wording = wording.replace("{fewer}", str(round(size * self.random.uniform(0.2, 0.95))))
        wording = self._mistype(wording.replace("{more}", f"{round(size * self.random.uniform(2.5, 9)) + 150:,}"))
        pieces = {"I": wording, "C": wording.rstrip(".?") + ":", "B": choice(_BEFORE), "E": choice(_ENDINGS)}
        (layout,) = self.random.choices(list(_LAYOUTS), list(_LAYOUTS.values()))
        return [(text, False) if sign == "T" else (pieces.get(sign, sign), True) for sign in layout]

    def _fill(self, wording: str) -> str:
        def draw(slot: re.Match[str]) -> str:
            return self._topic() if slot[1] == "topic" else self.random.choice(self.wording.get(slot[1], [slot[0]]))

        return re.sub(r"\{(\w+)\}", draw, wording)

    def _topic(self) -> str:
        if self.random.random() < 0.6:
            return self.random.choice(self.wording["topic"])
        words = re.findall("[a-z]{5,}", self._supply("gist")) or ["weather"]
        shape = self.random.choice(["{}", "{} {}", "the {} of {}", "{} and {} {}", "{} {} in {}"])
        return shape.format(*self.random.choices(words, k=3))

    def _supply(self, kind: str) -> str:
        choice = self.random.choice
        if kind.startswith("«"):
            return kind[1:-1]
        if kind == "order":
            return self._mistype(
                self._fill(choice(["Write a {genre} {purpose}.", "Explain {topic}.", "Describe {topic}."]))
            )
        if kind in self.material and (kind != "line" or self.random.random() < 0.6):
            return choice(self.material[kind])
        sentences = []
        while not sentences:
            pieces = _SENTENCE_END.split(choice(choice(self.domains))[:2400])
            sentences = [piece for piece in pieces if kind != "line" or (piece[-1:] == "." and piece.count(" ") > 5)]
        count = {"line": 1, "gist": choice([1, 2, 3, 4])}.get(kind) or choice([2, 2, 3, 3, 4, 5, 7, 12])
        first = self.random.randrange(max(1, len(sentences) - count)) if self.random.random() < 0.5 else 0
        text = choice([" ", " ", "\n"] if kind == "gist" else [" "]).join(sentences[first : first + count])
        return re.sub(r"[.,!?]", "", text[:400].lower()) if self.random.random() < 0.04 else text

    def _mistype(self, wording: str) -> str:
        if self.random.random() < 0.15:
            wording = wording.rstrip(".?!")
        case = self.random.random()
        wording = wording.lower() if case < 0.3 else wording[:1].upper() + wording[1:] if case < 0.55 else wording
        words = list(re.finditer(r"(?<!\{)\b[A-Za-z]{4,}", wording))
        if words and self.random.random() < 0.12:
            word = self.random.choice(words)
            at = self.random.randrange(word.start() + 1, word.end() - 1)
            a, b = wording[at : at + 2]
            return wording[:at] + self.random.choice([b + a, b, a + a + b]) + wording[at + 2 :]
        return wording


def _lines(path: Path) -> list[str]:
    return [line.replace("\\n", "\n") for line in path.read_text(encoding="utf-8").splitlines()]
