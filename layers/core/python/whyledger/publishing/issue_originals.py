"""What an artifact's issues held when they were adopted or pulled, beyond its Markdown."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx, jsonb

if TYPE_CHECKING:
    from whyledger.documents.markdown.adf_originals import Description
    from whyledger.publishing.items import Rendered


def keep(tx: Tx, artifact: ArtifactRow, descriptions: Mapping[str, Description]) -> None:
    """`descriptions` are by item id. Parts stay for ever, since any version may name them."""
    tx.run(
        """DELETE FROM issue_originals
           WHERE artifact_id = %s AND kind = 'block' AND item_id = ANY(%s) AND value <> '[]'""",
        (artifact.artifact_id, list(descriptions)),
    )
    rows: list[tuple[str, str, str, Any]] = []
    for item_id, each in descriptions.items():
        rows += [("part", "", key, node) for key, node in each.parts.items()]
        rows += [("block", item_id, key, nodes) for key, nodes in each.originals.items()]
    _insert(tx, artifact, rows)


def keep_values(tx: Tx, artifact: ArtifactRow, values: Mapping[str, Any]) -> None:
    """Fields as they were seen in Jira, by their hashes: a later edit is told from these."""
    _insert(tx, artifact, [("field", "", key, [value]) for key, value in values.items()])


def values(tx: Tx, artifact: ArtifactRow, hashes: Collection[str]) -> dict[str, Any]:
    rows = tx.rows(
        """SELECT key, value FROM issue_originals
           WHERE artifact_id = %s AND kind = 'field' AND key = ANY(%s)""",
        (artifact.artifact_id, list(hashes)),
    )
    return {row["key"]: row["value"][0] for row in rows}


def restored(tx: Tx, artifact: ArtifactRow, document: Rendered) -> Rendered:
    """The issues with each part and each unedited block as Jira had it."""
    from whyledger.documents.markdown import adf_originals

    if artifact.publish_target != "jira":
        return document
    kept: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    sql = (
        "SELECT item_id, key, value FROM issue_originals WHERE artifact_id = %s AND kind <> 'field'"
    )
    for row in tx.rows(sql, (artifact.artifact_id,)):
        kept[row["item_id"]][row["key"]] = row["value"]
    items, warnings = [], list(document.warnings)
    for item in document.items:
        if isinstance(item.body, dict):
            body, losses = adf_originals.restored(item.body, kept[""], kept[item.item_id])
            item = item if body is item.body else item.model_copy(update={"body": body})
            warnings += (f"In “{item.title}”: {loss}" for loss in losses)
        items.append(item)
    return document.model_copy(update={"items": items, "warnings": warnings})


def _insert(tx: Tx, artifact: ArtifactRow, rows: Collection[tuple[str, str, str, Any]]) -> None:
    tx.run(
        """INSERT INTO issue_originals
           SELECT %s, each->>0, each->>1, each->>2, each->3 FROM jsonb_array_elements(%s) each
           ON CONFLICT DO NOTHING""",
        (artifact.artifact_id, jsonb(list(rows))),
    )
