import json

import pytest


@pytest.fixture
def audit_texts(cli, tmp_path):
    """Audits {id: text} through the command line, and gives each id's line."""

    def run(texts, *options):
        path = tmp_path / f"rows-{len(list(tmp_path.glob('rows-*')))}.jsonl"
        path.write_text("".join(json.dumps({"id": name, "text": text}) + "\n" for name, text in texts.items()))
        result = cli("audit", path, "--json", *options)
        assert result.returncode == 0, result.stderr
        return {row["id"]: row for row in result.rows}

    return run
