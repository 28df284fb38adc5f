"""`whyledger export`."""

from pathlib import Path
from typing import Annotated

import typer

from whyledger.cli.options import UserId
from whyledger.errors import Conflict, Invalid, NotFound
from whyledger.local.tokens import DEFAULT_USER
from whyledger.settings import Settings


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", file_okay=False)],
    user_id: UserId = DEFAULT_USER,
) -> None:
    """Write out all of a user's data as JSON and Markdown."""
    from whyledger.answers.export import files_of
    from whyledger.local.database import local_database

    # Files of an earlier export could keep what has since been erased, or hold someone's edits.
    if any((folder / name).exists() for name in ("data", "projects")):
        raise Conflict(f"{folder} has a data or projects folder already; name another.")
    with local_database(Settings.load()) as local, local.db.transaction() as tx:
        files = dict(files_of(tx, user_id))
    if all(text == "[]\n" for text in files.values()):
        raise NotFound(f"Nothing is stored for the user {user_id}; name one with --user-id.")
    try:
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, "utf-8", newline="")
    except OSError as error:
        raise Invalid(f"{error.filename} could not be written: {error.strerror}.") from error
    typer.echo(f"Wrote {len(files)} files to {folder}.")
