"""What is known about a trained classifier."""

from dataclasses import asdict, dataclass, replace
from datetime import datetime
from typing import Any

# In a classifier's folder; the second only while it is being trained.
WEIGHTS = "model.safetensors"
CHECKPOINT = "checkpoint.safetensors"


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

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"created_at": self.created_at.isoformat()}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "ClassifierRecord":
        return replace(cls(**fields), created_at=datetime.fromisoformat(fields["created_at"]))
