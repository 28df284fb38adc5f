"""Backup and restore with a database of the user's own. tests/stored covers the embedded one."""

import io
import json
import subprocess
import sys
import tarfile

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from tests.support.server import Server
from whyledger.errors import Conflict, Invalid, NotFound, Unavailable
from whyledger.local import backups
from whyledger.local.tokens import Tokens
from whyledger.settings import Settings


@pytest.fixture(scope="module")
def saved(tmp_path_factory, new_database_url):
    """The settings of an installation, and its backup."""
    folder, url = tmp_path_factory.mktemp("saved"), new_database_url()
    with psycopg.connect(url) as connection:
        connection.execute("CREATE TABLE kept AS SELECT 'Café' AS words")
    settings = Settings(home=folder / "home", database_url=url)
    Tokens(settings.home)
    backups.back_up(settings, folder / "new folder" / "backup.tar.gz")
    return settings, folder / "new folder" / "backup.tar.gz"


def repacked(file, change):
    with tarfile.open(file) as archive:
        members = {each.name: archive.extractfile(each).read() for each in archive}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, content in (members | change(members)).items():
            if content is not None:
                member = tarfile.TarInfo(name)
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def flipped(file, at):
    content = bytearray(file.read_bytes())
    content[at] ^= 0xFF
    return content


def from_a_newer_release(members):
    manifest = json.loads(members[backups.MANIFEST]) | {"migration": "9999_future"}
    return {backups.MANIFEST: json.dumps(manifest).encode()}


def test_it_is_restored_whole_once_and_only_into_what_is_empty(saved, tmp_path, new_database_url):
    original, file = saved
    assert (file.stat().st_mode & 0o777, file.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    with pytest.raises(Conflict, match="has tables already"):
        backups.restore(original.model_copy(update={"home": tmp_path}), file)
    url = new_database_url("template0")
    settings = Settings(home=tmp_path, database_url=url)
    backups.restore(settings, file)
    with psycopg.connect(url) as connection:
        assert connection.execute("SELECT words FROM kept").fetchall() == [("Café",)]
    assert {path.name: path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {
        "token.key": 0o600
    }
    assert Tokens(tmp_path).issue("pm") == Tokens(original.home).issue("pm")
    with pytest.raises(Conflict, match="is not empty"):
        backups.restore(settings, file)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: b"", "not a backup"),
        (lambda file: b"# A PRD\n" * 200, "not a backup"),
        (lambda file: repacked(file, lambda _: {backups.MANIFEST: None}), "not a backup"),
        (lambda file: file.read_bytes()[:5000], "damaged"),
        (lambda file: file.read_bytes()[:-4], "damaged"),
        (lambda file: flipped(file, 5000), "damaged"),
        (lambda file: flipped(file, -6), "damaged"),
        (lambda file: repacked(file, lambda _: {"token.key": None}), "damaged"),
        (lambda file: repacked(file, from_a_newer_release), "newer WhyLedger"),
    ],
)
def test_a_damaged_or_foreign_file_is_refused_and_leaves_nothing(saved, tmp_path, spoil, cause):
    (file := tmp_path / "file").write_bytes(spoil(saved[1]))
    with pytest.raises(Invalid, match=cause):
        backups.restore(Settings(home=tmp_path / "home"), file)
    assert list((tmp_path / "home").iterdir()) == []


def test_no_name_in_an_archive_becomes_a_path_and_a_bad_dump_changes_nothing(
    saved, tmp_path, new_database_url
):
    changes = {"../../outside": b"x", backups.DUMP: b"not a dump"}
    (file := tmp_path / "file").write_bytes(repacked(saved[1], lambda _: changes))
    settings = Settings(home=tmp_path / "home", database_url=new_database_url("template0"))
    with pytest.raises(Unavailable, match="nothing was changed"):
        backups.restore(settings, file)
    assert sorted(tmp_path.rglob("*")) == [file, settings.home]


def test_a_backup_overwrites_nothing_and_needs_something_to_save(saved, tmp_path, new_database_url):
    with pytest.raises(Conflict, match="exists already"):
        backups.back_up(*saved)
    for url in (None, new_database_url("template0")):
        with pytest.raises(NotFound, match="nothing to back up"):
            backups.back_up(Settings(home=tmp_path / "typo", database_url=url), tmp_path / "file")
    assert list(tmp_path.iterdir()) == []


def test_the_databases_password_is_on_no_command_line(database_url, tmp_path, monkeypatch):
    commands, run = [], subprocess.run
    monkeypatch.setattr(
        subprocess, "run", lambda line, **more: commands.append(line) or run(line, **more)
    )
    url = make_conninfo(database_url, password="hunter2")
    backups.back_up(Settings(home=tmp_path, database_url=url), tmp_path / "file")
    assert "pg_dump" in str(commands)
    assert "hunter2" not in str(commands)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it is the developer's own folder")
def test_both_commands_use_the_default_folder(saved, tmp_path, new_database_url):
    url = new_database_url("template0")
    unset = {"WHYLEDGER_HOME": "", "XDG_DATA_HOME": str(tmp_path), "WHYLEDGER_DATABASE_URL": url}
    server = Server(tmp_path, **unset)
    assert f"to {tmp_path / 'whyledger'}." in server.run("restore", saved[1]).stdout
    assert server.run("backup", tmp_path / "again").returncode == 0
    with tarfile.open(tmp_path / "again") as archive:
        assert archive.extractfile("token.key").read() == (saved[0].home / "token.key").read_bytes()
