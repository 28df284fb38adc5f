"""`whyledger backup` and `whyledger restore`."""

from pathlib import Path
from typing import Annotated

import typer

from whyledger.cli.terminal import say
from whyledger.settings import Settings

File = Annotated[Path, typer.Argument(metavar="FILE", dir_okay=False)]


def backup(file: File) -> None:
    """Save the data folder and the database in one new file. It is safe while `up` runs."""
    from whyledger.local import backups

    settings = Settings.load()
    backups.back_up(settings, file)
    say(
        f"Saved {settings.home} to {file}. Keep it private: whoever has it can sign in as "
        "anyone, and read the saved Atlassian tokens and model keys."
    )


def restore(file: File) -> None:
    """Restore a backup into an empty data folder."""
    from whyledger.local import backups

    settings = Settings.load()
    made_at = backups.restore(settings, file).made_at.astimezone()
    say(f"Restored the backup of {made_at:%Y-%m-%d %H:%M} to {settings.home}. Run `whyledger up`.")
