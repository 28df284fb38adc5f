"""What an artifact's page or issues hold and Markdown cannot. None is ever dropped."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx, jsonb

if TYPE_CHECKING:
    from whyledger.documents.markdown.parts import Part


def of(tx: Tx, artifact: ArtifactRow) -> dict[str, Part]:
    from whyledger.documents.markdown.parts import Part

    rows = tx.rows("SELECT * FROM kept_parts WHERE artifact_id = %s", (artifact.artifact_id,))
    return {row["key"]: Part.model_validate(row) for row in rows}


def add(tx: Tx, artifact: ArtifactRow, parts: Mapping[str, Part]) -> None:
    """One that is known keeps its label, which the text has."""
    rows = [
        part.model_dump() | {"artifact_id": artifact.artifact_id, "key": key}
        for key, part in parts.items()
    ]
    tx.run(
        """INSERT INTO kept_parts SELECT * FROM jsonb_populate_recordset(NULL::kept_parts, %s)
           ON CONFLICT (artifact_id, key) DO UPDATE
           SET markup = excluded.markup, is_block = excluded.is_block""",
        (jsonb(rows),),
    )
