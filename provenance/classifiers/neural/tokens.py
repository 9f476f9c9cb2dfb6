"""Texts to windows of token ids, whatever their spacing and quotation marks."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor

from provenance.classifiers.batches import DASHES, QUOTES, even_cuts, tidy
from provenance.text.common import FUNCTION_WORDS

Window = list[int]

_PLAIN = str.maketrans(
    dict.fromkeys(QUOTES, "'") | dict.fromkeys(DASHES, "-") | dict.fromkeys("*#_", " ") | {"\u200b": "", "\xad": ""}
)
_UNPRINTABLE = re.compile("[\u200c-\u200f\u2060\ufeff\ud800-\udfff]")
_REPEATED = re.compile(r"(['-])\1+")
_PIECE = re.compile(r"[^\s!-/:-@\[-`{-~]+|\S")
_CLOSED_UP = re.compile(r" (?=[-.,;:!?)%'])|(?<=[-($]) |(?<=') (?=(?:s|t|d|m|re|ve|ll)\b)")
_LETTERS = re.compile(r"[^\W\d_]+")


def canonical(text: str) -> str:
    """One spelling for quotation marks and dashes, no Markdown marks, and spaces by rule rather than as typed."""
    text = unicodedata.normalize("NFKC", _UNPRINTABLE.sub("", tidy(text)).translate(_PLAIN))
    return _REPEATED.sub(r"\1", _CLOSED_UP.sub("", " ".join(_PIECE.findall(text))))


def english_stop_words() -> list[str]:
    """NLTK's list where its data is installed, and otherwise ours. A model keeps the list that it was trained with."""
    from nltk.corpus import stopwords

    try:
        return sorted(stopwords.words("english"))
    except LookupError:
        return sorted(FUNCTION_WORDS)


class Windower:
    """With `stop_words`, it keeps only the other words, in lower case."""

    def __init__(self, tokenizer: Any, config: Any, window: int, stop_words: Collection[str] | None) -> None:
        self._tokenizer = tokenizer
        self._stop_words = None if stop_words is None else frozenset(stop_words)
        marked = tokenizer("a", return_special_tokens_mask=True)
        ids, special = marked["input_ids"], marked["special_tokens_mask"]
        self._opening, self._closing = ids[: special.index(0)], ids[len(ids) - special[::-1].index(0) :]
        positions = getattr(config, "max_position_embeddings", window)
        # RoBERTa's family spends two positions on padding, which only its tokenizer may know.
        limit = tokenizer.model_max_length if tokenizer.model_max_length <= positions else positions - 2
        self._room = min(window, limit) - len(self._opening) - len(self._closing)

    def windows(self, texts: Sequence[str]) -> list[list[Window]]:
        """For each text, the fewest equally long windows that hold all of it."""
        if not texts:
            return []
        prepared = [self._prepared(text) for text in texts]
        encoded = self._tokenizer(prepared, add_special_tokens=False, return_attention_mask=False, verbose=False)
        return [
            [
                self._opening + ids[start:end] + self._closing
                for start, end in pairwise(even_cuts(np.array([0, len(ids)]), self._room)[0].tolist())
            ]
            for ids in encoded["input_ids"]
        ]

    def inputs(self, windows: Sequence[Window], device: torch.device) -> dict[str, Tensor]:
        longest, pad = max(map(len, windows)), self._tokenizer.pad_token_id or 0
        ids = torch.tensor([window + [pad] * (longest - len(window)) for window in windows])
        mask = torch.arange(longest) < torch.tensor([len(window) for window in windows])[:, None]
        return {"input_ids": ids.to(device), "attention_mask": mask.long().to(device)}

    def _prepared(self, text: str) -> str:
        text = canonical(text)
        if self._stop_words is None:
            return text
        return " ".join(word for word in _LETTERS.findall(text.lower()) if word not in self._stop_words)
