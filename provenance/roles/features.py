"""What the classifier sees: first of each clause, then of the message, given which clauses address the assistant."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations, pairwise

from provenance.roles.clauses import Clause
from provenance.roles.cues import cues_in
from provenance.roles.lexicon import ACTIONS, kind_of, respell
from provenance.text.common import FUNCTION_WORDS

Features = dict[str, float]

SHORTEST_TEXT = 3  # words
_LONGEST_CLAUSE = 40  # words that are read of a clause
_FAINT = 0.1  # a clause less likely than this to be an instruction is not read as one
_LENGTHS = (2, 3, 5, 8, 12, 18, 28, 45, 80, 150)
_TAKES_TOPIC = frozenset({"WORK", "WRITE", "PART", "UNIT", "EXPLAIN"})
_POINTERS = frozenset({"this", "these", "below", "above", "following"})
_PAST = frozenset({"had", "asked", "tried", "wrote", "written", "drafted", "finished"})
_ARTICLES = frozenset({"a", "my", "the", "our", "first", "rough", "final", "full", "book", "film"})
_AS_NOUN = {"draft": "TEXT", "review": "WORK", "author": "_", "plan": "WORK", "complete": "_", "list": "NOTES"}
_FINITE = frozenset({"is", "are", "was", "were", "am", "has", "have", "had", "will", "would", "should", "must", "did"})
_SUBORDINATING = frozenset({"who", "that", "where", "which", "why", "how", "what", "for", "about"})
_LIMITS = frozenset({"under", "max", "maximum", "limit", "down", "within", "over", "summary"})
_NUMBERS = {"two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "ten": 10, "twelve": 12}
_WORDS_IN = {"word": 1, "page": 400, "paragraph": 90, "minute": 130}
_SIZE = re.compile(rf"\b(\d{{1,6}}|{'|'.join(_NUMBERS)}) (?:more )?({'|'.join(_WORDS_IN)})|need (\d{{3,4}})\b")


class Place(StrEnum):
    """Where a message stands. "Cut the ending" after a reply is an edit; "cut my bills" out of the blue is not."""

    SYSTEM = "system"
    OPENING = "opening"
    LATER = "later"


@dataclass(frozen=True)
class Terms:
    """A clause's words as the model knows them."""

    clause: Clause
    words: list[str]  # "0" for a number, "?" for a word that is not known to be English
    kinds: list[str]  # a word's kind; else the word, if it is a function word; else "_"
    scopes: list[str]  # "not:", "about:" or "past:" where a word is negated, names the topic or tells what was done
    cues: list[str]


def terms_of(clause: Clause, english: Container[str]) -> Terms:
    words: list[str] = []
    kinds = []
    half = _LONGEST_CLAUSE // 2
    for word in clause.words if len(clause.words) <= 2 * half else clause.words[:half] + clause.words[-half:]:
        if word[0].isdigit():
            word = "0"
        elif word not in english and not kind_of(word):
            word = respell(word)
            word = word if kind_of(word) else "?"
        kind = _AS_NOUN.get(word) if words and words[-1] in _ARTICLES else None
        words.append(word)
        kinds.append(kind or kind_of(word) or (word if word in FUNCTION_WORDS or word in "0?" else "_"))
    scopes = _scopes(words, kinds)
    meant = [i for i, scope in enumerate(scopes) if not scope]
    return Terms(clause, words, kinds, scopes, cues_in([words[i] for i in meant], [kinds[i] for i in meant]))


def _scopes(words: list[str], kinds: list[str]) -> list[str]:
    """Neither "an essay about proofreading" nor "do not proofread it" nor "I had to write a poem" is an order."""
    scopes, scope = [], ""
    points_at_text = bool(_POINTERS.intersection(words))
    for i, (word, kind) in enumerate(zip(words, kinds, strict=True)):
        if word in ("but", "just", "only", "then") and scope != "about:":
            scope = ""
        if scope == "past:" and word in ("and", "so", "can", "could", "please"):
            scope = ""
        scopes.append(scope)
        if scope == "about:":
            continue
        if kind == "NOT":
            scope = "not:"
        elif word in _PAST and kinds[i + 1 : i + 2] != ["THIS"]:
            scope = "past:"
        elif scope or points_at_text:
            continue
        elif kind == "ABOUT" and _TAKES_TOPIC.intersection(kinds[:i]) and not {"THIS", "MY"} & set(kinds[: i + 2]):
            scope = "about:"
        elif kind in ("WORK", "PART") and "WRITE" in kinds[:i] and not {"ABOUT", "WORK"} & set(kinds[i + 1 : i + 2]):
            scope = "" if {"MY", "THIS", "SUMMARY", "FAULT", "TEXT"} & set(kinds[:i]) else "about:"
    return scopes


def clause_features(message: Sequence[Terms]) -> Iterator[Features]:
    """For telling instructions from supplied text: a clause's words, its place, and how the message starts and ends."""
    sizes: Counter[int] = Counter()
    for terms in message:
        sizes[terms.clause.paragraph] += len(terms.clause.words)
    after_colon = False
    cues = Counter(cue for terms in {0: message[0], len(message) - 1: message[-1]}.values() for cue in terms.cues)
    for i, terms in enumerate(message):
        clause, words, kinds = terms.clause, terms.words, terms.kinds
        place = f"{min(i, 2)}{min(len(message) - 1 - i, 2)}"
        block = f"{clause.paragraph == 0:d}{clause.paragraph == message[-1].clause.paragraph:d}"
        opener = message[i - 1].clause.closer if i else "^"
        names = [
            f"place {place}",
            f"closer {place} {clause.closer}",
            f"opener {place} {opener}",
            f"length {place} {bisect(_LENGTHS, len(clause.words))}",
            f"block {block} {bisect(_LENGTHS, sizes[clause.paragraph])}",
            f"setting {block} {after_colon} {clause.quoted}",
            f"opens {words[0]}",
            f"opens {' '.join(words[:2])} ",
            f"opens {' '.join(kinds[:2])}",
            f"opens {' '.join(kinds[:3])}",
            f"lead {i == 0} {after_colon} {_lead(terms)}",
            f"form {len(message) == 1} {clause.capital} {clause.closer[:1]}",
            f"statement {len(message) == 1} {_is_statement(terms)} {clause.closer[:1]}",
            f"closes {kinds[-1]} {clause.closer[:1]}",
            *(f"cue {cue}" for cue in terms.cues),
            *(f"cue {place in ('00', '01', '02', '10', '20')} {cue}" for cue in terms.cues),
        ]
        features = dict.fromkeys(names, 1.0)
        weight = min(1.0, 2 / len(words) ** 0.5)
        features |= dict.fromkeys([*words, *kinds, *map(" ".join, pairwise(kinds))], weight)
        features["unknown"] = words.count("?") / len(words)
        features["content"] = kinds.count("_") / len(words)
        for side, j in ("first", 0), ("last", len(message) - 1):
            if j != i:
                near = message[j].clause.paragraph == clause.paragraph
                features |= {f"{side} {near} {kind}": 0.5 for kind in message[j].kinds[:10] if kind.isupper()}
        # Beside an order to edit, a clause is likely the text to be edited, however much it reads like an order.
        for cue in cues - Counter(terms.cues):
            features[f"beside {cue}"] = features[f"beside {cue} {_lead(terms)} {i == 0}"] = 0.5
        if i and opener[:1] in (":", '"'):
            before = message[i - 1]
            features |= {f"after {name}": 1.0 for name in (*before.cues, before.kinds[-1], f"lead {_lead(before)}")}
        yield features
        after_colon |= clause.closer.startswith(":")


def supplied_words(message: Sequence[Terms], addressed: Sequence[float]) -> float:
    return sum(len(terms.clause.words) * (1 - p) for terms, p in zip(message, addressed, strict=True) if p < 0.5)


def message_features(message: Sequence[Terms], addressed: Sequence[float], place: Place) -> Features:
    """`addressed` is each clause's probability of being an instruction, and weighs what is read from it."""
    supplied = supplied_words(message, addressed)
    has_text = supplied >= SHORTEST_TEXT
    features = {f"supplied {bisect(_LENGTHS, supplied)}": 1.0, f"text {has_text} {place}": 1.0}
    features[f"instruction {has_text} {int(max(addressed) * 3.99)}"] = 1.0

    # A text of one sentence is easily read as an instruction, so mere doubt about a sentence counts too.
    doubt = max((1 - p for terms, p in zip(message, addressed, strict=True) if len(terms.words) > 5), default=0)
    features[f"text doubt {len(message) > 1} {bisect((0.02, 0.06, 0.15, 0.3, 0.5, 0.8), doubt)}"] = 1.0

    def note(name: str, weight: float) -> None:
        features[name] = max(weight, features.get(name, 0))

    opened = False
    cues: Features = {}
    for terms, p in zip(message, addressed, strict=True):
        if p < _FAINT:
            continue
        shared, crossed = _instruction_features(terms)
        for name in *shared, *crossed, *(f"{has_text} {name}" for name in crossed):
            note(name, p)
        cues |= {cue: max(p, cues.get(cue, 0)) for cue in terms.cues}
        if asked := _size_asked(terms):
            growth = ("smaller", "similar", "larger")[bisect((1, 2), asked / (supplied + 15))]
            if not has_text and asked < 300:
                growth = "sized"
            cues[growth] = p
        if terms.clause.paragraph == message[-1].clause.paragraph > 0:
            for cue in terms.cues:
                note(f"cue below {cue}", p)
        if not opened and p > 0.5 and _lead(terms):
            # The first order outranks later ones, which are often the pasted text's own.
            opened = True
            for name in *crossed, *(f"cue {cue}" for cue in terms.cues):
                note(f"first {name}", p)
    for cue, p in cues.items():
        note(f"cue {cue}", p)
        note(f"cue {has_text} {cue}", p)
        if not has_text:
            note(f"cues {place} {cue}", p)
    for a, b in combinations(sorted(cues), 2):
        note(f"cues {a}, {b}", min(cues[a], cues[b]))
    if len(message) == 1:
        note(f"text alone {_is_statement(message[0])} {message[0].clause.closer[:1]}", 1.0)
    if not cues:
        note(f"cue {has_text} none", 1.0)
    # An instruction that runs into its text without punctuation shows only at the message's ends.
    for kind in message[0].kinds[:3]:
        note(f"head {kind}", 1.0)
    for kind in message[-1].kinds[-3:]:
        note(f"tail {kind}", 0.5)
    return features


def _instruction_features(terms: Terms) -> tuple[list[str], list[str]]:
    """Those that count the same with or without a supplied text, and those that may count differently."""
    words = [
        scope if scope == "about:" else scope + word for scope, word in zip(terms.scopes, terms.words, strict=True)
    ]
    kinds = [scope + kind for scope, kind in zip(terms.scopes, terms.kinds, strict=True)]
    listed = [kind for kind in kinds if kind.isupper()]
    shared = [*words, *map(" ".join, pairwise(["^", *words]))]
    shared += [f"{a} > {b}" for a, b in combinations(listed[:8], 2)]
    shared += [" ".join(kinds[i : i + 3]) for i in range(len(kinds) - 2)]
    shared += map(" ".join, pairwise(["^", *kinds, "$"]))
    crossed = [f"has {kind}" for kind in kinds if not kind.islower()]
    crossed += [f"lead {_lead(terms)}", *(f"{a} + {b}" for a, b in pairwise(listed))]
    return shared, crossed


def _size_asked(terms: Terms) -> int:
    """In words; 0 if the clause names no size, and 1 if it names a ceiling."""
    sizes = [
        (_NUMBERS.get(number) or int(number or bare)) * _WORDS_IN.get(unit, 1)
        for number, unit, bare in _SIZE.findall(" ".join(terms.clause.words))
    ]
    if not sizes or "past:" in terms.scopes:
        return 0
    return 1 if _LIMITS.intersection(terms.words) or "CUT" in terms.kinds else sizes[-1]


def _is_statement(terms: Terms) -> bool:
    """Roughly: a finite verb comes before anything that would open a subordinate clause."""
    for word in terms.words:
        if word in _FINITE or (word.endswith("ed") and len(word) > 4):
            return True
        if word in _SUBORDINATING:
            break
    return False


def _lead(terms: Terms) -> str:
    meant = (kind for kind, scope in zip(terms.kinds[:8], terms.scopes, strict=False) if not scope)
    return next((kind for kind in meant if kind in ACTIONS), "")
