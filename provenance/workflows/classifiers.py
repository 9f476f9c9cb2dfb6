"""Finding and loading style classifiers: the bundled one, and those in the registry."""

import hashlib
import json
from datetime import datetime
from pathlib import Path

from provenance import classifiers
from provenance.classifiers.calibration import Calibration
from provenance.classifiers.classifier import Classifier
from provenance.classifiers.ngram.model import NgramModel
from provenance.classifiers.records import WEIGHTS, ClassifierRecord
from provenance.workflows.workspace import Workspace

DEFAULT = "default"
BUNDLED = Path(classifiers.__file__).with_name(DEFAULT)


def list_classifiers(workspace: Workspace) -> list[ClassifierRecord]:
    """The bundled classifier, then the trained ones from the oldest."""
    from provenance.store.classifiers import all_classifiers

    with workspace.database.read() as session:
        return [_bundled_record(), *all_classifiers(session)]


def load_classifier(workspace: Workspace, name: str = DEFAULT) -> Classifier:
    from provenance.errors import ProvenanceError

    if name != DEFAULT:
        raise ProvenanceError(f"There is no classifier named {name}; choose one of: {DEFAULT}.")
    data = (BUNDLED / WEIGHTS).read_bytes()
    calibration = Calibration(**_bundled_record().calibration)
    return Classifier(name, hashlib.sha256(data).hexdigest(), NgramModel.from_bytes(data), calibration)


def _bundled_record() -> ClassifierRecord:
    fields = json.loads((BUNDLED / "record.json").read_bytes())
    return ClassifierRecord(**fields | {"created_at": datetime.fromisoformat(fields["created_at"])})
