"""What `/health` checks on a laptop. On AWS it checks nothing, as that would wake the database."""

from pathlib import Path

import psycopg

from whyledger.errors import Unavailable
from whyledger.local import data_folder


def require_healthy(home: Path, database_url: str) -> None:
    """Anyone may ask, so the errors name no path or address."""
    data_folder.require_room(home)
    try:
        # Not through the pool, which would wait for the database to come back.
        psycopg.connect(database_url, connect_timeout=3).close()
    except psycopg.OperationalError as error:
        raise Unavailable(
            "The database is not answering; `whyledger doctor` says why.",
            code="database_unavailable",
        ) from error
