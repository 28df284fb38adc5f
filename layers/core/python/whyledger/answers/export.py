"""All of a user's data as files: JSON for programs, Markdown for people."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import itemgetter
from pathlib import PurePath
from typing import Any
from uuid import UUID

from whyledger import moments
from whyledger.answers import decision_records
from whyledger.answers.user_rows import tables_of
from whyledger.artifacts.versions import file_name
from whyledger.db.database import Tx
from whyledger.ledger import decision_log, decisions, project_ledger, scopes, sessions
from whyledger.ledger.decision_log import LogItem
from whyledger.ledger.sessions import SessionSummary
from whyledger.ledger.turns import all_in as turns_in
from whyledger.projects import people
from whyledger.projects.access import Access, access_to
from whyledger.sources import sources

Row = dict[str, Any]
Tables = dict[str, list[Row]]
ProjectFiles = Iterator[tuple[str, str, str]]
"""A project's id, a path within its folder, and the text."""


def files_of(tx: Tx, user_id: str) -> Iterator[tuple[PurePath, str]]:
    """Each file's relative path and text, from one consistent view of the database."""
    tx.run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
    tables = dict(tables_of(tx, user_id))
    for name, rows in tables.items():
        text = json.dumps(rows, ensure_ascii=False, indent=1)
        yield PurePath("data", f"{name}.json"), text + "\n"
    folders = {
        row["project_id"]: PurePath("projects", _unique(row["name"], row["project_id"]))
        for row in tables["projects"]
    }
    kinds = (
        _ledgers(tx, user_id, tables),
        _sessions(tx, tables),
        _sources(tx, user_id, tables),
        _conversations(tables),
        _artifacts(tx, tables),
    )
    for files in kinds:
        for project_id, path, text in files:
            # Whoever has left a project keeps their own chats in it.
            folder = folders.get(project_id) or PurePath("projects", _unique("left", project_id))
            yield folder / path, text


def _ledgers(tx: Tx, user_id: str, tables: Tables) -> ProjectFiles:
    for project_id, rows in _grouped(tables["decisions"], "project_id", "number").items():
        access = access_to(tx, user_id, UUID(project_id))
        ids = [UUID(each["decision_id"]) for each in rows]
        yield project_id, "decisions.md", _decisions(tx, access, ids)
        for name, text in decision_records.files(decisions.by_ids(tx, access, ids), user_id):
            yield project_id, f"decisions/{name}", text
    for project_id, questions in _grouped(tables["questions"], "project_id", "number").items():
        parts = ["# Questions"]
        for row in questions:
            status = "open" if row["open"] else "resolved"
            parts += [f"## Q-{row['number']} ({status})", _quoted(row["text"])]
            parts += ["Answer:", _quoted(row["answer"])] if row["answer"] else []
        yield project_id, "questions.md", _document(parts)


def transcript(tx: Tx, session: SessionSummary) -> str:
    parts = [
        f"# {session.title}",
        f"Started {moments.day_of(session.created_at)}; {session.status}.",
    ]
    for turn in turns_in(tx, session.session_id):
        answer = turn.reply or turn.error or "(not answered yet)"
        parts += ["**You**", _quoted(turn.text), "**WhyLedger**", _quoted(answer)]
    return _document(parts)


def _sessions(tx: Tx, tables: Tables) -> ProjectFiles:
    for row in tables["sessions"]:
        session = sessions.get(tx, row["user_id"], UUID(row["session_id"]))
        name = _unique(row["title"], row["session_id"])
        yield row["project_id"], f"sessions/{name}.md", transcript(tx, session)


def _sources(tx: Tx, user_id: str, tables: Tables) -> ProjectFiles:
    """Each version as it came, and the current turns with any corrections."""
    for project_id in _grouped(tables["sources"], "project_id", "number"):
        access = access_to(tx, user_id, UUID(project_id))
        for source in sources.in_project(tx, access):
            folder = f"sources/{source.ref}-{file_name(source.title).removesuffix('.md')}"
            for version in range(1, source.version + 1):
                text = sources.markdown(tx, access, source.source_id, version)
                yield project_id, f"{folder}/version-{version}.md", text
            parts = [f"# {source.ref}: {source.title}", f"Date: {source.held_on or 'none'}"]
            for turn in sources.turns(tx, access, source.source_id):
                parts += [f"**{turn.speaker}**" if turn.speaker else "", _quoted(turn.text)]
            yield project_id, f"{folder}/turns.md", _document(parts)


def _conversations(tables: Tables) -> ProjectFiles:
    """The person's chats outside the sessions: with other agents, and by `/run_turn`."""
    turns = [x for x in tables["search_items"] if x["kind"] == "turn"]
    said = [x for x in turns if x["private_to"] and not x["session_id"]]
    for project_id, in_project in _grouped(said, "project_id", "position").items():
        for title, turns in _grouped(in_project, "conversation", "position").items():
            parts = [f"# {title}"]
            for turn in turns:
                speaker = f"**{turn['speaker']}**, " if turn["speaker"] else ""
                parts += [speaker + turn["at"][:10], _quoted(turn["text"])]
            name = _unique(title, turns[0]["item_id"])
            yield project_id, f"conversations/{name}.md", _document(parts)


def _artifacts(tx: Tx, tables: Tables) -> ProjectFiles:
    versions = _grouped(tables["artifact_versions"], "artifact_id", "version")
    reviews = _grouped(tables["artifact_reviews"], "artifact_id", "review_id")
    threads = _grouped(tables["comment_threads"], "artifact_id", "created_at")
    comments = _grouped(tables["thread_comments"], "thread_id", "created_at")
    names = people.names(
        tx,
        [x["acted_by"] for x in tables["artifact_reviews"]]
        + [x["written_by"] for x in tables["thread_comments"]],
    )
    for row in tables["artifacts"]:
        folder = f"artifacts/{_unique(row['title'], row['artifact_id'])}"
        for version in versions[row["artifact_id"]]:
            yield row["project_id"], f"{folder}/version-{version['version']}.md", version["content"]
        if verdicts := reviews[row["artifact_id"]]:
            yield row["project_id"], f"{folder}/reviews.md", _reviews(verdicts, names)
        if talk := threads[row["artifact_id"]]:
            yield row["project_id"], f"{folder}/comments.md", _comments(talk, comments, names)


def _decisions(tx: Tx, access: Access, ids: list[UUID]) -> str:
    known = {each.decision_id: each for each in decisions.by_ids(tx, access, ids)}
    taken = defaultdict(list)
    for step in decision_log.explained(project_ledger.steps_of(tx, access, ids)):
        taken[step.subject_id].append(step)
    parts = ["# Decisions"]
    for each in known.values():
        status: str = "in force" if each.status == "active" else each.status
        if each.superseded_by:
            status += f"; see {known[each.superseded_by].ref}"
        parts.append(f"## {each.ref}: {each.kind} of {moments.day_of(each.decided_at)} ({status})")
        parts.append(_quoted(each.summary))
        facts: dict[str, Sequence[str | None]] = {
            "Why": [each.reasoning],
            "Turned down": each.rejected_options,
            "Decided by": [each.decided_by],
            "Scope": [each.scope if each.scope != scopes.GENERAL else None],
            "Tags": [", ".join(each.tags)],
            "Rests on": [", ".join(known[other].ref for other in each.depends_on)],
            "To revisit on": [str(each.revisit_on or "")],
            "Outcome": [each.outcome],
        }
        for label, texts in facts.items():
            if quoted := [_quoted(text) for text in texts if text]:
                parts += [f"{label}:", *quoted]
        parts += _later_steps(decision_log.items(taken[each.decision_id], known))
    return _document(parts)


def _later_steps(log: list[LogItem]) -> Iterator[str]:
    for before, step in pairwise(log):
        others = [step.replaced_by] if step.replaced_by else step.beside
        named = ", ".join(step.changed or [each.ref for each in others])
        what = step.action.capitalize() + (f" ({named})" if named else "")
        if step.action == "retracted" and step.revisit_on:
            what = f"Deferred until {step.revisit_on},"
        yield f"### {what} on {moments.day_of(step.at)}, by {step.by_name}"
        if "summary" in step.changed:
            yield from ("It read:", _quoted(before.summary))
        if step.reasoning and (step.action != "amended" or "reasoning" in step.changed):
            yield from ("Why:", _quoted(step.reasoning))


def _reviews(reviews: list[Row], names: dict[str, str]) -> str:
    parts = ["# Reviews"]
    for row in reviews:
        action = row["action"].replace("_", " ")
        parts.append(f"## Version {row['version_reviewed']}, {row['created_at'][:10]}: {action}")
        parts.append(f"By {names[row['acted_by']]}.")
        parts.append(_quoted(row["feedback"] or ""))
        for each in row["inline_comments"]:
            parts += [f"Line {each['line']}:", _quoted(each["comment"])]
    return _document(parts)


def _comments(threads: list[Row], comments: Tables, names: dict[str, str]) -> str:
    parts = ["# Comments"]
    for row in threads:
        state = "resolved" if row["resolved_by"] else "open"
        parts += [f"## On version {row['version']} ({state})", _quoted(row["quote"] or "")]
        for each in comments[row["thread_id"]]:
            parts += [
                f"{names[each['written_by']]}, {each['created_at'][:10]}:",
                _quoted(each["text"]),
            ]
    return _document(parts)


def _unique(title: str, row_id: str) -> str:
    return f"{file_name(title).removesuffix('.md')}-{row_id[:8]}"


def _grouped(rows: list[Row], key: str, order: str) -> defaultdict[str, list[Row]]:
    groups: defaultdict[str, list[Row]] = defaultdict(list)
    for row in sorted(rows, key=itemgetter(order)):
        groups[row[key]].append(row)
    return groups


def _document(parts: list[str]) -> str:
    return "\n\n".join(filter(None, parts)) + "\n"


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.splitlines())
