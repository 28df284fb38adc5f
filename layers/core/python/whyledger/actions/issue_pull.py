"""A pull from Jira: the document as its edited issues were last seen, and as they are now."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from typing import Any

from whyledger.answers.publish_views import rendered
from whyledger.artifacts import versions
from whyledger.artifacts.store import ArtifactRow
from whyledger.artifacts.versions import StoredVersion
from whyledger.db.database import Tx
from whyledger.documents.alignment import words_in
from whyledger.documents.backlog import issue_text
from whyledger.documents.backlog.issue_edits import Change, Fields, edited
from whyledger.documents.backlog.spans import LineSpan, spans
from whyledger.documents.markdown import adf_originals
from whyledger.documents.markdown.adf_originals import Description
from whyledger.documents.outline import Outline, sole_kind
from whyledger.documents.prose import as_shown, escaped
from whyledger.documents.remote_edits import applied
from whyledger.errors import Conflict, Invalid
from whyledger.publishing import changes, issue_originals, publications, remote_issues, syncs
from whyledger.publishing.fingerprints import fingerprints, is_points
from whyledger.publishing.follow_ups import as_story
from whyledger.publishing.items import Item, render
from whyledger.publishing.publications import SET_ASIDE, Row
from whyledger.publishing.pulls import RemoteText
from whyledger.publishing.remote_issues import Reading
from whyledger.publishing.seen_issues import as_seen
from whyledger.publishing.syncs import Published
from whyledger.publishing.writer_calls import Site
from whyledger.services import Services

_NO_HEADINGS = 7
_REMOVED = (
    "The edit of {} stays in Jira alone, since its story is no longer in the document. To have it "
    "here, put the story back and pull again."
)
_NO_PLACE = (
    "The edit of {} was not pulled, since it has no place in that story as it is laid out here. "
    "Give the story a heading of its own, and pull again."
)


def read(services: Services, site: Site, artifact: ArtifactRow) -> RemoteText:
    with services.db.autocommit() as tx:
        published = syncs.published(tx, artifact)
    if published is None:
        raise Conflict("This document has no issue to pull from.", code="not_published")
    reading = remote_issues.read(site, published)
    if reading.errors:
        raise Conflict(
            f"Jira could not give {len(reading.errors)} of the issues, so nothing was pulled. "
            "Try again.",
            code="issues_unavailable",
        )
    with services.db.autocommit() as tx:
        return _Pull(artifact, published, reading).text(tx)


@dataclass
class _Pull:
    artifact: ArtifactRow
    published: Published
    reading: Reading
    descriptions: dict[str, Description] = field(default_factory=dict)
    """Of the edited issues, by item id."""
    theirs: dict[str, Item] = field(default_factory=dict)
    """Those issues as the text with their edits words them."""
    order: list[str] = field(default_factory=list)
    """The item ids of the version that the edits are made in."""
    _versions: dict[int, dict[str, Item]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        issues = self.reading.issues
        there = [x for x in self.published.rows if x.item_id in issues and x.state not in SET_ASIDE]
        self.rows = [x for x in there if self.reading.edited(x) and not issues[x.item_id].archived]

    def text(self, tx: Tx) -> RemoteText:
        artifact = self.artifact
        live = {x.item_id: x.live_version for x in publications.live(tx, [artifact])[::-1]}
        sent = {row.item_id: live.get(row.item_id) or artifact.version for row in self.rows}
        number = self._base_version(tx, sent)
        version, own = versions.get(tx, artifact, number), self._items(tx, number)
        unpulled = [_REMOVED.format(x.external_id) for x in self.rows if x.item_id not in own]
        self.rows = [row for row in self.rows if row.item_id in own]
        self.order = list(own)
        is_sole = bool(sole_kind(artifact.artifact_type, "jira"))
        found = spans(version.content) if self.rows and not is_sole else []
        plain = _plain(artifact, version, version.title, version.content) if self.rows else []
        hashes = {x for row in self.rows if row.written for x in row.written.fields.values()}
        values = issue_originals.values(tx, artifact, hashes)
        back: dict[int, Change] = {}
        forth: dict[int, Change] = {}
        readers: dict[int, Callable[[dict[str, Any]], tuple[Fields, Description]]] = {}
        for row in self.rows:
            index = self.order.index(row.item_id)
            span = next(iter(found[index].spans), None) if found else None
            readers[index] = fields = partial(self._fields, row, span, plain[index])
            last = self._items(tx, sent[row.item_id]).get(row.item_id, own[row.item_id])
            seen, _ = fields(self._seen(row, last, values))
            now, self.descriptions[row.item_id] = fields(self._now(row))
            back[index], forth[index] = (fields(_of(own[row.item_id]))[0], seen), (seen, now)
        base_title, base, _ = _with(version.title, version.content, back, is_sole)
        # Words that land outside their story would be deleted from its issue by a later publish.
        left_out: set[int] = set()
        while True:
            made = {at: change for at, change in forth.items() if at not in left_out}
            title, theirs, placeless = _with(base_title, base, made, is_sole)
            items = _plain(artifact, version, title, theirs) if made else []
            astray = {
                at
                for at, (seen, now) in made.items()
                if at not in placeless and not is_sole
                if _words(now) - _words(seen) - _words(readers[at](_of(items[at]))[0])
            }
            left_out |= placeless | astray
            if not astray:
                break
        unplaced = [row for row in self.rows if self.order.index(row.item_id) in left_out]
        unpulled += (_NO_PLACE.format(row.external_id) for row in unplaced)
        self.rows = [row for row in self.rows if row not in unplaced]
        if self.rows:
            self.theirs = dict(zip(self.order, items, strict=True))
        elif unpulled:
            raise Conflict(" ".join(unpulled), code="cannot_pull")
        notes = self._notes(forth) + unpulled
        return RemoteText(base, theirs, base_title, title, self.mark_seen, notes)

    def _base_version(self, tx: Tx, sent: dict[str, int]) -> int:
        """The current one, in which nothing has moved, unless an edited story is not told in it.

        That is so when it is ambiguous, or when another story has taken that one's place.
        """
        current = self._items(tx, self.artifact.version)
        if sent.keys() <= current.keys():
            return self.artifact.version
        live = max(sent.values())
        return live if len(current) in (0, len(self._items(tx, live))) else self.artifact.version

    def mark_seen(self, tx: Tx, artifact: ArtifactRow, _: bool) -> None:
        """What was pulled no longer stops a publish, and is not sent back."""
        stored = syncs.published(tx, artifact)
        if _writes(stored.rows if stored else []) != _writes(self.published.rows):
            raise Conflict("These issues were published meanwhile. Pull again.")
        before, now = stored.rows if stored else [], datetime.now(UTC)
        syncs.store(tx, artifact, before, [self.reading.checked(row, now) for row in before])
        if self.rows:
            self._record(tx, artifact)

    def _record(self, tx: Tx, artifact: ArtifactRow) -> None:
        destination = self.rows[0].destination
        rows = publications.at(tx, artifact, destination)
        version = versions.get(tx, artifact, artifact.version)
        try:
            plain = _plain(artifact, version, version.title, version.content)
        except Invalid:  # The PM's own changes are ambiguous, and are mended before any publish.
            merged = {}
        else:
            merged = {item.item_id: item for item in plain}
        # A story that was wholly reworded is not recognised, but it is still in its place.
        renamed = (
            dict(zip(self.order, merged, strict=True)) if len(merged) == len(self.order) else {}
        )
        names = {
            old: new if old not in merged and (new := renamed.get(old, old)) not in rows else old
            for old in (row.item_id for row in self.rows)
        }
        rows = {names.get(old, old): x.but(item_id=names.get(old, old)) for old, x in rows.items()}
        issue_originals.keep(tx, artifact, {names[old]: self.descriptions[old] for old in names})
        final = {item.item_id: item for item in rendered(tx, artifact).items} if merged else {}
        values: dict[str, Any] = {}
        for pulled in self.rows:
            name, item = names[pulled.item_id], self.theirs[pulled.item_id]
            if name in merged:
                # As it would be sent, with its reasons and originals, but for the PM's changes.
                worded = {"title": item.title, "points": item.points}
                body = {} if merged[name].body == item.body else {"body": item.body}
                item = final[name].model_copy(update=worded | body)
            fields = self._now(pulled)
            parent = changes.parent_key(item, rows, None) or self._outer_epic(item)
            if "parent" not in (pulled.written.fields if pulled.written else ()):
                del fields["parent"]
            rows[name] = as_seen(rows[name], item, parent, fields).but(
                title=item.title, answer=None
            )
            values |= {digest: fields[each] for each, digest in fingerprints(fields).items()}
        issue_originals.keep_values(tx, artifact, values)
        publications.replace(tx, artifact, destination, list(rows.values()))

    def _outer_epic(self, item: Item) -> str | None:
        return None if item.kind == "epic" or item.epic_item_id else self.published.epic_key

    def _items(self, tx: Tx, number: int) -> dict[str, Item]:
        """A version's issues as they would be sent. An ambiguous version has none."""
        if number not in self._versions:
            try:
                items = rendered(tx, self.artifact.model_copy(update={"version": number})).items
            except Invalid:
                items = []
            self._versions[number] = {item.item_id: item for item in items}
        return self._versions[number]

    def _points_field(self, row: Row) -> str | None:
        """None where points do not follow the document: in an epic, or a follow-up."""
        own = next(filter(is_points, row.written.fields if row.written else ()), None)
        is_open = row.kind == "story" and not row.ticket.follows
        return own or (self.published.points_field if is_open else None)

    def _now(self, row: Row) -> dict[str, Any]:
        names = ("summary", "description", "parent", self._points_field(row))
        return {name: x for name, x in self.reading.fields(row).items() if name in names}

    def _seen(self, row: Row, last: Item, values: dict[str, Any]) -> dict[str, Any]:
        """The fields as they were last sent, adopted or pulled. `last` is the live version's."""
        changed, sent = self.reading.edited(row), _of(last)
        hashes = row.written.fields if row.written else {}
        return {
            name: values.get(hashes.get(name, ""), sent.get("points" if is_points(name) else name))
            if name in changed
            else value
            for name, value in self._now(row).items()
        }

    def _fields(
        self, row: Row, span: LineSpan | None, own: Item, fields: dict[str, Any]
    ) -> tuple[Fields, Description]:
        """`span` is where the story `own` stands; a document that is one issue has none."""
        story, name = as_story(row, fields), self._points_field(row)
        if span is None:
            found = adf_originals.read(story["description"])
        else:
            kind: issue_text.Kind = "epic" if row.kind == "epic" else "story"
            level = span.level + 1 if span.level else _NO_HEADINGS
            body = own.body if isinstance(own.body, dict) else None
            found = issue_text.description(kind, story["description"], level, body)
        points = story.get(name, story.get("points")) if name else None
        return Fields(" ".join(story["summary"].split()), found.markdown, points), found

    def _notes(self, forth: dict[int, Change]) -> list[str]:
        """Of the edits that the text cannot take. Publishing leaves them alone too."""
        notes = []
        for row in self.rows:
            key, item = self.reading.issues[row.item_id].key, self.theirs[row.item_id]
            seen, now = forth[self.order.index(row.item_id)]
            kept = ["epic"] * ("parent" in self.reading.edited(row))
            kept += ["summary"] * (now.summary not in (seen.summary, item.title))
            kept += ["points"] * (now.points not in (seen.points, item.points))
            if kept:
                notes.append(
                    f"The change to the {' and '.join(kept)} of {key} is not in this text. It "
                    "stays in Jira until you change that here."
                )
        return notes


def _plain(artifact: ArtifactRow, version: StoredVersion, title: str, content: str) -> list[Item]:
    """A text's issues without reasons, sources' names or originals. The ids are `version`'s."""
    outline = Outline.model_validate(version.outline)
    return render(artifact.artifact_type, "jira", title, content, outline).items


def _words(fields: Fields) -> frozenset[str]:
    return words_in(as_shown(fields.description))


def _of(item: Item) -> dict[str, Any]:
    return {"summary": item.title, "description": item.body, "points": item.points}


def _with(
    title: str, content: str, made: dict[int, Change], is_sole: bool
) -> tuple[str, str, set[int]]:
    """The title and the text with these changes, and those that had to be left out."""
    made = {index: (old, new) for index, (old, new) in made.items() if old != new}
    if not made:
        return title, content, set()
    if not is_sole:
        return title, *edited(content, made)
    old, new = made[0]
    if old.summary != new.summary:
        # A first heading is left out of the description only while it repeats the title.
        heading = re.compile(rf"\A(\s*# +){re.escape(escaped(title))}(?= *\r?$)", re.MULTILINE)
        title, content = new.summary, heading.sub(lambda x: x[1] + escaped(new.summary), content)
    if not old.description:
        return (
            title,
            f"{content.rstrip()}\n\n{new.description}" if new.description else content,
            set(),
        )
    return title, applied(content, old.description, new.description), set()


def _writes(rows: list[Row]) -> list[object]:
    return [(row.item_id, row.written, row.in_doubt) for row in rows]
