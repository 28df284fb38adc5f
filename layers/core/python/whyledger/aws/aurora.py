"""Aurora: signing in with IAM, and preparing the database for the application's role."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import cycle
from pathlib import Path

from psycopg import sql
from psycopg.conninfo import make_conninfo
from tenacity import retry, retry_if_exception_type, stop_after_delay

from whyledger.aws.clients import client
from whyledger.aws.settings import Aurora
from whyledger.db.database import Database
from whyledger.db.migrate import applied_count, migrate
from whyledger.errors import Unavailable

ROLE_PREFIX = "whyledger_app"
WAKING_SECONDS = 180
AUTHORITIES = Path(__file__).with_name("rds-authorities.pem")
"""No system trusts RDS's own authorities, so each bundle is built with them."""

_GRANTS = """
    ALTER ROLE {role} LOGIN;
    GRANT rds_iam TO {role};
    GRANT USAGE ON SCHEMA public TO {role};
    GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO {role};
    GRANT USAGE ON ALL SEQUENCES IN SCHEMA public TO {role};
    REVOKE ALL ON schema_migrations FROM {role};
    ALTER DEFAULT PRIVILEGES IN SCHEMA public
        GRANT SELECT, INSERT, UPDATE, DELETE ON TABLES TO {role};
    ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT USAGE ON SEQUENCES TO {role}"""
_END_CONNECTIONS = """
    SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = ANY(%s)"""


def as_application(aurora: Aurora) -> Database:
    return Database(
        _url(aurora, aurora.user),
        size=aurora.connections,
        wait_seconds=aurora.wait_seconds,
        password=partial(_token, aurora, aurora.user),
    )


def prepare(aurora: Aurora, secret_arn: str) -> list[str]:
    """As the owner, apply the migrations, and let the application's role use rows and no more."""
    with closing(_as_owner(aurora, secret_arn)) as db:
        _wake(db)
        with _earlier_releases_shut_out(db, aurora.user):
            applied = migrate(db)
        role = sql.Identifier(aurora.user)
        with db.transaction() as tx:
            if not tx.value("SELECT true FROM pg_roles WHERE rolname = %s", (aurora.user,)):
                tx.connection.execute(sql.SQL("CREATE ROLE {}").format(role))
            tx.connection.execute(sql.SQL(_GRANTS).format(role=role))
        return applied


def _as_owner(aurora: Aurora, secret_arn: str) -> Database:
    """Tries the password and a token in turn.

    Creating the application's role makes the owner a member of it, and so of `rds_iam`, whose
    members RDS may admit only by token.
    """
    secret = client("secretsmanager").get_secret_value(SecretId=secret_arn)
    owner = json.loads(secret["SecretString"])
    ways = cycle([partial(owner.get, "password"), partial(_token, aurora, owner["username"])])
    return Database(
        _url(aurora, owner["username"]),
        size=aurora.connections,
        wait_seconds=aurora.wait_seconds,
        password=lambda: next(ways)(),
    )


@contextmanager
def _earlier_releases_shut_out(db: Database, own_role: str) -> Iterator[None]:
    """Each schema has its own role, so that no code ever meets a schema that it does not know.

    Until they are replaced, the old functions and runtimes see an outage, which loses no work.
    They are let in again if the migration fails having changed nothing.
    """
    with db.autocommit() as tx:
        roles = tx.values(
            "SELECT rolname FROM pg_roles WHERE rolcanlogin AND rolname ~ %s AND rolname <> %s",
            (f"^{ROLE_PREFIX}(_[0-9]+)?$", own_role),
        )
    if not roles:
        yield
        return
    before = applied_count(db)
    try:
        _alter(db, roles, sql.SQL("NOLOGIN"))
        with db.autocommit() as tx:
            tx.run(_END_CONNECTIONS, (roles,))
        yield
    except Exception:
        if applied_count(db) == before:
            _alter(db, roles, sql.SQL("LOGIN"))
        raise


def _alter(db: Database, roles: list[str], option: sql.SQL) -> None:
    with db.transaction() as tx:
        for role in roles:
            tx.connection.execute(sql.SQL("ALTER ROLE {} {}").format(sql.Identifier(role), option))


@retry(
    retry=retry_if_exception_type(Unavailable), stop=stop_after_delay(WAKING_SECONDS), reraise=True
)
def _wake(db: Database) -> None:
    with db.autocommit():  # each try waits for the pool, so there is no pause between them
        pass


def _token(aurora: Aurora, user: str) -> str:
    return str(client("rds").generate_db_auth_token(aurora.host, aurora.port, user))


def _url(aurora: Aurora, user: str) -> str:
    return make_conninfo(
        host=aurora.host,
        port=aurora.port,
        dbname=aurora.name,
        user=user,
        sslmode="verify-full",
        sslrootcert=str(AUTHORITIES),
        connect_timeout=45,  # a paused cluster holds the connection while it wakes
    )
