"""Style classifiers: which co-authorship class a text resembles. Only neural/ needs torch."""
