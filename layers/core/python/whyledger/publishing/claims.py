"""Pages and issues that another artifact holds."""

from collections.abc import Sequence
from dataclasses import dataclass

from whyledger.artifacts import store, versions
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.documents.backlog.identity import Identity, recognise
from whyledger.documents.outline import Outline, as_rendered
from whyledger.projects import members
from whyledger.projects.access import granted
from whyledger.publishing import publications
from whyledger.publishing.problems import PublishProblem
from whyledger.publishing.publications import Row

REPEATED = "repeats_live_story"
_KEYS_NAMED = 20
_OF_THE_ISSUE = ("external_id", "external_url", "remote_id", "first_key", "linked_to", "written")


@dataclass(frozen=True)
class Claim:
    holder: ArtifactRow
    row: Row


def claims_on(
    tx: Tx, artifact: ArtifactRow, destination: str, external_ids: Sequence[str]
) -> list[Claim]:
    """The claims of other artifacts, in the projects of the person who publishes."""
    rows = publications.of_others(tx, artifact, destination, external_ids)
    holders = {
        each.artifact_id: each
        for access in (granted(tx, artifact.access.user_id) if rows else [])
        for each in store.by_ids(tx, access, {row.artifact_id for row in rows})
    }
    # A problem that names the holder is read by members who may not be in its project.
    for each in holders.values():
        if each.project_id != artifact.project_id and members.ever_shared(tx, artifact.access):
            each.title = "a document in another project"
    return [Claim(holders[row.artifact_id], row) for row in rows if row.artifact_id in holders]


def repeated(tx: Tx, artifact: ArtifactRow, destination: str) -> dict[str, Claim]:
    """By item id, the live issues of the project's other backlogs that this one's items repeat."""
    found: dict[str, Claim] = {}
    own = None
    for other in store.of_type(tx, artifact.access, artifact.artifact_type):
        if other.artifact_id == artifact.artifact_id:
            continue
        rows = publications.at(tx, other, destination)
        if not (live := {item_id: row for item_id, row in rows.items() if row.external_id}):
            continue
        if artifact.artifact_type == "epic":
            if "epic" in live and other.title.casefold() == artifact.title.casefold():
                found.setdefault("epic", Claim(other, live["epic"]))
            continue
        own, theirs = own or _outline(tx, artifact), _outline(tx, other)
        old = [each for each in theirs.items + theirs.removed if each.item_id in live]
        # Other backlogs are about other things, however alike two of their stories may sound.
        if _names(old).isdisjoint(_names(own.items)) and not _is_redraft(tx, artifact, own, other):
            continue
        for kind in ("epic", "story"):
            items = _of_kind(own.items, kind)
            unnamed = [each.model_copy(update={"item_id": "", "ref": None}) for each in items]
            known = recognise(unnamed, _of_kind(old, kind), [], trust_ids=False)
            for item, same in zip(items, known, strict=True):
                if same.item_id:
                    found.setdefault(item.item_id, Claim(other, live[same.item_id]))
    return found


def with_questions(
    planned: Sequence[Row], repeats: dict[str, Claim]
) -> tuple[list[Row], PublishProblem | None]:
    """The rows with each repeat stopped for the PM's answer, or settled by it."""
    rows, asked = [], []
    for row in planned:
        claim = repeats.get(row.item_id)
        is_new = not (row.external_id or row.in_doubt or row.answer == "create")
        if claim and is_new and row.answered(claim.row.external_id) == "overwrite":
            taken = {name: getattr(claim.row, name) for name in _OF_THE_ISSUE}
            row = row.but(**taken, ticket=claim.row.ticket.for_another(), problem=None, answer=None)
        elif claim and is_new:
            row = row.but(state="stopped", problem=_question(row, claim), answer=None)
            asked.append(claim)
        elif row.problem and row.problem.code == REPEATED:
            row = row.but(problem=None, answer=None)
        rows.append(row)
    return rows, _summary(asked) if asked else None


def _outline(tx: Tx, artifact: ArtifactRow) -> Outline:
    version = versions.get(tx, artifact, artifact.version)
    kind, stored = (artifact.artifact_type, artifact.publish_target), version.outline
    return as_rendered(*kind, version.title, version.content, Outline.model_validate(stored))


def _is_redraft(tx: Tx, artifact: ArtifactRow, own: Outline, other: ArtifactRow) -> bool:
    """Whether its stories are a writer's, from the same document as the other backlog's."""
    ours, theirs = (
        [x.artifact_id for x in row.based_on[:1] if x.artifact_id] for row in (artifact, other)
    )
    is_same = ours == theirs and other.created_by != versions.BY_HAND
    drafted = versions.last_written(tx, artifact) if is_same else None
    written = Outline.model_validate(drafted.outline).items if drafted else []
    return not _names(written).isdisjoint(_names(own.items))


def _names(items: Sequence[Identity]) -> set[str]:
    """Each story's title, and the telling words of its title and sentence."""
    stories = _of_kind(items, "story")
    return {name for each in stories for name in (each.title.casefold(), each.gist) if name}


def _of_kind(items: Sequence[Identity], kind: str) -> list[Identity]:
    return [item for item in items if item.kind == kind]


def _question(row: Row, claim: Claim) -> PublishProblem:
    key = claim.row.external_id
    return PublishProblem(
        code=REPEATED,
        detail=f"“{row.title}” repeats {key}, which another backlog published. Overwrite {key}, "
        "which that backlog then lets go of, or create a second issue.",
        ways_out=["overwrite", "create"],
        url=claim.row.external_url,
        seen=key,
    )


def _summary(asked: Sequence[Claim]) -> PublishProblem:
    keys = ", ".join(claim.row.external_id or "" for claim in asked[:_KEYS_NAMED])
    more = f" and {len(asked) - _KEYS_NAMED} more" * (len(asked) > _KEYS_NAMED)
    return PublishProblem(
        code=REPEATED,
        detail=f"This backlog repeats {keys}{more}, which another backlog published, so "
        "nothing was sent. Say for each whether to overwrite it or to create a second issue.",
    )
