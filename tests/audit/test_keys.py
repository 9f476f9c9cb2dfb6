import json

import pytest

from tests.tiny import marked_text, plain_text


@pytest.fixture(autouse=True)
def passphrase(monkeypatch):
    monkeypatch.setenv("PROVENANCE_PASSPHRASE", "correct horse")


def test_a_retired_key_is_still_tried(cli, audit_texts, key):
    cli("keys", "retire", key.fingerprint[:6])
    cli("keys", "new")
    assert [row["status"] for row in cli("keys", "list", "--json").rows] == ["retired", "in use"]
    assert audit_texts({"a": marked_text(key, "creative", 100)})["a"]["verdict"] == "creative"


def test_an_export_lets_another_machine_audit_both_schemes(cli, audit_texts, key, tiny_model, tmp_path, monkeypatch):
    cli("keys", "new", "--scheme", "fixed", "--model", tiny_model)
    fixed = cli("generate", "Write", "--role", "assistive", "--model", tiny_model, "--max-new-tokens", 80, "--json")
    assert cli("keys", "export", file := tmp_path / "keys").returncode == 0
    assert key.secret not in file.read_bytes() and b"layered" not in file.read_bytes()
    monkeypatch.setenv("PROVENANCE_HOME", str(tmp_path / "auditor"))
    assert "Imported 2 keys" in cli("keys", "import", file).stderr
    assert "Imported 0 keys" in cli("keys", "import", file).stderr
    rows = audit_texts({"layered": marked_text(key, "creative", 100), "fixed": fixed.rows[0]["text"]})
    assert [row["verdict"] for row in rows.values()] == ["creative", "assistive"]


def test_a_wrong_passphrase_changes_nothing(cli, key, tmp_path, monkeypatch):
    cli("keys", "export", tmp_path / "keys")
    assert "already exists" in cli("keys", "export", tmp_path / "keys").stderr
    monkeypatch.setenv("PROVENANCE_HOME", str(tmp_path / "auditor"))
    monkeypatch.setenv("PROVENANCE_PASSPHRASE", "wrong horse")
    result = cli("keys", "import", tmp_path / "keys")
    assert (result.returncode, "passphrase is wrong" in result.stderr) == (1, True)
    assert not (tmp_path / "auditor").exists()


def test_check_counts_what_a_key_flags(cli, key, tmp_path):
    texts = [plain_text(100, seed) for seed in range(20)] + [
        marked_text(key, "creative", 100, seed) for seed in range(3)
    ]
    (tmp_path / "rows.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    (row,) = cli("keys", "check", tmp_path / "rows.jsonl", "--json").rows
    assert (row["documents"], row["flagged"], row["unlucky"]) == (23, 3, True)
