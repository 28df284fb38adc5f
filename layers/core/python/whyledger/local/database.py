"""The database of a data folder: the embedded Postgres, or the one that the settings name."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

import psycopg

from whyledger.db.database import Database
from whyledger.db.migrate import migrate
from whyledger.errors import Misconfigured, Unavailable
from whyledger.local import data_folder
from whyledger.local.postgres import Postgres
from whyledger.settings import Settings


@dataclass(frozen=True)
class LocalDatabase:
    db: Database
    url: str
    embedded: Postgres | None


@contextmanager
def local_database(settings: Settings) -> Iterator[LocalDatabase]:
    """Migrated and ready. It works beside a running `whyledger up`, and without one."""
    with database_server(settings) as (url, embedded), closing(Database(url, size=32)) as db:
        try:
            migrate(db)
            yield LocalDatabase(db, url, embedded)
        except Unavailable:
            if embedded:  # a full disk looks like a database that is away
                data_folder.require_room(settings.home)
            raise


@contextmanager
def database_server(settings: Settings) -> Iterator[tuple[str, Postgres | None]]:
    """The URL of a server that answers, and that server if it is the embedded one."""
    if settings.database_url:
        url = settings.database_url.get_secret_value()
        _require_reachable(url)
        yield url, None
    else:
        embedded = Postgres(settings.home)
        with embedded.running():
            yield embedded.url(), embedded


def _require_reachable(url: str) -> None:
    try:
        psycopg.connect(url, connect_timeout=10).close()
    except psycopg.ProgrammingError:
        # Its message would repeat the URL, password and all.
        raise Misconfigured("WHYLEDGER_DATABASE_URL is not a postgresql:// URL.") from None
    except psycopg.OperationalError as error:
        cause = str(error).splitlines()[0]
        raise Misconfigured(f"WHYLEDGER_DATABASE_URL cannot be reached ({cause}).") from None
