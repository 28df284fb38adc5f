"""The document, page, story or issue that a question names, and the decisions behind it."""

import re
from collections.abc import Sequence
from uuid import UUID

from whyledger import limits, references
from whyledger.answers.why.answer import Match
from whyledger.artifacts import basis, store, titles, versions
from whyledger.artifacts.store import ArtifactRow
from whyledger.artifacts.titles import Titled
from whyledger.db.database import Tx
from whyledger.projects.access import Access
from whyledger.publishing import lookup

_KEY = r"(?<![\w-])([a-z][a-z0-9_]+-[0-9]+)(?![\w-])"
_PAGE_ID = r"(?:/pages/(?:[a-z][\w-]*/)?|[?&]pageId=)([0-9]+)"
_EXTERNAL_ID = re.compile(f"{_KEY}|{_PAGE_ID}", re.IGNORECASE)
_ONLY_AN_ADDRESS = re.compile(rf"(?:why\s+)?(?:<?https?://\S+|{_KEY}\W*)", re.IGNORECASE)
_IN_MARKS = re.compile(r'“([^“”]+)”|"([^"]+)"')
_WHY = re.compile(r"^why\b\W*", re.IGNORECASE)


def external_ids(question: str) -> list[str]:
    """Jira keys, and the ids of pages in addresses."""
    return [(key or page).upper() for key, page in _EXTERNAL_ID.findall(question)]


def is_address(question: str) -> bool:
    """It is a key or a URL, and asks nothing else."""
    return bool(_ONLY_AN_ADDRESS.fullmatch(question.strip()))


def source_ref(question: str) -> str | None:
    """If it is a source's reference, and asks nothing else. `S3` is more likely Amazon's."""
    words = _WHY.sub("", question.strip())
    return (
        next(iter(references.find("S", words)), None) if references.number_of("S", words) else None
    )


def named(tx: Tx, accesses: Sequence[Access], question: str) -> list[Titled]:
    """A title counts if it is the whole question, or is in quotation marks."""
    ids = external_ids(question)
    if ids and (published := lookup.by_external_ids(tx, accesses, ids)):
        return published
    line = limits.one_line(question)
    wordings = [line, _WHY.sub("", line), *map("".join, _IN_MARKS.findall(line))]
    return titles.find(tx, accesses, [each.rstrip(".?! ") for each in wordings])


def behind(tx: Tx, access: Access, subject: Titled) -> dict[UUID, Match]:
    """A text that cites nothing rests on all that was in force, but none of that is sure."""
    found: dict[UUID, Match] = {}
    for artifact in store.by_ids(tx, access, [subject.artifact_id]):
        items = _items_of(tx, artifact, subject)
        for tie in basis.of_version(tx, artifact, subject.version).values():
            if not (tie.cited or tie.sections):
                found[tie.decision_id] = "maybe"
            elif not items or items.intersection(tie.item_ids):
                found[tie.decision_id] = "sure"
    sure: dict[UUID, Match] = {key: match for key, match in found.items() if match == "sure"}
    return sure or found


def _items_of(tx: Tx, artifact: ArtifactRow, subject: Titled) -> set[str]:
    """A story, or an epic with its stories. Empty for a whole document."""
    if subject.item_id is None:
        return set()
    listed = versions.get(tx, artifact, subject.version).outline["items"]
    own = [each for each in listed if (each["item_id"], each["kind"]) == (subject.item_id, "epic")]
    return {subject.item_id, *(story for epic in own for story in epic["detail"].split())}
