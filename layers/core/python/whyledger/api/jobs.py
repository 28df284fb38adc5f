"""Work that runs in the background, and the uploads that feed it."""

import time
from base64 import b64decode
from collections.abc import Callable
from typing import Annotated, Any
from uuid import UUID

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.api_gateway import Router
from pydantic import Field, PlainValidator, WithJsonSchema

from whyledger.actions import adoption, connections, imports, pull, sync
from whyledger.actions.imports import ImportedSource
from whyledger.answers import artifact_views
from whyledger.answers.artifact_views import Artifact
from whyledger.api.problems import Problem, problem_of
from whyledger.api.request import current
from whyledger.artifacts import store
from whyledger.db import jobs, uploads
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.delegation.skills import Checked
from whyledger.errors import Invalid

router = Router()

UPLOADS_PATH = "/api/uploads/"
WAIT_SECONDS = 20.0
_LONGEST_PAUSE_SECONDS = 0.25
_ID_CHARS = 100
_PARTS = range(1000)

Result = ImportedSource | Checked | Artifact
"""What a request that waits for a job answers."""


def _artifact(tx: Tx, user: str, artifact_id: UUID | str) -> Artifact:
    return artifact_views.view(tx, store.get_for(tx, user, UUID(str(artifact_id))))


def _source(tx: Tx, user: str, result: Any) -> ImportedSource:
    return imports.answer(tx, user, imports.Result(**result))


_ANSWERS: dict[str, Callable[[Tx, str, Any], Result]] = {
    connections.JOB: lambda tx, user, result: Checked(**result),
    sync.JOB: lambda tx, user, result: _artifact(tx, user, result["artifact_ids"][0]),
    pull.JOB: lambda tx, user, result: _artifact(tx, user, result["artifact_id"]),
    adoption.ARTIFACT_JOB: lambda tx, user, result: _artifact(tx, user, result["artifact_id"]),
    adoption.SOURCE_JOB: _source,
    imports.JOB: _source,
}


def _decoded(given: object) -> bytes:
    try:
        if isinstance(given, str):
            return b64decode("".join(given.split()), validate=True)
    except ValueError:
        pass
    raise ValueError("this is not base64")


Base64 = Annotated[
    bytes, PlainValidator(_decoded), WithJsonSchema({"type": "string", "contentEncoding": "base64"})
]


class Waiting(DeferredModel):
    job_id: UUID


class JobView(Waiting):
    status: jobs.Status
    progress: float = Field(description="From 0 to 1.")
    result: Result | None = Field(description="What the request would have answered.")
    error: Problem | None


class UploadPart(DeferredModel):
    content_base64: Base64


class Upload(DeferredModel):
    upload_id: str
    size: int = Field(description="The bytes received so far.")


@router.get("/api/jobs/<job_id>", summary="How a background job stands")
def get_job(job_id: UUID) -> JobView:
    request = current()
    with request.transaction() as tx:
        job = jobs.get(tx, request.user_id, job_id)
        if not job.finished:
            jobs.restart_expired(tx, job_id)
        return JobView(
            job_id=job_id,
            status=job.status,
            progress=job.progress,
            result=_result(tx, job),
            error=problem_of(job.error.error()) if job.error else None,
        )


@router.put(
    f"{UPLOADS_PATH}<upload_id>/<part>",
    summary="Send one part of a large file, as JSON or as its bytes, under an id of your choice",
)
def put_upload_part(upload_id: str, part: int, body: UploadPart) -> Upload:
    if len(upload_id) > _ID_CHARS or not upload_id.isprintable() or part not in _PARTS:
        raise Invalid(
            f"An upload's id is at most {_ID_CHARS} characters, and its parts count from 0 or 1."
        )
    request = current()
    with request.transaction() as tx:
        size = uploads.put(tx, request.user_id, upload_id, part, body.content_base64)
    return Upload(upload_id=upload_id, size=size)


def now_or_later(status: int, answer: type[Result], description: str) -> Any:
    """The `responses` of a route that ends in `awaited`."""
    answers = {status: (description, answer), 202: ("It is still at work", Waiting)}
    return {
        code: {"description": words, "content": {"application/json": {"model": model}}}
        for code, (words, model) in answers.items()
    }


def awaited(job_id: UUID, status: int) -> Response[Any]:
    """The job's answer with `status`, or its error; or 202, if that takes too long."""
    request, began = current(), time.monotonic()
    while True:
        with request.reading() as tx:
            job = jobs.get(tx, request.user_id, job_id)
            if result := _result(tx, job):
                return Response(status, "application/json", result)
        if job.error:
            raise job.error.error()
        waited = time.monotonic() - began
        if waited >= WAIT_SECONDS:
            location = {"Location": f"/api/jobs/{job_id}"}
            return Response(202, "application/json", Waiting(job_id=job_id), location)
        time.sleep(min(0.01 + waited / 10, _LONGEST_PAUSE_SECONDS))


def _result(tx: Tx, job: jobs.Job) -> Result | None:
    return _ANSWERS[job.kind](tx, current().user_id, job.result) if job.result else None
