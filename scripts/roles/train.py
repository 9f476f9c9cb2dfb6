"""Trains provenance/roles/weights.npz, or cross-validates it over whole families of instructions.

Run from the root: python -m scripts.roles.train --corpus DIR [--validate]
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.common import parser
from provenance.roles.classifier import CREATIVE_FROM, WEIGHTS, Classifier, Intent, Linear, in_english
from provenance.roles.clauses import normalise, split_clauses
from provenance.roles.features import Features, clause_features, message_features, terms_of
from scripts.roles.examples import HERE, Composer, Example, Instruction, instructions, passages

FOLDS = 5
ACCUSATION_COST = 3  # an edit taken for creative, counted in missed creative requests
ENGLISH_WORDS = 14000
CLAUSE_C, INTENT_C = 0.35, 0.15  # inverse strengths of the L2 penalties


class Table:
    """Rows of features as a matrix, without the features that too few rows have."""

    def __init__(self, features: Sequence[Features], fewest: int, scale: Callable[[str], float] = lambda _: 1) -> None:
        vectorizer = DictVectorizer()
        matrix = csr_matrix(vectorizer.fit_transform(features))
        kept = np.flatnonzero(matrix.getnnz(axis=0) >= fewest)
        self.names = [vectorizer.feature_names_[i] for i in kept]
        self.scales = np.array(list(map(scale, self.names)), float)
        self.matrix = csr_matrix(matrix[:, kept].multiply(self.scales))

    def fit(self, labels: NDArray, c: float, rows: NDArray | slice = slice(None)) -> LogisticRegression:
        return LogisticRegression(C=c, max_iter=300, tol=3e-4).fit(self.matrix[rows], labels[rows])

    def held_out(self, labels: NDArray, c: float, folds: NDArray) -> NDArray:
        """Each row's probabilities from a model that saw nothing of its fold."""
        probabilities = np.zeros((len(labels), labels.max() + 1))
        for fold in range(FOLDS):
            out = folds == fold
            probabilities[out] = self.fit(labels, c, ~out).predict_proba(self.matrix[out])
        return probabilities

    def linear(self, labels: NDArray, c: float) -> Linear:
        model = self.fit(labels, c)
        weights = np.vstack([(model.coef_ * self.scales).T, model.intercept_])
        return Linear(self.names, np.pad(weights, ((0, 0), (1, 0))) if weights.shape[1] == 1 else weights)


def generality(name: str) -> float:
    """A feature scaled up is penalised less, so the model leans on those that carry over to new wordings."""
    if name.startswith(("supplied ", "text ", "instruction ", "cue ")):
        return 1.5
    if re.match("(True |False |first )?(has|lead|cues?) ", name):
        return 0.5
    return 0.7 if name.islower() else 0.3


def english_words(domains: list[list[str]], written: list[Instruction]) -> frozenset[str]:
    def words(text: str) -> set[str]:
        return set(re.findall("[a-z]+", normalise(text).lower().replace("'", "")))

    counts = Counter(word for texts in domains for text in texts[:300] for word in words(text[:1500]))
    common = sorted(counts, key=lambda word: (-counts[word], word))[:ENGLISH_WORDS]
    own = [words(line.wording) for line in written if "other languages" not in line.family]
    own += [words(path.read_text(encoding="utf-8")) for path in (HERE / "wording").glob("*.txt")]
    # The corpus's short rare words are mostly names and foreign ones: "de", "la", "el".
    return frozenset(word for rank, word in enumerate(common) if len(word) > 3 or rank < 1000).union(*own)


def copies(instruction: Instruction) -> int:
    """Lines that take a text vary more from one draw to the next."""
    if instruction.intent == Intent.PASTE or "{gist}" in instruction.wording:
        return 24 if instruction.attach or instruction.intent != Intent.PASTE else 90
    if re.search("{(genre|good|bad|write|edit|large|order)}", instruction.wording):
        return 48
    if "{topic}" in instruction.wording and len(instruction.wording) < 25:
        return 24
    return 12 if instruction.attach or re.search("{(text|mail|line|notes)}", instruction.wording) else 10


def validate(examples: list[Example], probabilities: NDArray, show: bool) -> None:
    creative = probabilities[:, Intent.COMPOSE] + probabilities[:, Intent.EXTEND]
    intents = np.array([example.instruction.intent for example in examples])
    editing, writing = intents == Intent.EDIT, np.isin(intents, (Intent.COMPOSE, Intent.EXTEND))
    print("threshold  accuracy  editing taken for creative  writing missed  no order taken for creative    cost")
    for threshold in 0.4, 0.5, 0.6, 0.7, 0.8:
        called = creative >= threshold
        shares = (called == writing)[editing | writing], called[editing], ~called[writing], called[~editing & ~writing]
        rates = [share.mean() for share in shares]
        cost = ACCUSATION_COST * rates[1] + rates[2]
        print("{:9}  {:8.1%}  {:26.1%}  {:14.1%}  {:27.1%}  {:6.3f}".format(threshold, *rates, cost))
    if show:
        wrong = {examples[i].instruction: i for i in np.flatnonzero((creative >= CREATIVE_FROM) != writing)}
        for instruction, i in wrong.items():
            print(f"{creative[i]:.2f} {instruction.family}: {examples[i].text[:150]!r}")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--validate", action="store_true", help="cross-validate, and write nothing")
    arguments.add_argument("--errors", action="store_true", help="list the instructions that validation got wrong")
    options = arguments.parse_args()
    domains, written = passages(options.corpus), instructions()
    composer, english = Composer(domains, seed=0), english_words(domains, written)
    examples = [composer.example(line) for line in written for _ in range(copies(line))]
    examples = [example for example in examples if split_clauses(example.text)]
    families = list(dict.fromkeys(line.family for line in written))
    print(f"{len(written):,} instructions in {len(families)} families, {len(examples):,} messages")
    # Validation leaves out whole families. Bare texts have no wording to leave out, so they go to every fold.
    groups = {line: families.index(line.family) if options.validate else i for i, line in enumerate(written)}
    folds = np.array(
        [i if "paste/bare" in e.instruction.family else groups[e.instruction] for i, e in enumerate(examples)]
    )
    folds %= FOLDS
    messages = [[terms_of(clause, english) for clause in split_clauses(example.text)] for example in examples]

    clauses = Table([features for message in messages for features in clause_features(message)], fewest=10)
    spans = [(e, terms.clause) for e, message in zip(examples, messages, strict=True) for terms in message]
    labels = np.array([2 * sum(e.addressed[c.start : c.end]) > c.end - c.start for e, c in spans], int)
    sizes = [len(message) for message in messages]
    # The second model learns from the first one's mistakes on wordings that it has not seen.
    held_out = clauses.held_out(labels, CLAUSE_C, np.repeat(folds, sizes))[:, 1]
    addressed = [part.tolist() for part in np.split(held_out, np.cumsum(sizes)[:-1])]

    # What is not in English never reaches the second model.
    read = np.array(list(map(in_english, messages, addressed)))
    features = [message_features(messages[i], addressed[i], examples[i].place) for i in np.flatnonzero(read)]
    table = Table(features, fewest=8, scale=generality)
    intents = np.array([example.instruction.intent for example in examples])[read]
    if options.validate:
        print(f"clauses told apart: {((held_out > 0.5) == labels).mean():.1%}")
        probabilities = np.zeros((len(examples), len(Intent)))
        probabilities[read] = table.held_out(intents, INTENT_C, folds[read])
        validate(examples, probabilities, options.errors)
    else:
        Classifier(english, clauses.linear(labels, CLAUSE_C), table.linear(intents, INTENT_C)).save(WEIGHTS)
        print(f"Wrote {WEIGHTS.name}, {WEIGHTS.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
