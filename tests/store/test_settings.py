import pytest

from provenance.errors import ProvenanceError
from provenance.settings import load_settings


def test_each_layer_changes_only_what_it_names(home, tmp_path):
    home.mkdir()
    (home / "config.toml").write_bytes(b"\xef\xbb\xbf[generation]\r\ntop_k = 20\r\nbatch_size = 4\r\ntemperature = 1")
    (tmp_path / "more.toml").write_text("generation.top_k = 30\ngeneration.batch_size = 5")
    got = load_settings(home, tmp_path / "more.toml").override(generation={"batch_size": 6, "model": None}).generation
    assert (got.temperature, got.top_k, got.batch_size, got.device) == (1, 30, 6, "auto")


def test_a_list_of_roles_replaces_the_shipped_one(home, tmp_path):
    roles = "".join(f'[[roles]]\nname = "{name}"\ndefinition = "x"\n' for name in ("edit", "translate", "draft"))
    (tmp_path / "roles.toml").write_text(roles)
    assert load_settings(home, tmp_path / "roles.toml").role_names == ("edit", "translate", "draft")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[audit]\nalpa = 0.01", "did you mean audit.alpha"),
        ("[audit]\nalpha = 0.5", "audit.alpha"),
        ("[audit\n", "line 1"),
        ('[[roles]]\nname = "only"\ndefinition = "x"', "at least 2"),
        ('roles = [{name = "a", definition = "x"}, {name = "mixed", definition = "x"}]', "must differ"),
        ('audit.allowed_roles = ["asistive"]', "asistive"),
    ],
)
def test_a_mistake_is_named(home, tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(ProvenanceError, match=message):
        load_settings(home, tmp_path / "bad.toml")
