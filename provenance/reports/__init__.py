"""Reports: one model, rendered as HTML, PDF, CSV or JSON, and signed."""
