"""Classifiers on a Hugging Face encoder."""
