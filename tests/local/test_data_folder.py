"""Who may read the data folder, and how processes share its database."""

import errno
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.support.pm import eventually
from tests.support.server import Server
from whyledger.errors import Unavailable
from whyledger.local import data_folder
from whyledger.local.database import local_database
from whyledger.local.health import require_healthy
from whyledger.local.postgres import Postgres
from whyledger.local.tokens import Tokens
from whyledger.settings import Settings


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("shared") / "home"


def count(url, table):
    with psycopg.connect(url) as connection:
        return connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


@pytest.mark.parametrize(("before", "after"), [(0o755, 0o700), (0o1777, 0o1777)])
def test_what_an_earlier_release_left_open_is_closed(tmp_path, before, after):
    tmp_path.chmod(before)
    files = [tmp_path / name for name in ("sandbox.json", "postgres.log", "notes.txt")]
    for file in files:
        file.touch()
        file.chmod(0o644)
    Tokens(tmp_path)
    assert tmp_path.stat().st_mode & 0o7777 == after
    assert [file.stat().st_mode & 0o777 for file in files] == [0o600, 0o600, 0o644]


def test_only_a_running_servers_own_folder_gives_its_address(tmp_path):
    data_folder.prepare(original := tmp_path / "original")
    with data_folder.announced(original, "the address"):
        assert data_folder.server_url(original) == "the address"
        with pytest.raises(Unavailable, match="not running"):
            data_folder.server_url(shutil.copytree(original, tmp_path / "copy"))
    with pytest.raises(Unavailable, match="not running"):
        data_folder.server_url(original)


def test_several_imports_at_once_with_no_server_all_succeed(home):
    files = [home.with_name(f"meeting-{n}.txt") for n in range(4)]
    for file in files:
        file.write_text(f"PM: Notes of {file.stem}")
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda file: Server(home).run("import", file), files))
    assert [(each.returncode, each.stderr) for each in results] == [(0, "")] * 4
    postgres = Postgres(home)
    assert postgres.process() is None
    with postgres.running():
        assert count(postgres.url(), "search_items") == 4


def test_a_database_that_fails_on_a_full_disk_names_the_disk(home, monkeypatch):
    def full(**_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("tempfile.TemporaryFile", full)
    with (
        pytest.raises(Unavailable, match="No space left"),
        local_database(Settings(home=home)) as local,
        local.db.autocommit() as tx,
    ):
        tx.run("DO $$ BEGIN RAISE disk_full; END $$")


def test_the_last_user_stops_postgres_whoever_started_it(home):
    first, second = Postgres(home), Postgres(home)
    starter = first.running()
    starter.__enter__()
    with second.running():
        starter.__exit__(None, None, None)
        require_healthy(home, second.url())
    assert first.process() is None


def test_after_a_crash_it_is_unhealthy_until_any_user_restarts_it_at_the_same_address(home):
    server, command = Postgres(home), Postgres(home)
    with server.running():
        Server(home).kill_postgres()
        eventually(lambda: server.process() is None)
        with pytest.raises(Unavailable, match="database is not answering"):
            require_healthy(home, server.url())
        with command.running():
            pass
        require_healthy(home, server.url())


@pytest.mark.parametrize("part", ["", "postgres"])
def test_a_moved_cluster_is_stopped_and_never_made_again(home, part):
    postgres, old, new = Postgres(home), home / part, home.with_name("moved")
    with postgres.running():
        process = postgres.process()
        old.rename(new)
        postgres.restart_if_down()
        assert not postgres.in_place()
    assert not os.path.lexists(old)
    assert not process.is_running()
    new.rename(old)
