"""Asking why."""

from aws_lambda_powertools.event_handler.api_gateway import Router
from pydantic import Field

from whyledger.answers import why
from whyledger.answers.why.answer import WhyAnswer
from whyledger.api.request import current
from whyledger.deferred import DeferredModel
from whyledger.limits import Message, Title
from whyledger.projects import projects

router = Router()


class WhyQuestion(DeferredModel):
    question: Message = Field(description="Any words, `D-7`, a Jira key, a URL or a title.")
    project: Title | None = Field(None, description="By default, all of the caller's projects.")


@router.post("/api/why", summary="The decisions and passages that answer a question")
def ask_why(body: WhyQuestion) -> WhyAnswer:
    request = current()
    with request.reading() as tx:
        accesses = projects.selected(tx, request.user_id, body.project)
    return why.ask(request.services.memory, accesses, body.question)
