"""`whyledger knowledge`: the operator's domain knowledge, which every user's memory can read."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whyledger import limits
from whyledger.cli.inputs import checked, text_of
from whyledger.cli.terminal import say
from whyledger.settings import Settings

if TYPE_CHECKING:
    from whyledger.db.database import Tx

app = typer.Typer(help="Share domain knowledge with every user.", no_args_is_help=True)


class Kind(StrEnum):
    summary = "summary"
    insight = "insight"
    pattern = "pattern"
    recommendation = "recommendation"
    rule = "rule"


@app.command()
def load(
    file: Annotated[Path, typer.Argument(help="Markdown, plain text, docx or PDF.")],
    kind: Annotated[Kind, typer.Option("--type", case_sensitive=False)] = Kind.summary,
    name: Annotated[str | None, typer.Option(help="By default, the file's name.")] = None,
) -> None:
    """Share a document, section by section, in place of the last one of that name."""
    from whyledger.memory import domain

    text, name = text_of(file), checked("--name", limits.Title, name or file.stem)
    with _transaction() as tx:
        count = domain.load(tx, name, text, kind.value)
    say(f"Every user can now recall {count} item(s) of “{name}”.")


@app.command("list")
def list_() -> None:
    """Show what is shared."""
    from whyledger.memory import domain

    with _transaction() as tx:
        lines = [f"{each.name}: {each.items} item(s)" for each in domain.collections(tx)]
    say("\n".join(lines) or "No domain knowledge is loaded.")


@app.command()
def remove(name: str) -> None:
    """Stop sharing a document."""
    from whyledger.memory import domain

    with _transaction() as tx:
        count = domain.remove(tx, checked("NAME", limits.Title, name))
    say(f"Removed {count} item(s).")


@contextmanager
def _transaction() -> Iterator["Tx"]:
    from whyledger.local.database import local_database

    with local_database(Settings.load()) as local, local.db.transaction() as tx:
        yield tx
