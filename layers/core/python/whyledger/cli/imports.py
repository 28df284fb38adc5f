"""`whyledger import`: notes and transcripts into memory, or a document as an artifact."""

import re
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whyledger.cli.inputs import checked, text_of
from whyledger.cli.options import Project, UserId
from whyledger.cli.terminal import say
from whyledger.errors import Invalid
from whyledger.local.tokens import DEFAULT_USER, Tokens
from whyledger.settings import Settings

if TYPE_CHECKING:
    from whyledger.actions.artifacts import NewArtifact
    from whyledger.sources.transcripts import Transcript

_NAMED = re.compile(r"(?<![^\W_])(prd|spec|stories)(?:[\W_]+v?\d+)?\W*$", re.IGNORECASE | re.ASCII)


class Kind(StrEnum):
    notes = "notes"
    prd = "prd"
    spec = "spec"
    stories = "stories"
    epic = "epic"
    document = "document"


def import_file(
    file: Annotated[Path, typer.Argument(help="WebVTT, `Name: text` lines or Markdown, in UTF-8.")],
    kind: Annotated[
        Kind | None,
        typer.Option(
            "--as",
            case_sensitive=False,
            help="Notes go to memory, the rest to review. By default the file goes to memory, "
            "and to review as well if its name or title ends in PRD, spec or stories.",
        ),
    ] = None,
    project: Project = "General",
    date: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d", "%Y-%m-%dT%H:%M"], help="When the meeting was held."),
    ] = None,
    title: Annotated[str | None, typer.Option(help="By default, from the file.")] = None,
    separate: Annotated[
        bool, typer.Option("--separate", help="A new document, though it was imported before.")
    ] = False,
    user_id: UserId = DEFAULT_USER,
) -> None:
    """Bring in notes, a transcript or a Markdown document."""
    from whyledger.documents.markdown.parse import title_of
    from whyledger.documents.private_parts import without_private

    text = text_of(file)
    Tokens(Settings.load().home).issue(user_id)  # refuses a name that could never sign in
    heading = title or title_of(text) or file.stem
    if kind and kind is not Kind.notes:
        if date:
            raise Invalid("--date is for notes and transcripts.")
        return _put_up(user_id, project, _document(kind, heading, file, text, separate))
    named = None if kind or date else _kind_named(file, heading)
    document = named and _document(
        named, heading, file, text, separate
    )  # refused before anything is stored
    _notes(
        user_id,
        project,
        title or file.name,
        without_private(text) if named else text,
        date,
        quiet=bool(named),
    )
    if document:
        _put_up(user_id, project, document)
    return None


def _kind_named(file: Path, title: str) -> Kind | None:
    """`alerts-prd.md` is a PRD, and `prd-review.md` is not."""
    found = _NAMED.search(file.stem) or _NAMED.search(title)
    is_markdown = file.suffix.lower() in (".md", ".markdown")
    return Kind(found[1].lower()) if found and is_markdown else None


def _notes(
    user_id: str, project: str, name: str, text: str, date: datetime | None, *, quiet: bool
) -> None:
    from whyledger.local.database import local_database
    from whyledger.memory.backend import Backend
    from whyledger.memory.system import MemorySystem
    from whyledger.sources import transcripts
    from whyledger.sources.new_turns import Moment

    read = transcripts.read(name, text, checked("--date", Moment | None, date))
    settings = Settings.load()
    with local_database(settings) as local:
        memory = MemorySystem.of_project(Backend.open(local.db, settings), user_id, project)
        done = memory.import_turns(read.turns())
    known = f"; {done.skipped} known already" if done.skipped else ""
    say(f"Imported {done.imported} turn(s) of “{read.conversation}” into {project}{known}.")
    if not quiet:
        _say_how_it_was_read(read)


def _say_how_it_was_read(read: "Transcript") -> None:
    if read.speakers:
        say(f"Speakers: {', '.join(read.speakers)}.")
    elif read.format == "notes":
        say("Read as notes. To review and publish it instead, give --as prd or the like.")
    say(
        f"Dated {read.held_at:%Y-%m-%d}."
        if read.held_at
        else "It names no date that can be read only one way, so “yesterday” in it stays undated. "
        "Next time, give --date."
    )


def _document(kind: Kind, title: str, file: Path, text: str, separate: bool) -> "NewArtifact":
    from whyledger.actions.artifacts import NewArtifact
    from whyledger.artifacts.kinds import KINDS, type_called

    artifact_type = type_called(kind)
    target = artifact_type and KINDS[artifact_type].target
    fields = {"artifact_type": artifact_type, "publish_target": target, "title": title}
    if_exists = "separate" if separate else "next_version"
    given = {"content": text, "file_name": file.name, "if_exists": if_exists}
    new: NewArtifact = checked("The document", NewArtifact, fields | given)
    return new


def _put_up(user_id: str, project: str, new: "NewArtifact") -> None:
    from whyledger.actions import artifacts
    from whyledger.ledger.project_ledger import Actor
    from whyledger.local.database import local_database
    from whyledger.projects import projects

    with local_database(Settings.load()) as local, local.db.transaction() as tx:
        actor = Actor(projects.find_or_create(tx, user_id, project))
        before = new.if_exists != "separate" and artifacts.made_before(tx, actor.access, new)
        artifact = artifacts.create(tx, actor, new)
    is_same = before and before.version == artifact.version
    state = "imported before and unchanged" if is_same else "ready for review"
    version = f" as version {artifact.version}" * (artifact.version > 1)
    say(f"“{artifact.title}” is in {project}{version}, {state}: {artifact.artifact_id}")
