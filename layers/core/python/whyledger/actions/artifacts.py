"""Making an artifact, and changing its text by hand."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, Literal, Self
from uuid import UUID

from pydantic import Field, model_validator

from whyledger.artifacts import basis, citations, freshness, origins, reviews, store, versions
from whyledger.artifacts.changes import LockedArtifact
from whyledger.artifacts.kinds import KINDS, PublishTarget
from whyledger.artifacts.store import ArtifactRow, WrittenFrom
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.delegation.briefs import ArtifactType
from whyledger.errors import Conflict, Invalid
from whyledger.ledger import decisions
from whyledger.ledger.project_ledger import Actor, Change
from whyledger.ledger.tags import Tags
from whyledger.limits import ARTIFACT_CHARS, CONTENT, Content, Text, Title
from whyledger.moments import Since
from whyledger.projects.access import Access
from whyledger.sources import sources

# The parsers are slow to import, and most requests never need them.
if TYPE_CHECKING:
    from whyledger.artifacts.versions import StoredVersion


class NewArtifact(DeferredModel):
    artifact_type: ArtifactType
    title: Title = Field("", description="Needed, except with `url`.")
    publish_target: PublishTarget
    target_config: dict[str, Any] | None = None
    content: Content | None = Field(None, description="With it, this is an import.")
    source_id: UUID | None = Field(None, description="Imports a source's text, as `content` does.")
    url: Text | None = Field(None, description="A page, an issue or a JQL query to adopt.")
    file_name: Title | None = Field(None, description="An import's, to know the file again.")
    instructions: Text | None = None
    tags: Tags | None = Field(None, description="By default those of what it is written from.")
    since: Since | None = Field(None, description="For a status update; by default the last one.")
    based_on: list[WrittenFrom] | None = Field(
        None,
        max_length=200,
        description="What a draft is written from; by default what is approved, and any source.",
    )
    if_exists: Literal["separate", "ask", "next_version"] = Field(
        "separate",
        description="For a file that was imported before, or a draft that was made before. `ask` "
        "answers 409 `exists`, with that one's `artifact_id`, `artifact_title` and `version`.",
    )

    @model_validator(mode="after")
    def _has_a_title(self) -> Self:
        if not self.title and self.url is None:
            raise ValueError("title: give one")
        return self


class MarkAnswer(DeferredModel):
    start: int = Field(description="The mark's.")
    way: Literal["rewrite", "use_new", "keep", "remove"]
    text: Text = Field("", description="For `rewrite`: the Markdown in place of the sentence.")
    version: int | None = None


class ForgottenAnswer(DeferredModel):
    action: Literal["remove", "keep"] = Field(
        description="`remove` deletes the lines that are quotations. `keep` leaves the words, and "
        "deletes the references."
    )
    version: int | None = None


def create(tx: Tx, actor: Actor, new: NewArtifact, *, plan_step: int | None = None) -> ArtifactRow:
    """Import the given text, or with none have a writer draft it."""
    actor.access.require("editor")
    new = _with_source_text(tx, actor.access, new)
    text, based_on, tags = None, [], new.tags or []
    if new.since and new.artifact_type != "status_update":
        raise Invalid("since: only a status update has one.")
    if new.since and new.since > datetime.now(UTC):
        raise Invalid("since: that is in the future; give a past day or time.")
    if new.content is not None and KINDS[new.artifact_type].by_code:
        raise Invalid("content: this type is written from the ledger. Import a file as `general`.")
    if new.content is None:
        based_on = _based_on(tx, actor.access, new)
        tags = _tags(tx, actor.access, new, based_on)
    else:
        from whyledger.artifacts.new_text import NewText

        kind = new.artifact_type, new.publish_target
        text = NewText.imported(tx, actor.access, kind, new.title, new.content, tags)
    change = Change.begin(tx, actor)
    if new.if_exists != "separate" and (earlier := made_before(tx, actor.access, new)):
        if new.if_exists == "next_version":
            return _next_version(LockedArtifact(change, earlier), new, plan_step)
        raise Conflict(
            f"This project has “{earlier.title}” already. Make this its next version, or keep "
            "the two separate.",
            code="exists",
            artifact_id=earlier.artifact_id,
            artifact_title=earlier.title,
            version=earlier.version,
        )
    change.name_session(new.title)
    given = {
        "artifact_type",
        "title",
        "publish_target",
        "target_config",
        "file_name",
        "instructions",
    }
    row = store.insert(
        change,
        **new.model_dump(include=given),
        based_on=based_on,
        tags=tags,
        since=_since(tx, actor.access, new),
        plan_step=plan_step,
        created_by=versions.BY_HAND if text else KINDS[new.artifact_type].author,
    )
    locked = LockedArtifact(change, row)
    locked.log("created", "artifact_created", new.title)
    if text:
        locked.add_version("finish_writing", text, versions.IMPORTED, versions.BY_HAND)
    else:
        locked.announce()
    locked.wake("revision")
    return locked.artifact


def _with_source_text(tx: Tx, access: Access, new: NewArtifact) -> NewArtifact:
    if new.source_id is None:
        return new
    if new.content is not None:
        raise Invalid("Give `content` or `source_id`, not both.")
    source, content = (
        sources.get(tx, access, new.source_id),
        sources.markdown(tx, access, new.source_id),
    )
    if not 0 < len(content.strip()) <= len(content) <= ARTIFACT_CHARS:
        raise Invalid(
            f"{source.ref} has {len(content):,} characters, and a document needs between 1 and "
            f"{ARTIFACT_CHARS:,}."
        )
    return new.model_copy(update={"content": content, "file_name": new.file_name or source.name})


def made_before(tx: Tx, access: Access, new: NewArtifact) -> ArtifactRow | None:
    """The artifact whose next version this is likely meant to be."""
    kind, title = new.artifact_type, new.title
    if kind == "status_update":
        return None  # each is of its own time
    if new.content is None:
        based_on = _based_on(tx, access, new)
        tags = _tags(tx, access, new, based_on)
        found = origins.drafted_before(tx, access, kind, title, based_on, tags)
    else:
        found = origins.imported_before(tx, access, kind, title, new.file_name, new.content)
    return found if found and found.publish_target == new.publish_target else None


def _next_version(locked: LockedArtifact, new: NewArtifact, plan_step: int | None) -> ArtifactRow:
    """Import or draft it as the next version of an artifact, which keeps its page or issues."""
    tx, earlier, actor = locked.tx, locked.artifact, locked.change.actor
    given = new.model_dump(
        include={"target_config", "file_name", "tags", "since"}, exclude_none=True
    )
    if "target_config" in given:
        given["target_config"] = (earlier.target_config or {}) | given["target_config"]
    if new.content is not None:
        last = versions.last_import(tx, earlier)
        is_same_file = last and versions.lines_of(last.content) == versions.lines_of(new.content)
        if is_same_file and earlier.status != "rejected":
            return earlier  # it must not undo what has been done here since
        row = by_hand(tx, actor, earlier, new.title, new.content, versions.IMPORTED)
        return store.update(locked.change, row, **given)
    reviews.insert(tx, earlier, "request_revision")
    locked.move(
        "request_revision",
        "to be drafted again",
        redraft=True,
        based_on=_based_on(tx, actor.access, new),
        instructions=new.instructions,
        plan_step=plan_step,
        **given,
    )
    locked.wake("revision")
    return locked.artifact


def edit(
    tx: Tx,
    actor: Actor,
    artifact_id: UUID,
    content: str,
    version: int | None,
    title: str | None = None,
) -> ArtifactRow:
    row = _to_edit(tx, actor, artifact_id)
    row.require_seen(version)
    return by_hand(tx, actor, row, title or row.title, content, "Edited by hand")


def restore(
    tx: Tx, actor: Actor, artifact_id: UUID, number: int, version: int | None = None
) -> ArtifactRow:
    row = _to_edit(tx, actor, artifact_id)
    row.require_version(version)
    old = versions.get(tx, row, number)
    return by_hand(tx, actor, row, old.title, old.content, f"Restored version {number}", old)


def settle_mark(tx: Tx, actor: Actor, artifact_id: UUID, answer: MarkAnswer) -> ArtifactRow:
    from whyledger.documents import marks

    row = _to_edit(tx, actor, artifact_id)
    row.require_seen(answer.version)
    old = versions.get(tx, row, row.version).content
    mark = next((each for each in marks.unfinished(old) if each.start == answer.start), None)
    if mark and mark.ref and answer.way == "keep" and _is_in_force(tx, actor.access, mark.ref):
        settled = marks.without(old, mark)  # the sentence goes on citing it
    else:
        backlog = row.artifact_type == "user_stories"
        settled = marks.settle(old, answer.start, answer.way, answer.text, backlog=backlog)
    try:
        content = CONTENT.validate_python(settled)
    except ValueError:
        raise Invalid("That would leave the text empty or too long; use the editor.") from None
    return by_hand(tx, actor, row, row.title, content, "Settled a marked sentence")


def set_tags(tx: Tx, actor: Actor, artifact_id: UUID, tags: list[str]) -> ArtifactRow:
    """Its text and any approval stay. What it now lacks, or no longer needs, shows as its lag."""
    locked = LockedArtifact.by_pm(tx, actor, artifact_id)
    if tags != locked.artifact.tags:
        changed = [each.decision_id for each in freshness.stale(tx, locked.artifact)]
        basis.keep_stale(tx, locked.artifact, changed)
        covered = " ".join(f"#{tag}" for tag in tags) or "every decision"
        locked.update(f"covers {covered}", action="tagged", tags=tags)
    return locked.artifact


def settle_forgotten(
    tx: Tx, actor: Actor, artifact_id: UUID, answer: ForgottenAnswer
) -> ArtifactRow:
    from whyledger.documents import quotations, source_refs

    row = _to_edit(tx, actor, artifact_id)
    row.require_seen(answer.version)
    old = versions.get(tx, row, row.version).content
    cited = [each for each in citations.of_version(tx, row, row.version) if each.is_gone]
    lines, removes = citations.gone_lines(old, cited), answer.action == "remove"
    places = (
        (each.line, each.place)
        for each, line in zip(cited, lines, strict=True)
        if not removes or source_refs.lists_a_decision(line)
    )
    content = source_refs.removed(old, places)
    if removes:
        content = quotations.without(content, lambda each: each.line in lines)
    if not content.strip():
        raise Invalid("That would leave the text empty; use the editor.")
    return by_hand(tx, actor, row, row.title, content, "Settled what its sources no longer say")


def _to_edit(tx: Tx, actor: Actor, artifact_id: UUID) -> ArtifactRow:
    """The role is checked first, since a conflict would tell a viewer to try again."""
    actor.access.require("editor")
    return store.get(tx, actor.access, artifact_id)


def _is_in_force(tx: Tx, access: Access, ref: str) -> bool:
    return any(each.ref == ref for each in decisions.in_force(tx, access))


def _based_on(tx: Tx, access: Access, new: NewArtifact) -> list[WrittenFrom]:
    return origins.chosen(
        tx, access, new.artifact_type, new.title, new.based_on or [], new.tags or []
    )


def _tags(tx: Tx, access: Access, new: NewArtifact, based_on: list[WrittenFrom]) -> list[str]:
    """Stories, a spec or an epic are on the subject of the PRD that they are written from."""
    if new.tags is not None:
        return new.tags
    rows = store.by_ids(tx, access, [each.artifact_id for each in based_on if each.artifact_id])
    prds = [row for row in rows if row.artifact_type == "prd"]
    tags = (tag for row in prds for tag in row.tags)
    return list(dict.fromkeys(tags)) if all(row.tags for row in prds) else []


def _since(tx: Tx, access: Access, new: NewArtifact) -> datetime | None:
    """None if it is no status update, or the first one."""
    if new.since or new.artifact_type != "status_update":
        return new.since
    earlier = store.of_type(tx, access, "status_update")
    same = (row for row in earlier if {*row.tags} == {*(new.tags or ())})
    return max((x.created_at for x in same if x.version and x.status != "rejected"), default=None)


def by_hand(
    tx: Tx,
    actor: Actor,
    row: ArtifactRow,
    title: str,
    content: str,
    summary: str,
    restores: StoredVersion | None = None,
) -> ArtifactRow:
    from whyledger.artifacts.new_text import NewText

    text = NewText.following(tx, row, title, content, restores=restores)
    locked = LockedArtifact.by_pm(tx, actor, row.artifact_id, row.version)
    locked.require("edit")
    status, current = locked.artifact.status, versions.current(tx, row)
    if current and (current.title, current.content) == (title, content) and status != "rejected":
        return locked.artifact  # so that saving twice costs no approval
    locked.add_version("edit", text, summary, versions.BY_HAND)
    if status != "review":
        locked.wake("revision")
    return locked.artifact
