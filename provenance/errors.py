"""The one error type."""


class ProvenanceError(Exception):
    """Something the user can mend. The message is one plain sentence that names the cause and the remedy."""
