"""How a classifier is trained."""

from dataclasses import dataclass
from enum import StrEnum


class Architecture(StrEnum):
    NGRAM = "ngram"
    BERT_T = "bert-t"
    DBA = "dba"
    ENCODER = "encoder"


@dataclass(frozen=True)
class Recipe:
    architecture: Architecture = Architecture.NGRAM
    seed: int = 0
    max_rows: int | None = None
    # The rest is for the neural architectures.
    encoder: str | None = None
    validation: float = 0.1  # the share of groups kept out of training
    epochs: int = 3
    batch_size: int = 16  # for each process
    accumulation: int = 1  # batches for each step
    learning_rate: float = 2e-5
    head_learning_rate: float = 5e-4  # of the layers that are not pretrained
    weight_decay: float = 0.01
    dropout: float = 0.1
    window: int = 512  # tokens
    freeze_layers: int = 0  # with the embeddings below them
    class_weights: bool = False
    preprocess: bool = False  # lower-case letters only, without stop words
    augment: bool = False  # swap synonyms into half of the rows, afresh each epoch

    def __post_init__(self) -> None:
        object.__setattr__(self, "architecture", Architecture(self.architecture))  # JSON and options give a string


NGRAM_FIELDS = ("architecture", "seed", "max_rows")

ENCODERS = {
    Architecture.BERT_T: "google-bert/bert-base-uncased",
    Architecture.DBA: "microsoft/deberta-v3-large",
    Architecture.ENCODER: "FacebookAI/roberta-base",
}


PRESETS = {
    "bert-t-paper": Recipe(
        Architecture.BERT_T,
        validation=0.3,
        epochs=300,
        batch_size=8,
        learning_rate=1e-6,
        head_learning_rate=1e-6,
        preprocess=True,
        augment=True,
    ),
    "dba-paper": Recipe(Architecture.DBA, batch_size=8, accumulation=8, learning_rate=2e-5, head_learning_rate=2e-5),
}
