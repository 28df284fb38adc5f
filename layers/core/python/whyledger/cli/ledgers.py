"""`whyledger import --as ledger`."""

from collections.abc import Sequence
from pathlib import Path

from whyledger.cli.inputs import text_of
from whyledger.cli.terminal import say
from whyledger.errors import Invalid
from whyledger.settings import Settings


def restore(settings: Settings, user_id: str, project: str, files: Sequence[Path]) -> None:
    """All of the files, or none."""
    from whyledger.actions import ledger_import
    from whyledger.local.database import local_database
    from whyledger.projects import projects
    from whyledger.sources.labelled import madr

    records = []
    for file in files:
        if (record := madr.read(text_of(file))) is None:
            raise Invalid(
                f"{file} is not a decision record as `whyledger export` writes it, so nothing was "
                "imported. Give only a `decisions` folder, or leave out --as to get proposals."
            )
        records.append(record)
    with local_database(settings) as local, local.db.transaction() as tx:
        is_new = ledger_import.restore(tx, projects.find_or_create(tx, user_id, project), records)
    in_force = sum(each.status == "active" for each in records)
    held = f"{len(records):,} decision(s), {in_force:,} in force"
    say(f"Restored {held}, in {project}." if is_new else f"{project} has these already: {held}.")
