"""What is known about a trained classifier."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

WEIGHTS = "model.safetensors"  # in a classifier's folder


@dataclass(frozen=True)
class ClassifierRecord:
    name: str
    architecture: str
    created_at: datetime
    weights_sha256: str
    data_sha256: str
    settings: dict[str, Any]  # the recipe, as JSON
    metrics: dict[str, Any]  # on rows kept out of training; has macro_recall, macro_f1 and accuracy
    calibration: dict[str, Any]
