"""A document as the model reads it: how it stands, then its text."""

import re
from collections.abc import Iterator

from whyledger.agents.orchestrator.turn import Turn
from whyledger.answers import artifact_views
from whyledger.answers.artifact_views import Artifact
from whyledger.artifacts import store, threads
from whyledger.artifacts.store import ArtifactRow
from whyledger.artifacts.threads import Thread
from whyledger.documents.sections import Document
from whyledger.errors import NotFound
from whyledger.models.blocks import RESULT_CHARS, Item, bounded
from whyledger.models.prompt_text import quoted
from whyledger.publishing.publications import Publication
from whyledger.sources import sources


def is_id(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", text, re.I))


def named(turn: Turn, name: str) -> ArtifactRow:
    """By its id, or by a title that no other has."""
    name = name.strip().casefold()
    every = store.all_in(turn.tx, turn.access)
    found = [x for x in every if name in (str(x.artifact_id), x.title.casefold())]
    if len(found) != 1:
        raise NotFound("This project has no artifact with that id.")
    return found[0]


def read(turn: Turn, row: ArtifactRow, section: str | None, start: int) -> str:
    artifact = artifact_views.view(turn.tx, row)
    discussed = threads.of(turn.tx, row)
    # It may quote a source, and comments and what is published may hold anyone's words.
    if artifact.publications or discussed or sources.in_project(turn.tx, turn.access):
        turn.read_outside_text = True
    document = Document.read(artifact.content, backlog=row.publish_target == "jira")
    text = _section(document, section) if section else artifact.content
    end = start + RESULT_CHARS
    state = [] if start else [*_state(artifact), *_comments(discussed)]
    if end < len(text) and not (start or section):
        state.append(Item("sections", _outline(document), ""))
    for words in (text[start:end], *(each.text for each in state)):
        turn.material.add(row.artifact_id, words)
    about = {"status": row.status, "version": row.version, "next": end if end < len(text) else None}
    body = quoted("artifact", text[start:end] or "It has no text yet.", **about)
    return f"{bounded('state', state)}\n{body}" if state else body


def _section(document: Document, heading: str) -> str:
    """With its subsections. A whole heading goes before one that only holds the words."""
    wanted, every = heading.strip("# ").casefold(), document.sections
    found = [at for at, each in enumerate(every) if each.is_named(wanted)]
    found += [at for at, each in enumerate(every) if wanted in each.title.casefold()]
    if not found:
        raise NotFound(f"It has no such section. It has: {_outline(document)}")
    first, *rest = every[found[0] :]
    ends = (n for n, x in enumerate(rest) if not first.level or 0 < x.level <= first.level)
    return "".join(each.text for each in (first, *rest[: next(ends, len(rest))]))


def _outline(document: Document) -> str:
    return "; ".join(each.title for each in document.sections if each.title)


def _state(artifact: Artifact) -> Iterator[Item]:
    for error in filter(None, [artifact.error, artifact.problem]):
        yield Item("error", error, "")
    if artifact.stale:
        yield Item("rests_on_changed", ", ".join(each.ref for each in artifact.stale), "")
    for conflict in artifact.conflicts:
        yield Item("conflict", f"{conflict.older.ref}, {conflict.newer.ref}", "")
    for review in artifact.feedback:
        if review.feedback:
            yield Item("feedback_to_work_in", review.feedback, "")
        for each in review.inline_comments:
            yield Item("comment", each.comment, "", about={"line": each.line})
    for item in sorted(artifact.publications, key=lambda each: each.problem is None):
        yield from _published(item)


def _comments(discussed: list[Thread]) -> Iterator[Item]:
    """The open threads first, since what does not fit is left out."""
    for thread in sorted(discussed, key=lambda each: each.resolved_by is not None):
        lines = [f"> {thread.quote}"] * bool(thread.quote)
        lines += [f"{each.written_by_name}: {each.text}" for each in thread.comments]
        about = {"line": thread.line, "resolved_by": thread.resolved_by_name}
        yield Item("comments", "\n".join(lines), "", about=about)


def _published(item: Publication) -> Iterator[Item]:
    about: dict[str, object] = {"key": item.external_id, "publishing": item.state}
    if item.remote:
        about |= {f"remote_{name}": x for name, x in item.remote.model_dump(mode="json").items()}
    yield Item(item.kind, item.title, "", about=about)
    if item.problem:
        ways = {"ways_out": ", ".join(item.problem.ways_out) or None}
        yield Item("publish_error", item.problem.detail, "", about=ways)
        yield from (Item("remote_comment", each.text, "") for each in item.problem.comments)
