"""A token with scopes, against a site and a gateway on loopback."""

import json

import httpx
import pytest
from pydantic import SecretStr
from werkzeug import Response

from tests.support.aws.agentcore import serving
from whyledger.atlassian import transport
from whyledger.atlassian.access import check_access
from whyledger.atlassian.connection import Connection
from whyledger.atlassian.jira import Jira
from whyledger.atlassian.skills import SiteError
from whyledger.errors import Misconfigured
from whyledger.settings import Settings

SEARCH = "/rest/api/3/search/jql"


class Atlassian:
    """The site takes the token `classic`, and the gateway `scoped`. Others may pass as visitors."""

    def __init__(self):
        self.requests, self.tenant_status, self.cloud_id = [], 200, "c-1"

    def __call__(self, request):
        token = request.authorization and request.authorization.password
        self.requests.append((request.path, token))
        if request.path == "/_edge/tenant_info":
            return Response(json.dumps({"cloudId": self.cloud_id}), self.tenant_status)
        at_gateway = request.path.startswith(("/ex/jira/c-1/rest/", "/ex/confluence/c-1/wiki/"))
        if token == ("scoped" if at_gateway else "classic"):
            return Response(json.dumps({"accountId": "1", "displayName": "Bot", "issues": [1]}))
        if at_gateway and token == "narrow":
            return Response('{"message": "Unauthorized; scope does not match"}', 401)
        if at_gateway or request.path.endswith("/myself"):
            return Response(status=401)
        return Response(json.dumps({"type": "anonymous", "issues": []}))


@pytest.fixture
def atlassian():
    server = Atlassian()
    with serving(server) as url:
        server.url = url
        server.settings = lambda token: Settings(
            atlassian_site=url, atlassian_email="bot@site.invalid", atlassian_token=token
        )
        server.using = lambda token: Connection.of_installation(server.settings(token))
        yield server


def test_a_scoped_token_works_with_no_further_setting(atlassian):
    assert check_access(atlassian.settings("scoped")).count("knows you as Bot") == 2
    assert {token for path, token in atlassian.requests if "tenant" in path} == {None}


def test_a_first_search_is_never_answered_as_for_a_visitor(atlassian):
    http = Jira(atlassian.using("scoped")).http
    assert http.get(SEARCH)["issues"] == [1]
    atlassian.requests.clear()
    http.get(SEARCH)
    assert atlassian.requests == [(f"/ex/jira/c-1{SEARCH}", "scoped")]
    assert http.site == atlassian.url


def test_a_classic_token_stays_on_the_site(atlassian):
    check_access(atlassian.settings("classic"))
    assert not any(path.startswith(("/ex/", "/_edge")) for path, _ in atlassian.requests)


@pytest.mark.parametrize(
    ("token", "cause"),
    [("expired", "Atlassian did not accept"), ("narrow", "lacks a scope.*lacks a scope")],
)
def test_a_token_that_works_nowhere_is_told_why(atlassian, token, cause):
    with pytest.raises(Misconfigured, match=cause):
        check_access(atlassian.settings(token))


def test_a_failed_look_for_the_gateway_is_repeated(atlassian):
    http, atlassian.tenant_status = Jira(atlassian.using("scoped")).http, 503
    with pytest.raises(SiteError) as raised:
        http.send("POST", "/rest/api/3/issue", {})
    assert raised.value.failure.outcome == "resend"
    atlassian.tenant_status = 200
    assert http.get(SEARCH)["issues"] == [1]


def test_a_cloud_id_cannot_lead_elsewhere(atlassian):
    atlassian.cloud_id = "../../other"
    with pytest.raises(Misconfigured, match="did not accept"):
        check_access(atlassian.settings("scoped"))
    assert not any("other" in path for path, _ in atlassian.requests)


def test_a_site_on_the_internet_has_atlassians_gateway():
    def answer(request):
        if str(request.url).startswith(f"{transport.GATEWAY}/ex/jira/c-1/"):
            return httpx.Response(200, json={"accountId": "1"})
        return httpx.Response(200 if "tenant" in request.url.path else 401, json={"cloudId": "c-1"})

    jira = Jira(Connection("https://site.invalid", "bot@site.invalid", SecretStr("scoped")))
    jira.http._client = httpx.Client(transport=httpx.MockTransport(answer))
    assert jira.myself() == {"accountId": "1"}
