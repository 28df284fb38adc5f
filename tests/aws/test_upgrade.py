"""Deployments one after another, on a cluster of their own behind Aurora's sign-in."""

import json
import shutil
from contextlib import closing
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
from psycopg.errors import DivisionByZero
from werkzeug import Response
from werkzeug.serving import make_ssl_devcert

from tests.support.aws import aurora as stand_in
from tests.support.aws.agentcore import serving
from whyledger.aws import aurora, clients
from whyledger.aws.settings import Aurora
from whyledger.db.migrate import MIGRATIONS, migrate
from whyledger.errors import Unavailable
from whyledger.local.postgres import Postgres


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    secret = json.dumps({"username": stand_in.OWNER, "password": stand_in.PASSWORD})
    keys, tokens = make_ssl_devcert(str(tmp_path / "aurora"), cn="127.0.0.1"), []
    postgres = Postgres(tmp_path / "postgres", "fsync=off")
    scripts = shutil.copytree(MIGRATIONS, tmp_path / "migrations")
    monkeypatch.setattr(aurora, "AUTHORITIES", Path(keys[0]))
    monkeypatch.setattr(aurora, "migrate", partial(migrate, folder=scripts))
    with (
        postgres.running(),
        stand_in.sign_in(postgres, lambda _, user: tokens.append(user), *keys) as port,
        serving(lambda _: Response(json.dumps({"SecretString": secret}))) as secrets_manager,
    ):
        stand_in.create_database(postgres, "whyledger")
        monkeypatch.setenv("AWS_ENDPOINT_URL", secrets_manager)
        clients._client.cache_clear()
        at = partial(Aurora, host="127.0.0.1", port=port, name="whyledger", connections=1)
        yield SimpleNamespace(at=at, scripts=scripts, tokens=tokens)
    clients._client.cache_clear()


def count(db, column):
    with db.autocommit() as tx:
        return tx.value(f"SELECT count({column}) FROM outbox")


def test_a_migration_shuts_the_release_before_out_unless_it_fails(cluster):
    before = cluster.at(user="whyledger_app", wait_seconds=4)
    after = cluster.at(user="whyledger_app_9999", wait_seconds=4)
    script = cluster.scripts / "9999_rename.sql"
    aurora.prepare(before, "secret")
    assert stand_in.OWNER not in cluster.tokens

    with closing(aurora.as_application(before)) as old:
        script.write_text("SELECT 1 / 0")
        with pytest.raises(DivisionByZero):
            aurora.prepare(after, "secret")
        assert stand_in.OWNER in cluster.tokens  # its password stopped working
        assert count(old, "last_error") == 0

        script.write_text("ALTER TABLE outbox RENAME last_error TO failure")
        assert aurora.prepare(after, "secret") == ["9999_rename"]
        with pytest.raises(Unavailable):
            count(old, "last_error")

    with closing(aurora.as_application(after)) as new:
        assert count(new, "failure") == 0
        assert aurora.prepare(after, "secret") == []
        assert count(new, "failure") == 0
