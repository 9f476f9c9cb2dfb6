"""Which role a request asks the assistant to play. Only `meta_prompt` imports torch."""
