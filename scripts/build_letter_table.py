"""Builds provenance/text/letters.json, the pinned table of how each character is read.

Marked text depends on this table, so a released one never changes. The script records how it was made; it needs
Unicode 14.0, the version in Python 3.11.
"""

import json
import sys
import unicodedata
from itertools import groupby
from pathlib import Path

import regex

# Letters of other scripts that pass for Latin ones in either case. Folding comes after case folding, so that changed
# case never changes a word; a letter whose two cases resemble different Latin letters follows its capital.
LOOK_ALIKES = dict(
    zip(
        "аверсухкмнотіјѕԁԛԝһӏү" "αβεζηικμνορτυχϳ" "ıȷɑɡօս",
        "abepcyxkmhotijsdqwhiy" "abezhikmnoptyxj" "ijagou",
        strict=True,
    )
)  # fmt: skip
UNSPACED = regex.compile(
    r"[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}\p{Yi}\p{Tangut}]"
)
IGNORABLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
APOSTROPHES = "ʹʻʼʽʾʿ"  # letters to Unicode, but typed in place of '


def fold(character: str) -> str:
    """The letters that a character stands for, with a space for each break and "*" for an unspaced script."""
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    kept = (c for c in decomposed if not (unicodedata.category(c)[0] == "M" or IGNORABLE.match(c)))
    folded = "".join(
        " " if not c.isalpha() or c in APOSTROPHES else "*" if UNSPACED.match(c) else LOOK_ALIKES.get(c, c)
        for c in kept
    )
    return "*" if "*" in folded else " " if folded.isspace() else folded


def ranges(points: list[int]) -> list[list[int]]:
    runs = ([point for _, point in run] for _, run in groupby(enumerate(points), lambda pair: pair[1] - pair[0]))
    return [[run[0], run[-1] + 1] for run in runs]


def main() -> None:
    if unicodedata.unidata_version != "14.0.0":
        sys.exit("The table is pinned to Unicode 14.0; run this with Python 3.11.")
    folded = {point: fold(chr(point)) for point in range(sys.maxunicode + 1)}
    table = {
        "unicode": unicodedata.unidata_version,
        "letters": ranges([p for p, f in folded.items() if f == chr(p) and f not in " *"]),
        "dropped": ranges([p for p, f in folded.items() if not f]),
        "unspaced": ranges([p for p, f in folded.items() if f == "*"]),
        # Hangul syllables decompose by arithmetic, which the reader does.
        "mapped": {
            chr(p): f for p, f in folded.items() if f not in ("", " ", "*", chr(p)) and not 0xAC00 <= p <= 0xD7A3
        },
        "look_alikes": "".join(letter + letter.upper() * (not letter.upper().isascii()) for letter in LOOK_ALIKES),
        "invisible": ranges([p for p in folded if IGNORABLE.match(chr(p))]),
    }
    path = Path(__file__).parents[1] / "provenance/text/letters.json"
    path.write_text(json.dumps(table, ensure_ascii=False, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
