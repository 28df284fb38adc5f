import json
import logging
import threading
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

import pytest
from psycopg.conninfo import conninfo_to_dict
from starlette.testclient import TestClient
from werkzeug import Response
from werkzeug.serving import make_ssl_devcert

from tests.support.aws.agentcore import AgentCore, serving
from tests.support.aws.aurora import sign_in
from whyledger.atlassian import issue_skills
from whyledger.aws import aurora, clients, logs, runtime_calls
from whyledger.aws.children import Child
from whyledger.aws.runtime_calls import over_agentcore, wake_orchestrator
from whyledger.aws.settings import Aurora
from whyledger.delegation.client import Children
from whyledger.errors import ChildFailed, Conflict, Unavailable
from whyledger.ledger.queue import WorkQueue
from whyledger.local.loopback import listen, serve, url_of
from whyledger.local.sandbox.app import sandbox_app

ARN = "arn:aws:bedrock-agentcore:us-east-1:123456789012:runtime/whyledger-a1b2c3"


@pytest.fixture
def aim_at(monkeypatch):
    def aim(url):
        monkeypatch.setenv("AWS_ENDPOINT_URL", url)
        clients._client.cache_clear()

    yield aim
    clients._client.cache_clear()


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(hours=0, time=lambda: clock.hours * 3600)
    monkeypatch.setattr(runtime_calls, "time", clock)
    return clock


@pytest.fixture
def service(aim_at):
    service = AgentCore()
    with serving(service) as url, serving(lambda request: Response(request.data)) as echo:
        aim_at(url)
        service.runtimes[ARN] = echo
        yield service
    assert service.invalid == []


@pytest.mark.parametrize(
    ("fault", "failure"),
    [
        ("ThrottlingException", Unavailable),
        ("ServiceQuotaExceededException", Unavailable),
        ("InternalServerException", ChildFailed),
        ("RuntimeClientError", ChildFailed),
        ("AccessDeniedException", ChildFailed),
    ],
)
def test_a_child_is_invoked_once_and_may_be_retried_only_if_it_was_turned_away(
    service, fault, failure
):
    service.faults["InvokeAgentRuntime"] = [fault]
    with pytest.raises(failure, match=fault):
        over_agentcore({"jira": ARN})("jira", b"{}")
    assert len(service.calls) == 1


@pytest.mark.parametrize(
    ("status", "code", "failure"),
    [(429, -32053, Unavailable), (409, -32054, Unavailable), (424, -32055, ChildFailed)],
)
def test_a_refusal_in_json_rpc_is_known_by_its_status(aim_at, monkeypatch, status, code, failure):
    monkeypatch.setattr(runtime_calls, "STARTING_ATTEMPTS", 2)
    refusal = json.dumps({"jsonrpc": "2.0", "id": "1", "error": {"code": code, "message": "No"}})
    with serving(lambda _: Response(refusal, status)) as url:
        aim_at(url)
        with pytest.raises(failure):
            over_agentcore({"jira": ARN})("jira", b"{}")


def test_a_child_whose_machine_is_starting_is_waited_for(service):
    service.faults["InvokeAgentRuntime"] = ["RetryableConflictException"]
    assert over_agentcore({"research": ARN})("research", b"1") == b"1"


def test_a_call_to_a_child_never_meets_a_connection_that_died_while_idle(aim_at):
    class ForgetsConnections(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def handle(self):
            self.handle_one_request()
            self.rfile.read(1)

        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\n" + body)

    with ThreadingHTTPServer(("127.0.0.1", 0), ForgetsConnections) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        aim_at(f"http://127.0.0.1:{server.server_port}")
        send = over_agentcore({"jira": ARN})
        try:
            assert [send("jira", body) for body in (b"1", b"2")] == [b"1", b"2"]
        finally:
            server.shutdown()


def test_a_child_that_cannot_be_reached_surely_did_nothing(aim_at):
    with listen() as closed:
        aim_at(url_of(closed))
    with pytest.raises(Unavailable, match="could not be reached"):
        over_agentcore({"jira": ARN})("jira", b"{}")


def test_calls_to_a_child_share_a_session_and_another_child_is_out_of_reach(service, clock):
    send = over_agentcore({"research": ARN})
    assert [send("research", body) for body in (b"1", b"2")] == [b"1", b"2"]
    with pytest.raises(ChildFailed, match="may not call the jira agent"):
        send("jira", b"{}")
    assert len({params["runtimeSessionId"] for _, params in service.calls}) == 1


def test_a_user_always_reaches_the_same_one_of_a_fixed_few_orchestrators(service, clock):
    sessions = [str(uuid4()) for _ in range(3)]
    for user in [*range(12), *range(12)]:
        wake_orchestrator(ARN, sessions, WorkQueue(user_id=f"pm-{user}", session_id=uuid4()))
    reached = [params["runtimeSessionId"] for _, params in service.calls]
    assert reached[:12] == reached[12:]
    assert {each.rpartition("-")[0] for each in reached} == set(sessions)


def test_a_session_gets_no_new_work_in_the_second_half_of_its_life(service, clock):
    send, sessions = over_agentcore({"jira": ARN}), [str(uuid4())]
    for hours in (0, 3.9, 4):
        clock.hours = hours
        wake_orchestrator(ARN, sessions, WorkQueue(user_id="pm", session_id=uuid4()))
        send("jira", b"{}")
    reached = [params["runtimeSessionId"] for _, params in service.calls]
    assert reached[:2] == reached[2:4]
    assert not set(reached[:2]) & set(reached[4:])


def test_a_writer_follows_its_secret_and_outlives_a_broken_one(aim_at, monkeypatch, caplog):
    secret = {}

    def secrets_manager(_):
        if not secret:
            return Response('{"__type": "AccessDeniedException"}', 400)
        return Response(json.dumps(secret))

    def keyed(token):
        return json.dumps(
            {"WHYLEDGER_ATLASSIAN_EMAIL": "a@b.invalid", "WHYLEDGER_ATLASSIAN_TOKEN": token}
        )

    def check_project(child):
        with TestClient(child) as http:
            children = Children(lambda _, body: http.post("/", content=body).content)
            query = issue_skills.CHECK_PROJECT.request(key="DEMO")
            return children.call(issue_skills.CHECK_PROJECT, query).result

    with serving(secrets_manager) as url, serve(sandbox_app()) as site:
        aim_at(url)
        assert "No Atlassian site" in check_project(Child("jira", "secret")).cause
        monkeypatch.setenv("WHYLEDGER_ATLASSIAN_SITE", site)
        child = Child("jira", "secret")
        for value in (keyed(""), keyed("expired")):
            secret["SecretString"] = value
            assert "WHYLEDGER_ATLASSIAN_TOKEN" in check_project(child).cause
        for value in (keyed("good"), "hunter2", '["hunter2"]', '{"token": "hunter2"}'):
            secret["SecretString"] = value
            assert check_project(child).account_id
    assert "must be a JSON object" in caplog.text
    assert "hunter2" not in caplog.text


@pytest.mark.parametrize("trusted", [True, False])
def test_a_token_goes_only_to_a_server_that_the_authorities_signed(
    postgres, tmp_path, monkeypatch, trusted
):
    servers, other = (make_ssl_devcert(str(tmp_path / name), cn="127.0.0.1") for name in "ab")
    monkeypatch.setattr(aurora, "AUTHORITIES", Path((servers if trusted else other)[0]))
    real, tokens = conninfo_to_dict(postgres.url()), []
    with sign_in(postgres, lambda *token: tokens.append(token), *servers) as port:
        where = {"host": "127.0.0.1", "port": port, "name": real["dbname"], "user": real["user"]}
        cluster = Aurora(**where, connections=1, wait_seconds=30 if trusted else 1)
        db = aurora.as_application(cluster)
        with closing(db), suppress(Unavailable), db.autocommit() as tx:
            assert tx.value("SELECT 1") == 1
    assert bool(tokens) == trusted


def test_an_error_keeps_its_name_and_loses_its_words(capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    words = "the PM's words"

    @logs.logged
    def handler(error, _):
        logging.getLogger("strands.agent").warning("prompt: %s", words, extra={"prompt": words})
        raise error

    for error in (KeyError(words), Conflict(words)):
        with pytest.raises(Exception, match=r"See the log|wrong_state") as raised:
            handler(error, SimpleNamespace(aws_request_id="r-1"))
        assert (raised.typename, raised.value.__context__) == (type(error).__name__, None)
    written = capsys.readouterr().out
    lines = [json.loads(line) for line in written.splitlines()]
    assert [line.get("exception_name") for line in lines] == [None, "KeyError", None]
    assert {line["request_id"] for line in lines} == {"r-1"}
    assert words not in written
