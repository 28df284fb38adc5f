"""A version as the web page shows it: the parse that publishing sends, with its line numbers."""

from uuid import UUID

from aws_lambda_powertools.event_handler.api_gateway import Router
from pydantic import Field

from whyledger.api.request import current
from whyledger.artifacts import store, versions
from whyledger.deferred import DeferredModel

router = Router()


class RenderedVersion(DeferredModel):
    body: str = Field(description="Storage XHTML, with `data-line` on what can be commented on.")
    warnings: list[str]


@router.get(
    "/api/artifacts/<artifact_id>/versions/<number>/rendered",
    summary="One version, rendered for review",
)
def render_version(artifact_id: UUID, number: int) -> RenderedVersion:
    # The parser is slow to import, and most requests never need it.
    from whyledger.api.line_markup import blocks_of
    from whyledger.documents.markdown.parse import parse

    request = current()
    with request.reading() as tx:
        version = versions.get(tx, store.get_for(tx, request.user_id, artifact_id), number)
    document = parse(version.content)
    return RenderedVersion(body=blocks_of(document.blocks), warnings=list(document.warnings))
