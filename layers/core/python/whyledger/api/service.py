"""Routes about the service itself."""

from aws_lambda_powertools.event_handler.api_gateway import Router
from pydantic import Field

from whyledger.api.request import current
from whyledger.deferred import DeferredModel
from whyledger.publishing.targets import SANDBOX
from whyledger.publishing.writer_calls import site_for

router = Router()


class Health(DeferredModel):
    status: str = "ok"
    agents: list[str] = ["memory", "rag", "full_context"]


class About(DeferredModel):
    user_id: str
    model: str | None
    atlassian_site: str | None = Field(description="Null when publishing goes to the sandbox.")


@router.get("/health", summary="Whether the service is ready")
def health() -> Health:
    # It needs no sign-in, so it must not be able to wake the database on AWS. A laptop's gateway
    # checks the database and the disk before it calls this.
    return Health()


@router.get("/api/about", summary="Who is signed in, and the model and the site that they use")
def about() -> About:
    request = current()
    settings = request.services.acting_for(request.user_id).settings
    with request.reading() as tx:
        site = site_for(request.services, tx, request.user_id)
    return About(
        user_id=request.user_id,
        model=settings.model if settings.has_model else None,
        atlassian_site=None if site.name == SANDBOX else site.url,
    )
