"""The caller's own Atlassian site and model."""

from typing import Any, get_args

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.api_gateway import Router

from whyledger.actions import connections
from whyledger.answers.connection_views import ConnectionView, view
from whyledger.api.jobs import awaited, now_or_later
from whyledger.api.request import current
from whyledger.db import jobs
from whyledger.db.paging import Page
from whyledger.delegation.skills import Checked
from whyledger.projects.connection_forms import AtlassianForm, ModelForm
from whyledger.projects.connections import Name

router = Router()

_OR_LATER = now_or_later(200, Checked, "The outcome")


@router.get("/api/connections", summary="The site and the model that you use, with no secret")
def list_connections() -> Page[ConnectionView]:
    request = current()
    with request.reading() as tx:
        return Page(items=[view(request.services, tx, request.user_id, x) for x in get_args(Name)])


@router.put("/api/connections/atlassian", summary="Publish with an Atlassian account of your own")
def put_atlassian_connection(body: AtlassianForm) -> ConnectionView:
    return _saved("atlassian", body)


@router.put("/api/connections/model", summary="Use a model of your own, on a laptop")
def put_model_connection(body: ModelForm) -> ConnectionView:
    return _saved("model", body)


@router.delete(
    "/api/connections/atlassian", summary="Go back to the installation's site", status_code=204
)
def delete_atlassian_connection() -> Response[None]:
    return _removed("atlassian")


@router.delete(
    "/api/connections/model", summary="Go back to the installation's model", status_code=204
)
def delete_model_connection() -> Response[None]:
    return _removed("model")


@router.post(
    "/api/connections/atlassian/test",
    summary="Try the site in use; or with a body, that one, saving nothing",
    responses=_OR_LATER,
)
def test_atlassian_connection(body: AtlassianForm) -> Response[Any]:
    return _tested(body)


@router.post(
    "/api/connections/model/test",
    summary="Try the model in use; or with a body, that one, saving nothing",
    responses=_OR_LATER,
)
def test_model_connection(body: ModelForm) -> Response[Any]:
    return _tested(body)


def _saved(name: Name, form: connections.Form) -> ConnectionView:
    request = current()
    with request.transaction() as tx:
        connections.save(request.services, tx, request.user_id, form)
        return view(request.services, tx, request.user_id, name)


def _removed(name: Name) -> Response[None]:
    request = current()
    with request.transaction() as tx:
        connections.remove(request.services, tx, request.user_id, name)
    return Response(204)


def _tested(form: connections.Form) -> Response[Any]:
    request = current()
    with request.transaction() as tx:
        run: jobs.Run = connections.start_test(request.services, tx, request.user_id, form)
    return awaited(run.job_id, 200)
