"""Phrasings that bear on a request's intent. Training decides what each is worth, alone and beside the others.

A pattern is a regular expression over whole words: CAPITALS match a kind from the lexicon, lower case matches the word
itself, and ~ matches any word.
"""

import re
from collections.abc import Sequence
from functools import cache

_GIVEN = "(THIS|MY|the ~? (TEXT|PART|FAULT|WORK|NOTES|draft|UNIT)|what (i|you))"
_COUNT = "(A|0|one|two|three|four|five|six|ten|several)"
_DERIVED = "(VERSION|SUMMARY|FAULT|feedback|comments|rewrite|paraphrase|phrasing|wording|(BETTER|correct) (one|TEXT))"
_PARTICLE = "(up|over|at|out|down|through)"
_MANNER = "(SOUND|BETTER|STYLE|LANGUAGE|more|less|again|differently)"
_PATTERNS = {
    "refers": "(this|these|above|below|following|attached|here|heres) | (EDIT|CUT|JUDGE|MAKE|GROW|TURN) (it|that)",
    "own": "(i|ive|we|weve) (have|just|already|had)? (wrote|written|drafted|typed) | MY ~? (WORK|TEXT|PART|draft)",
    "edit": f"(EDIT|CUT|JUDGE) {_PARTICLE}? ({_GIVEN}|please|pls|$) | ^ (EDIT|CUT|JUDGE) (to|into|in|for)",
    "edit other": f"^ ~{{0,2}} (EDIT|CUT|JUDGE) (?!{_PARTICLE}? {_GIVEN}) ~ ~",
    "only edit": "(EDITing|EDIT|JUDGEing) (not|only) | (needs|just|only) (EDITing|EDIT|JUDGE)",
    "restyle": f"(MAKE|WRITE|WANT|say|word) {_GIVEN} ~{{0,4}} {_MANNER}",
    "derive": f"(A|the|BETTER|STYLE|LANGUAGE) ~{{0,3}} {_DERIVED} | (key|main) (points|idea|ideas) | other words",
    "of text": "(TEXT|VERSION|take|form|rewrite) (of|on|for) (THIS|MY|$)",
    "fault": "FAULT | POOR | too (long|much|many|STYLE|_)",
    "better": "BETTER | (more|less) (STYLE|POOR) | SOUND (more|less|like|FINE|STYLE)",
    "verdict": "(is|does|are|do|did) (this|it|that|these|MY) (?!~ to) | you think $ | any (JUDGE|good) | FINE $",
    "wording": "(way|ways|how ~ ~) to? (say|put|word|phrase) | (word|synonym) (for|than) | (to|into|in) LANGUAGE",
    "new work": f"""
        (WRITE|WRITEing|MAKE|WANT|with|together|^) (me|us|up|out)? {_COUNT} (?!~{{0,3}} {_DERIVED}) ~{{0,4}} (WORK|PART)
    """,
    "work": "^ (?!~{0,3} (THIS|MY|EDIT|CUT|JUDGE)) ~{0,2} WORK",
    "write": f"(^|you|please|pls|to|and|then|now|just|me) WRITE (?!(out|up)? (THIS|MY|the same)|~{{0,5}} {_DERIVED}) ~",
    "into work": f"(into|as) {_COUNT}? (?!~{{0,3}} {_DERIVED}) ~{{0,4}} (WORK|prose) | WORK (out of|from) THIS",
    "grow": """
        GROW (?!A|the (abbreviations|acronyms)) | keep (it|this)? (going|writing) | go (on|deeper) | pick up
        | take (over|it from) | (happens|comes) (next|after) | as long | too short | double (it|the)
        | (WRITE|do) the (rest|remaining|next|other|others|second half)
    """,
    "add": f"""
        (ADD|ADDing) ~{{0,4}} (PART|UNIT|WORK|more|detail|details|examples|arguments|content) (?!breaks)
        | ({_COUNT} more|another|new|few) (?!word|way) ~? (PART|UNIT|WORK|one)
        | more (detail|ideas|content) | ^ {_COUNT} more
    """,
    "reply": "(^|to|you|i|me|please|and|A ~{0,2}) REPLY | (write|say) back",
    "source": "(from|using|use|based on|inspired by|out of|covering) (this|these|the following|~? NOTES)",
    "explain": "(^|you|please|pls|and) EXPLAIN (?!me? (THIS|MY|ASK|if|whether|the FAULT))",
    "question": f"^ (ASK|is|are|does|do|was|should) (?!~{{0,6}} ({_GIVEN}|TEXT|say))",
    "topic": "(WORK|PART|UNIT|WRITE|EXPLAIN|one|something|me|together|know|more) (about|on|regarding) (?!THIS|MY)",
    "persona": "^ (you are|youre|your (job|task)) | the (user|users)",
}


def cues_in(words: Sequence[str], kinds: Sequence[str]) -> list[str]:
    line = "".join(f"{word}/{kind} " for word, kind in zip(words, kinds, strict=True))
    return [name for name, pattern in _compiled().items() if pattern.search(line)]


@cache
def _compiled() -> dict[str, re.Pattern[str]]:
    def expand(match: re.Match[str]) -> str:
        term = match[0]
        if term == "~":
            return r"(?:\S+\ )"
        return rf"(?:[^\s/]+/{term}\ )" if term[0].isupper() or term == "_" else rf"(?:{term}/\S+\ )"

    terms = re.compile(r"~|(?<![{,\w])\w+")
    return {name: re.compile(rf"(?<!\S)(?:{terms.sub(expand, text)})", re.VERBOSE) for name, text in _PATTERNS.items()}
