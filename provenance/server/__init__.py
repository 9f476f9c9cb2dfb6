"""An endpoint that speaks OpenAI's chat completions protocol, and marks and logs every reply."""
