"""A user's own templates, in place of the built-in ones. They do not expire."""

from pydantic import Field

from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.delegation.briefs import ArtifactType, TemplateType
from whyledger.delegation.templates import builtin_template, check_template
from whyledger.errors import require_version
from whyledger.memory.preferences.owner import Owner


class Template(DeferredModel):
    artifact_type: TemplateType
    content: str = Field(description="The one in use.")
    version: int = Field(description="Rises with each change. It is 0 before the first.")
    custom: bool
    builtin: str


def own(tx: Tx, user_id: str, kind: ArtifactType) -> str | None:
    content: str | None = tx.value(
        "SELECT content FROM templates WHERE user_id = %s AND artifact_type = %s", (user_id, kind)
    )
    return content


def get(tx: Tx, user_id: str, kind: TemplateType) -> Template:
    sql = "SELECT content, version FROM templates WHERE user_id = %s AND artifact_type = %s"
    row, builtin = tx.row(sql, (user_id, kind)) or {}, builtin_template(kind)
    return Template(
        artifact_type=kind,
        content=row.get("content") or builtin,
        version=row.get("version", 0),
        custom=bool(row.get("content")),
        builtin=builtin,
    )


def put(
    tx: Tx, user_id: str, kind: TemplateType, content: str, version: int | None = None
) -> Template:
    check_template(kind, content)
    _replace(tx, user_id, kind, content, version)
    return get(tx, user_id, kind)


def reset(tx: Tx, user_id: str, kind: TemplateType, version: int | None = None) -> None:
    if own(tx, user_id, kind):
        _replace(tx, user_id, kind, None, version)


def _replace(
    tx: Tx, user_id: str, kind: TemplateType, content: str | None, seen: int | None
) -> None:
    """The row outlasts a reset, so that no version's number comes round again."""
    Owner(user_id).lock(tx)
    require_version("this template", seen, get(tx, user_id, kind).version)
    tx.run(
        """INSERT INTO templates AS t VALUES (%s, %s, %s) ON CONFLICT (user_id, artifact_type)
           DO UPDATE SET content = excluded.content, version = t.version + 1
           WHERE t.content IS DISTINCT FROM excluded.content""",
        (user_id, kind, content),
    )
