import shutil
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlmodel import SQLModel, select

from provenance.store import schema
from provenance.store.database import Database
from provenance.store.tables.documents import AuditRow, DocumentRow

REBUILD = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "9000", "{last}"

def upgrade():
    with op.batch_alter_table("audit", recreate="always") as table:
        table.add_column(sa.Column("extra", sa.Integer()))
    {then}
"""


def test_the_migrations_build_exactly_the_tables(workspace):
    with workspace.database.read() as session:
        assert compare_metadata(MigrationContext.configure(session.connection()), SQLModel.metadata) == []


def test_only_the_owner_can_read_the_data(home, workspace):
    home.mkdir(mode=0o755)
    assert stat.S_IMODE(workspace.database.path.stat().st_mode) == 0o600
    assert stat.S_IMODE(home.stat().st_mode) == 0o700


def test_a_database_from_a_newer_version_is_refused_untouched(cli, workspace):
    path = workspace.database.path
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    before = path.read_bytes()
    result = cli("keys", "new")
    assert (result.returncode, "newer version" in result.stderr, path.read_bytes()) == (1, True, before)


def test_a_file_that_is_no_database_is_named(cli, home):
    home.mkdir()
    (home / "provenance.db").write_text("my notes " * 100)
    assert "not a provenance database" in cli("keys", "list").stderr


def test_writers_that_start_together_all_succeed(tmp_path):
    def write(number):
        with Database(tmp_path / "shared.db").write() as session:
            session.add(AuditRow(name=str(number)))

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write, range(12)))
    with Database(tmp_path / "shared.db").read() as session:
        assert len(session.exec(select(AuditRow)).all()) == 12


@pytest.mark.parametrize("fails", [False, True])
def test_a_later_migration_keeps_child_rows_and_is_all_or_nothing(workspace, tmp_path, monkeypatch, fails):
    with workspace.database.write() as session:
        session.add(AuditRow(id=1, name="a"))
        session.flush()
        session.add(DocumentRow(audit_id=1, name="essay", sha256="0"))
    workspace.database.close()
    folder = shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations")
    last = max(path.name[:4] for path in (folder / "versions").glob("[0-9]*.py"))
    (folder / "versions/9000_rebuild.py").write_text(REBUILD.format(last=last, then="1 / 0" if fails else ""))
    monkeypatch.setattr(schema, "MIGRATIONS", folder)
    if fails:
        with pytest.raises(ZeroDivisionError):
            Database(workspace.database.path)
    else:
        Database(workspace.database.path)
    with closing(sqlite3.connect(workspace.database.path)) as connection:
        assert connection.execute("SELECT name FROM document").fetchall() == [("essay",)]
        assert ("extra" in [row[1] for row in connection.execute("PRAGMA table_info(audit)")]) is not fails
