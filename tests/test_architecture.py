import ast
import subprocess
import sys
from pathlib import Path

import provenance
from tests.tiny import plain_text

PACKAGE = Path(provenance.__file__).parent
FRONT_ENDS = {"cli", "tui", "server", "api", "__init__", "__main__"}
HEAVY = {"torch", "transformers", "scipy", "sklearn", "nltk", "textual", "fastapi"}


def imports():
    """(importing part, imported module) for every import, lazy ones too."""
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((part, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{path} has a relative import"
                yield from ((part, f"{node.module}.{alias.name}") for alias in node.names)


def level(part):
    return 3 if part in FRONT_ENDS else {"workflows": 2, "store": 1}.get(part, 0)


def loaded_by(*arguments):
    script = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules)); import provenance.cli.app as a; a.main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, *map(str, arguments)], capture_output=True, text=True, check=True
    )
    return {name.partition(".")[0] for name in done.stdout.splitlines()[-1].split()}


def test_imports_point_from_front_ends_to_workflows_to_the_store_and_engines():
    inner = {(part, name.split(".")[1]) for part, name in imports() if name.startswith("provenance.")}
    assert {(part, used) for part, used in inner if level(used) > level(part)} == set()
    assert {part for part, used in inner if used == "store"} == {"store", "workflows"}


def test_pure_engines_never_import_torch_and_only_the_store_opens_sqlite():
    assert not {part for part, name in imports() if name.startswith("torch")} & {
        "text",
        "watermark",
        "matching",
        "store",
    }
    assert {part for part, name in imports() if name.startswith("sqlite3")} == {"store"}


def test_a_default_audit_loads_nothing_heavy(tmp_path, key):
    (tmp_path / "essay.txt").write_text(plain_text(200))
    loaded = loaded_by("audit", tmp_path / "essay.txt")
    assert "numpy" in loaded
    assert not loaded & (HEAVY | {"alembic"})


def test_help_loads_next_to_nothing():
    assert not loaded_by("--help") & (HEAVY | {"numpy", "pydantic", "sqlalchemy"})
