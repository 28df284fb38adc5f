"""Forward-only SQL migrations, each in one transaction under an advisory lock."""

import hashlib
from pathlib import Path

import psycopg

from whyledger.db.database import Database, Tx
from whyledger.errors import Misconfigured

MIGRATIONS = Path(__file__).parent / "migrations"
LAST_APPLIED = "SELECT name FROM schema_migrations ORDER BY name DESC LIMIT 1"

# Held by the transaction, so it cannot outlive a killed process.
_LOCK = "SELECT pg_advisory_xact_lock(hashtext('whyledger migrations'))"


def migrate(db: Database, folder: Path = MIGRATIONS) -> list[str]:
    """Bring the schema up to date, and return the names of the migrations applied."""
    scripts = {path.stem: path.read_text("utf-8") for path in sorted(folder.glob("*.sql"))}
    applied: list[str] = []
    while True:
        with db.transaction() as tx:
            tx.run(_LOCK)
            waiting = _waiting(tx, scripts)
            if not waiting:
                return applied
            _apply(tx, waiting[0], scripts[waiting[0]])
        applied.append(waiting[0])


def applied_count(db: Database) -> int:
    with db.autocommit() as tx:
        return int(tx.value("SELECT count(*) FROM schema_migrations"))


def _waiting(tx: Tx, scripts: dict[str, str]) -> list[str]:
    tx.run(
        """CREATE TABLE IF NOT EXISTS schema_migrations (
               name text PRIMARY KEY,
               sha256 text NOT NULL,
               applied_at timestamptz NOT NULL DEFAULT now())"""
    )
    done = {row["name"]: row["sha256"] for row in tx.rows("SELECT * FROM schema_migrations")}
    for name, digest in done.items():
        if name not in scripts:
            raise Misconfigured(
                f"This database was last opened by a newer WhyLedger ({name}); upgrade to open it."
            )
        if digest != _digest(scripts[name]):
            raise Misconfigured(f"Migration {name} has changed since this database applied it.")
    return [name for name in scripts if name not in done]


def _apply(tx: Tx, name: str, script: str) -> None:
    if not tx.value("SELECT true FROM pg_available_extensions WHERE name = 'vector'"):
        raise Misconfigured(
            "This Postgres has no pgvector: install it there, or unset WHYLEDGER_DATABASE_URL "
            "to use the embedded database."
        )
    try:
        tx.run(script)
    except psycopg.errors.InsufficientPrivilege as error:
        raise Misconfigured(
            f"The database user may not apply migration {name} ({error.diag.message_primary}); "
            "have an administrator grant that, or run it once as one."
        ) from error
    tx.run("INSERT INTO schema_migrations (name, sha256) VALUES (%s, %s)", (name, _digest(script)))


def _digest(script: str) -> str:
    return hashlib.sha256(script.encode()).hexdigest()
