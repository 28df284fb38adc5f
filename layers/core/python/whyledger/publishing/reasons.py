"""The reasons that an issue gets for the decisions that its text cites and does not explain."""

from collections import defaultdict
from collections.abc import Sequence

from whyledger import references
from whyledger.artifacts import basis
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.documents.markdown.adf import to_adf
from whyledger.documents.markdown.parse import parse
from whyledger.documents.prose import sentence
from whyledger.publishing.items import Item


def with_reasons(tx: Tx, artifact: ArtifactRow, items: Sequence[Item]) -> list[Item]:
    """In the wording that each had when the version was made, so an approval covers them."""
    ties = basis.of_version(tx, artifact, artifact.version)
    wanted = [tie.decision_id for tie in ties.values() if tie.explained_in]
    entries: defaultdict[str, list[str]] = defaultdict(list)
    for decision in basis.states(tx, artifact.access, wanted) if wanted else []:
        tie = ties[decision.decision_id]
        summary, reason = basis.wording_of(
            tx, artifact.access, tie.decision_id, tie.decision_version
        )
        for item_id in tie.explained_in if reason else []:
            ref = references.ref("D", decision.number)
            entries[item_id].append(
                f"- **{ref}** {sentence(summary)} Why: {sentence(reason or '')}"
            )
    return [_extended(item, entries[item.item_id]) for item in items]


def _extended(item: Item, entries: list[str]) -> Item:
    if not entries or isinstance(item.body, str):
        return item
    added = to_adf(parse("\n".join(["**Decisions:**", "", *entries])).blocks)
    body = item.body | {"content": item.body["content"] + added["content"]}
    return item.model_copy(update={"body": body})
