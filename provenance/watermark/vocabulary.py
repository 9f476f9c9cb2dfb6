"""What marking needs to know of a model's tokens."""

from collections.abc import Sequence

import numpy as np

from provenance.text.words import split_words


class Vocabulary:
    """Built from the text that each token adds to a reply, by token id, leading space included."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.size = len(texts)
        words = split_words("\n".join(texts))
        token_starts = np.cumsum([0, *(len(text) + 1 for text in texts)])
        tokens, first_words = np.unique(np.searchsorted(token_starts, words.starts, "right") - 1, return_index=True)
        # One spare entry at the end stands for ids past the tokenizer's, which a model's wider logits may hold.
        self.stems = np.zeros(self.size + 1, np.uint64)  # of the token's first word; 0 if it has no letter
        self.stems[tokens] = words.stems[first_words]
        self.joins = np.zeros(self.size + 1, bool)  # starts with a letter, so it would continue an unfinished word
        self.joins[tokens] = words.starts[first_words] == token_starts[tokens]
