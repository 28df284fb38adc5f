"""`whyledger import`: files and folders as sources, or a document as an artifact."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whyledger import limits
from whyledger.cli import ledgers
from whyledger.cli.inputs import bytes_of, checked, text_of
from whyledger.cli.options import Project, UserId
from whyledger.cli.terminal import say, warn
from whyledger.errors import Conflict, Invalid, TooLarge
from whyledger.local.tokens import DEFAULT_USER, Tokens
from whyledger.settings import Settings
from whyledger.sources import dates

if TYPE_CHECKING:
    from whyledger.actions.artifacts import NewArtifact
    from whyledger.actions.imports import ImportedSource
    from whyledger.db.database import Database, Tx
    from whyledger.projects.access import Access
    from whyledger.sources.reading import Reading

_NAMED = re.compile(r"(?<![^\W_])(prd|spec|stories)(?:[\W_]+v?\d+)?\W*$", re.IGNORECASE | re.ASCII)
_SCHEME = re.compile(r"^https?:/")
_MARKDOWN = {".md", ".markdown"}
# In a folder. The last five are refused with advice, which is better than being passed over.
_TAKEN = _MARKDOWN | {".vtt", ".srt", ".sbv", ".txt", ".mdx", ".docx", ".pdf", ".xlsx", ".csv"}
_TAKEN |= {".tsv", ".html", ".htm", ".doc", ".xls", ".rtf", ".odt", ".ods"}


class Kind(StrEnum):
    notes = "notes"
    prd = "prd"
    spec = "spec"
    stories = "stories"
    epic = "epic"
    document = "document"
    ledger = "ledger"


@dataclass(frozen=True)
class _Options:
    user_id: str
    project: str
    kind: Kind | None
    held_at: date | datetime | None
    title: str | None
    separate: bool


def import_files(
    paths: Annotated[
        list[Path],
        typer.Argument(
            help="Transcripts, notes, documents, ADRs, backlogs, folders of them, or the address "
            "of a Confluence page or of Jira issues."
        ),
    ],
    kind: Annotated[
        Kind | None,
        typer.Option(
            "--as",
            case_sensitive=False,
            help="Notes become a source, the rest go to review. By default a file becomes a "
            "source, and Markdown goes to review too if its name or title ends in PRD, spec or "
            "stories. A ledger is an export's `decisions` folder, restored with its history.",
        ),
    ] = None,
    project: Project = "General",
    held_at: Annotated[
        str | None,
        typer.Option("--date", help="When the meeting was held: 2026-03-04, or with T14:30."),
    ] = None,
    title: Annotated[str | None, typer.Option(help="By default, from the file.")] = None,
    separate: Annotated[
        bool, typer.Option("--separate", help="A new one, though it was imported before.")
    ] = False,
    user_id: UserId = DEFAULT_USER,
) -> None:
    """Bring in files and folders. One that cannot be read does not stop the rest."""
    from whyledger.local.database import local_database
    from whyledger.sources.held import DayOrTime

    settings = Settings.load()
    Tokens(settings.home).issue(user_id)  # refuses a name that could never sign in
    if held_at and kind not in (None, Kind.notes):
        raise Invalid("--date is for notes and transcripts.")
    # A path keeps only one of the slashes after an address's scheme.
    urls = [_SCHEME.sub(r"\g<0>/", str(path)) for path in paths if _SCHEME.match(str(path))]
    local = [path for path in paths if not _SCHEME.match(str(path))]
    files = _files_in(local) if local else []
    if title and len(files) + len(urls) > 1:
        raise Invalid("--title is for one file at a time.")
    when = checked("--date", DayOrTime | None, held_at)
    title = checked("--title", limits.Title | None, title)
    options = _Options(user_id, project, kind, when, title, separate)

    for url in urls:
        _import_url(settings, url, options)
    if not files:
        return
    if kind is Kind.ledger:
        ledgers.restore(settings, user_id, project, files)
        return
    failed = 0
    with ExitStack() as stack:
        database = cache(lambda: stack.enter_context(local_database(settings)).db)
        for number, file in enumerate(files, 1):
            if len(files) > 1:
                say(f"[{number}/{len(files)}] {file}")
            try:
                _import(file, options, database)
            except (Conflict, Invalid, TooLarge) as error:
                if len(files) == 1:
                    raise
                failed += 1
                warn(f"Not imported: {file}. {error.detail}")
        if len(files) > 1:
            say(f"\n{len(files) - failed} of {len(files)} files are in {project}.")
        if failed < len(files) and kind in (None, Kind.notes):
            _say_what_is_next(database(), options)
    if failed:
        raise typer.Exit(1)


def _files_in(paths: list[Path]) -> list[Path]:
    """A file that is named is taken whatever its ending, but a folder's recordings are not."""
    files: list[Path] = []
    passed_over: Counter[str] = Counter()
    for path in paths:
        for file in _inside(path) if path.is_dir() else [path]:
            if file == path or file.suffix.lower() in _TAKEN:
                files.append(file)
            else:
                passed_over[file.suffix.lower() or "with no ending"] += 1
    if passed_over:
        counts = ", ".join(f"{count} {suffix}" for suffix, count in passed_over.most_common())
        say(f"Passed over, since they are not text, documents or tables: {counts}.")
    if not files:
        raise Invalid(f"There is no file to import in {', '.join(map(str, paths))}.")
    return list({file.absolute(): file for file in files}.values())


def _inside(folder: Path) -> Iterator[Path]:
    """Without hidden files, Office's lock files, and folders that are only linked."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$", "__MACOSX")):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from _inside(path)


def _import(file: Path, options: _Options, database: Callable[[], "Database"]) -> None:
    """A file's source and its artifact are stored together or not at all."""
    from whyledger.actions import imports
    from whyledger.projects import projects

    name, reading, document = _name_of(file), None, None
    if options.kind in (None, Kind.notes):
        reading = imports.read(name, bytes_of(file), options.held_at)
        title = options.title or reading.title
        is_open = not (options.kind or options.held_at or reading.kind == "decision_record")
        if is_open and (named := _kind_named(file, title)):
            document = _document(named, file, reading.markdown, options)
    elif options.kind:
        document = _document(options.kind, file, text_of(file), options)

    told: list[str] = []
    with database().transaction() as tx:
        access = projects.find_or_create(tx, options.user_id, options.project)
        if reading:
            source = _store(tx, access, name, reading, options)
            told += _described(source)
        if document:
            told.append(_put_up(tx, access, document, options))
    say("\n".join(told))


def _import_url(settings: Settings, url: str, options: _Options) -> None:
    from whyledger.actions.imports import ImportedSource
    from whyledger.artifacts.kinds import type_called
    from whyledger.cli.addresses import brought_in

    if options.kind is Kind.ledger:
        raise Invalid("A ledger is restored from a folder, not from an address.")
    bring = partial(brought_in, settings, options.user_id, project=options.project, url=url)
    if options.kind is None or options.kind is Kind.notes:
        held_at = options.held_at and options.held_at.isoformat()
        named = {"name": options.title} if options.title else {}
        source = bring("/sources", held_at=held_at, separate=options.separate, **named)
        say("\n".join(_described(ImportedSource.model_validate(source))))
        return
    artifact = bring(
        "/artifacts",
        artifact_type=type_called(options.kind),
        publish_target="jira" if options.kind in (Kind.stories, Kind.epic) else "confluence",
        **({"title": options.title} if options.title else {}),
    )
    say(f"“{artifact['title']}” is in {options.project}: {artifact['artifact_id']}")


def _name_of(file: Path) -> str:
    """Zoom gives every meeting's files one name, and puts the date in their folder's."""
    folder = file.absolute().parent.name
    is_dated_above = re.match(r"\d{4}-\d\d-\d\d\b", folder) and not dates.first_in(file.name)
    name = f"{folder}/{file.name}" if is_dated_above else file.name
    return limits.one_line(name)[-limits.TITLE_CHARS :] or "Notes"


def _kind_named(file: Path, title: str) -> Kind | None:
    """`alerts-prd.md` is a PRD, and `prd-review.md` is not."""
    found = _NAMED.search(file.stem) or _NAMED.search(title)
    return Kind(found[1].lower()) if found and file.suffix.lower() in _MARKDOWN else None


def _store(
    tx: "Tx", access: "Access", name: str, reading: "Reading", options: _Options
) -> "ImportedSource":
    from whyledger.actions import imports, sources
    from whyledger.memory.tuning import Tuning

    taken = sources.store(tx, Tuning.load(), access, name, reading, separate=options.separate)
    if options.title:
        sources.correct(tx, access, taken.source_id, sources.Correction(title=options.title))
    return imports.answer(tx, options.user_id, imports.Result.of(taken))


def _described(source: "ImportedSource") -> Iterator[str]:
    what, turns = f"{source.ref} “{source.title}”", f"{source.turn_count:,}"
    yield {
        "new": f"Imported {turns} turn(s) as {what} in {source.project}.",
        "new_version": f"Imported {turns} turn(s) as version {source.version} of {what}.",
        "dated": f"{what} was imported before, and now has a date.",
        "unchanged": f"{what} is unchanged; {turns} known already.",
    }[source.outcome]
    read_as = f"Read as: {source.kind.replace('_', ' ')}, {source.held_on or 'undated'}."
    speakers = ", ".join(source.speakers[:12]) + "…" * (len(source.speakers) > 12)
    yield f"  {read_as} Speakers: {speakers}." if speakers else f"  {read_as}"
    yield from (f"  {warning}" for warning in source.warnings)
    if not source.in_force:
        yield "  It is superseded or rejected, so it is kept as history."
    if source.kind == "meeting" and not source.held_on:
        yield "  To date it, import it again with --date."
    if source.kind == "backlog":
        yield "  To review and publish its stories, import it with --as stories."


def _document(kind: Kind, file: Path, text: str, options: _Options) -> "NewArtifact":
    from whyledger.actions.artifacts import NewArtifact
    from whyledger.artifacts.kinds import KINDS, type_called
    from whyledger.documents.markdown.parse import title_of

    artifact_type = type_called(kind)
    given = {
        "artifact_type": artifact_type,
        "publish_target": artifact_type and KINDS[artifact_type].target,
        "title": options.title or title_of(text) or file.stem,
        "content": text,
        "file_name": file.name,
        "if_exists": "separate" if options.separate else "next_version",
    }
    new: NewArtifact = checked("The document", NewArtifact, given)
    return new


def _put_up(tx: "Tx", access: "Access", new: "NewArtifact", options: _Options) -> str:
    from whyledger.actions import artifacts
    from whyledger.ledger.project_ledger import Actor

    before = not options.separate and artifacts.made_before(tx, access, new)
    artifact = artifacts.create(tx, Actor(access), new)
    is_same = before and before.version == artifact.version
    state = "imported before and unchanged" if is_same else "ready for review"
    version = f" as version {artifact.version}" * (artifact.version > 1)
    return f"“{artifact.title}” is in {options.project}{version}, {state}: {artifact.artifact_id}"


def _say_what_is_next(db: "Database", options: _Options) -> None:
    from whyledger.answers import proposals
    from whyledger.projects import projects

    with db.transaction() as tx:
        access = projects.find(tx, options.user_id, options.project)
        waiting = len(proposals.open_in(tx, access)) if access else 0
    if waiting:
        step = f"confirm or dismiss {waiting:,} proposed decision(s)"
    else:
        step = "record what was decided, under Sources, or draft a PRD"
    say(f"Next, in the page that `whyledger up` opens: {step}.")
