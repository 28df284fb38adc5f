"""Options that several commands share."""

from typing import Annotated

import typer

from whyledger import limits
from whyledger.cli.inputs import checked


def _project(name: str) -> str:
    return str(checked("--project", limits.Title, name))


UserId = Annotated[str, typer.Option(help="The local user to act as.")]
Project = Annotated[str, typer.Option(callback=_project, help="A new name makes a new project.")]
