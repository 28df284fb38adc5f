"""`whyledger export`."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from whyledger.cli.options import UserId
from whyledger.cli.terminal import say
from whyledger.errors import Conflict, Invalid, NotFound
from whyledger.local import private_files
from whyledger.local.tokens import DEFAULT_USER
from whyledger.settings import Settings

_PARTS = ("data", "projects")


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", file_okay=False)],
    user_id: UserId = DEFAULT_USER,
) -> None:
    """Write out all of a user's data as JSON and Markdown."""
    from whyledger.answers.export import files_of
    from whyledger.local.database import local_database

    # Files of an earlier export could keep what has since been erased, or hold someone's edits.
    if any((folder / name).exists() for name in _PARTS):
        raise Conflict(f"{folder} has a data or projects folder already; name another.")
    with local_database(Settings.load()) as local, local.db.transaction() as tx:
        files = dict(files_of(tx, user_id))
    if all(text == "[]\n" for text in files.values()):
        raise NotFound(f"Nothing is stored for the user {user_id}; name one with --user-id.")
    try:
        for path, text in files.items():
            private_files.make_folder((folder / path).parent)
            with open(folder / path, "wb", opener=private_files.opener) as file:
                file.write(text.encode())
    except OSError as error:
        for name in _PARTS:  # half an export could be taken for a whole one
            shutil.rmtree(folder / name, ignore_errors=True)
        raise Invalid(f"{folder} could not be written: {error.strerror}.") from error
    say(f"Wrote {len(files)} files to {folder}.")
