"""The bundled architecture: linear scores for word patterns, pooled by a small network. It runs on numpy."""
