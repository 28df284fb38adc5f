"""The `dev` templates brought to life on loopback, and a PM's whole job done through them."""

import json
from contextlib import closing
from dataclasses import dataclass
from itertools import product

import psycopg
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from pydantic import SecretStr
from typer import Typer
from typer.testing import CliRunner
from werkzeug import Response

from tests.support.aws.agentcore import HTTP, serving
from tests.support.aws.cloud import Cloud, FunctionError, running
from tests.support.aws.network import reaches
from tests.support.main_job import drafted, read
from tests.support.mcp_client import Editor
from tests.support.memory import Engines
from tests.support.pm import eventually
from tests.support.scripted_model import ScriptedModel, shaped
from whyledger.aws import kms
from whyledger.cli.smoke import smoke
from whyledger.db.database import Database
from whyledger.local.loopback import serve
from whyledger.local.sandbox.app import sandbox_app
from whyledger.projects import connections
from whyledger.projects.connections import OwnConnection

pytestmark = pytest.mark.timeout(900)

PRIVATE, TOKEN = "heron", "the-atlassian-token"
PRD = f"# Alerts\n\n## Channels\n\nPush only, for {PRIVATE} (D-1)."
STORIES = (
    "# Alerts\n\n## Epic E-1: Alerts\n\n### US-1: Push\n\nAs an engineer, I want a push so that I "
    "know.\n\n**Acceptance criteria:**\n\n- It arrives (D-1)\n"
)


def script(request):
    if request.shape == "Report":
        return shaped(
            answer="Pilots muted it [1].", findings=[{"summary": "Muted", "sources": [1]}]
        )
    if request.shape == "Edits":
        edit = {
            "action": "replace",
            "section": 2,
            "markdown": "## Channels\n\nAt night (D-1).",
        }
        return shaped(edits=[edit], change_summary="Said what happens at night.")
    if request.shape:
        return Engines()(request)
    if "write_ledger" in request.tools:
        return f"Tell me more about {PRIVATE}."
    return STORIES if "Alerts stories" in request.prompt else PRD


@pytest.fixture(scope="module")
def cloud(dev, postgres, tmp_path_factory):
    with (
        ScriptedModel(script, provider="bedrock", environ=False) as model,
        serve(sandbox_app()) as site,
        running(
            dev, tmp_path_factory.mktemp("cloud"), postgres, model_url=model.url, site_url=site
        ) as cloud,
    ):
        cloud.model, cloud.site, cloud.created = model, site, cloud.deploy()
        set_token(cloud, TOKEN)
        yield cloud


def role_of(templates):
    return json.loads(templates.functions["api"].environment["WHYLEDGER_AWS_DATABASE"])["user"]


def set_token(cloud, token):
    secret = cloud.templates.runtimes["jira"].environment["WHYLEDGER_AWS_SECRET"]
    keys = json.loads(cloud.secrets.get_secret_value(SecretId=secret)["SecretString"])
    filled = dict(zip(keys, ("pm@site.invalid", token), strict=True))
    cloud.secrets.put_secret_value(SecretId=secret, SecretString=json.dumps(filled))


@dataclass
class Job:
    cloud: Cloud
    refused: dict
    prd: dict
    stories: dict
    mirrored: list
    said: list
    recalled: dict


@pytest.fixture(scope="module")
def job(cloud):
    pm, memory = cloud.pm("pm-a"), cloud.agentcore
    session = pm.session("Alerts")
    pm.say(session, f"/decide Send alerts by push only because {PRIVATE} pilots muted email")
    assert pm.say(session, f"What else does {PRIVATE} need?")["reply"].startswith("Tell me more")
    assert pm.say(session, "/research why pilots muted email")["status"] == "done"

    prd = drafted(pm, session, "/draft prd Alerts PRD")
    prd = pm.approve(pm.act(prd, "review", action="request_revision", feedback="And at night?"))
    set_token(cloud, "expired")
    refused = pm.publish(prd)
    set_token(cloud, TOKEN)
    prd = pm.act(refused, "retry-publish")
    stories = pm.publish(pm.approve(drafted(pm, session, "/draft stories Alerts stories")))

    story = stories["publications"][-1]["external_id"]
    ticket = Editor.of(pm).call("ticket_context", key=story)
    assert ticket["decisions"][0]["reasoning"] == f"{PRIVATE} pilots muted email"
    assert Editor.of(pm, "legacy").call("search", query="push alerts")["documents"]

    assert pm.post("/api/connections/atlassian/test", 200)["ok"]
    pm.post(f"{cloud.site}/sandbox/issues/{story}/edit", criterion="It is loud")
    synced = pm.post(f"/api/artifacts/{stories['artifact_id']}/sync", 200)
    assert synced["publications"][-1]["remote"]["state"] == "edited"
    assert "It is loud" in pm.act(stories, "pull", 200)["content"]

    note = {"external_id": "1", "conversation": "standup", "speaker": "Engineer"}
    note |= {"text": f"The {PRIVATE} gateway is slow", "timestamp": "2025-03-04T10:00:00Z"}
    pm.post("/api/memory/turns", 202, project="Alerts", turns=[note])
    eventually(lambda: "memory" in cloud.invoked)
    assert pm.post("/api/memory/search", query="gateway")["items"][0]["external_id"] == "1"
    pm.call("PUT", "/api/uploads/u/1", json={"content_base64": "THVuY2ggaXMgbGF0ZQ=="})
    pm.post("/api/sources", 201, project="Alerts", name=f"{PRIVATE}.txt", upload_id="u")

    pm.post(f"/api/sessions/{session}/complete")
    eventually(
        lambda: any("findings" in each["text"] for each in pm.events(session, "notice")), 180
    )
    (finding,) = pm.items(f"/api/sessions/{session}/findings")
    pm.post(f"/api/sessions/{session}/findings", keep=[finding["id"]])
    eventually(lambda: "ledger_write" in cloud.invoked and len(memory.texts()) == 2, 180)
    mirrored, said = memory.texts("/projects/pm-a/"), memory.said("pm-a")

    memory.put("/preferences/pm-a/", "Likes short sections")
    next_day = pm.session("Alerts")
    eventually(lambda: pm.items("/api/preferences"))
    pm.say(next_day, "Where were we?")
    recalled = next(
        each for each in reversed(cloud.model.requests) if "Where were we" in each.prompt
    )

    pm.delete(f"/api/sessions/{session}", 204, confirm=True)
    eventually(lambda: not memory.records and cloud.at_rest())
    cloud.run_schedules()
    return Job(cloud, refused, prd, stories, mirrored, said, recalled)


def test_a_draft_is_revised_and_published_with_its_stories(job):
    assert (job.prd["status"], job.prd["version"]) == ("published", 2)
    assert "At night" in read(job.prd["external_url"])
    assert (job.stories["status"], len(job.stories["publications"])) == ("published", 2)


def test_a_replaced_token_works_at_the_next_retry(job):
    assert job.refused["status"] == "publish_failed"
    assert "WHYLEDGER_ATLASSIAN_TOKEN" in job.refused["error"]
    assert job.prd["error"] is None


def test_a_persons_token_is_encrypted_by_the_api_and_decrypted_by_the_writers(
    cloud, postgres, monkeypatch
):
    pm, path = cloud.pm("pm-own"), "/api/connections/atlassian"
    typed = {"email": "own@site.invalid", "token": TOKEN}
    assert "Atlassian Cloud" in pm.put(path, 422, site=cloud.site, **typed)["detail"]
    pm.put("/api/connections/model", 403, model="none")
    assert pm.put(path, 200, site="example.atlassian.net", **typed)["saved"] == ["token"]

    # That site is never called. The sandbox cannot be typed in, so its row is written directly.
    monkeypatch.setattr(kms, "client", lambda _: cloud.kms)
    own = OwnConnection(user_id="pm-own", name="atlassian", address=cloud.site, account="a@b")
    name = cloud.templates.only("RDS::DBCluster")["DatabaseName"]
    with closing(Database(postgres.url(name))) as db, db.autocommit() as tx:
        assert TOKEN not in str(connections.get(tx, "pm-own", "atlassian").secrets)
        for token, works in (("expired", False), (TOKEN, True)):
            connections.save(tx, own.with_secret(kms.Kms("key"), "token", SecretStr(token)))
            assert pm.post(f"{path}/test", 200)["ok"] is works
    page = pm.post(f"{cloud.site}/sandbox/pages", title="Team plan")
    new = {"project": "Own", "url": page["url"]}
    assert pm.post("/api/sources", 201, **new)["title"] == "Team plan"
    kind = {"artifact_type": "prd", "publish_target": "confluence"}
    assert pm.post("/api/artifacts", 201, **new, **kind)["external_id"] == page["id"]
    used = {(caller, action) for caller, action, _ in cloud.calls if action.startswith("kms")}
    assert used == {("api", "kms:Encrypt"), ("confluence", "kms:Decrypt"), ("jira", "kms:Decrypt")}


def test_agentcore_memory_follows_the_session_and_its_erasure(job):
    assert [text.split("\n")[0] for text in job.mirrored] == ["Muted", "Send alerts by push only"]
    assert f"What else does {PRIVATE} need?" in job.said
    assert "Likes short sections" in job.recalled.text
    assert job.cloud.agentcore.said("pm-a") == ["Where were we?"]
    assert job.cloud.agentcore.invalid == job.cloud.model.refused == []


def test_every_function_ran_and_every_runtime_answers_on_its_port(job):
    cloud = job.cloud
    assert cloud.invoked == set(cloud.templates.functions)
    invoked = {each["agentRuntimeArn"] for each in cloud.agentcore.called("InvokeAgentRuntime")}
    assert invoked == set(cloud.agentcore.runtimes)
    for name in cloud.templates.runtimes:
        assert HTTP.get(f"{cloud.urls[name]}/ping").json()["status"].startswith("Healthy")
        assert f"0.0.0.0:{8080 if name == 'orchestrator' else 9000}" in cloud.log(name)


def test_each_role_grants_every_call_that_was_made_with_it(job, prod):
    dev, calls = job.cloud.templates, job.cloud.calls
    assert {caller for caller, _, _ in calls} == set(dev.parts)
    assert [call for call in calls if not dev.allows(dev.parts[call[0]].role, *call[1:])] == []
    for caller, action, resource in calls:
        in_prod = resource.replace("whyledger-dev", "whyledger-prod").replace("_dev_", "_prod_")
        if action.startswith("secretsmanager"):
            assert resource == dev.parts[caller].environment["WHYLEDGER_AWS_SECRET"]
            in_prod = prod.parts[caller].environment["WHYLEDGER_AWS_SECRET"]
        if action.startswith("kms"):
            in_prod = prod.parts[caller].environment["WHYLEDGER_AWS_TOKEN_KEY"]
        assert prod.allows(prod.parts[caller].role, action, in_prod)


def test_every_right_to_agentcore_memory_was_used(job):
    dev = job.cloud.templates
    (granted,) = [
        each["Action"]
        for each in dev.statements(dev.parts["mirror"].role)
        if "CreateEvent" in str(each)
    ]
    assert set(granted) <= {action for caller, action, _ in job.cloud.calls if caller == "mirror"}


def test_each_part_can_reach_what_it_called(job, dev, prod):
    called = {(caller, action.partition(":")[0]) for caller, action, _ in job.cloud.calls}
    for templates, (caller, service) in product((dev, prod), called):
        assert reaches(templates, templates.parts[caller], service), (caller, service)
    assert not reaches(dev, dev.runtimes["jira"], "rds-db")


def test_logs_are_json_with_no_users_text_and_no_secret(job):
    cloud = job.cloud
    with pytest.raises(FunctionError) as failure:
        cloud.invoke("revision", {"run": PRIVATE})
    assert failure.typename == "ValidationError"
    HTTP.post(
        cloud.urls["jira"],
        json={"jsonrpc": "2.0", "id": 1, "method": "message/send", "params": PRIVATE},
    )
    for name in cloud.templates.parts:
        log = cloud.log(name)
        assert PRIVATE not in log
        assert TOKEN not in log
        assert all(isinstance(json.loads(line), dict) for line in log.splitlines()), log
    assert '"exception_name":"ValidationError"' in cloud.log("revision")


def test_the_outbox_alarm_watches_the_metric_that_the_sweep_writes(job, dev):
    (written,) = [
        json.loads(line) for line in job.cloud.log("sweep").splitlines() if "_aws" in line
    ]
    (spec,) = written["_aws"]["CloudWatchMetrics"]
    (alarm,) = [
        each for each in dev.of("CloudWatch::Alarm").values() if "outbox" in each["AlarmName"]
    ]
    assert (alarm["Namespace"], alarm["MetricName"]) == (
        spec["Namespace"],
        spec["Metrics"][0]["Name"],
    )
    assert alarm["Dimensions"] == [{"Name": n, "Value": written[n]} for n in spec["Dimensions"][0]]


def test_turns_go_on_while_agentcore_memory_is_down_and_the_work_is_retried(job, postgres):
    cloud, pm = job.cloud, job.cloud.pm("pm-b")
    faults = cloud.agentcore.faults
    for operation in ("CreateEvent", "BatchCreateMemoryRecords", "RetrieveMemoryRecords"):
        faults[operation] = ["ServiceQuotaExceededException"] * 1000
    assert pm.say(pm.session(), "/decide Ship in May")["status"] == "done"
    eventually(lambda: len(faults["CreateEvent"]) < 1000 and cloud.at_rest())
    assert cloud.agentcore.said("pm-b") == []
    faults.clear()
    with psycopg.connect(postgres.url("whyledger"), autocommit=True) as admin:
        admin.execute("UPDATE outbox SET due_at = now()")
    cloud.invoke("mirror", {})
    assert cloud.agentcore.said("pm-b") == ["/decide Ship in May"]
    assert cloud.agentcore.texts("/projects/pm-b/") == ["Ship in May"]


def test_a_turn_is_answered_although_the_orchestrator_was_throttled(cloud):
    pm = cloud.pm("pm-c")
    session = pm.session()
    cloud.agentcore.faults["InvokeAgentRuntime"] = ["ThrottlingException"]
    assert pm.say(session, "/help")["status"] == "done"
    assert cloud.agentcore.faults["InvokeAgentRuntime"] == []


def test_mcp_takes_a_live_access_token_or_an_id_token_of_the_pool(cloud):
    pm = cloud.pm("pm-mcp")
    made = pm.post("/api/tokens", name="Editor")
    assert cloud.authorized(f"Bearer {made['token']}") == "pm-mcp"
    assert cloud.authorized(f"Bearer {cloud.id_token('pm-mcp')}") == "pm-mcp"
    pm.delete(f"/api/tokens/{made['token_id']}", 204)
    for token in (
        made["token"],
        "x" * 60,
        cloud.id_token("pm-mcp", exp=1),
        cloud.id_token("pm-mcp", token_use="access"),
        cloud.id_token("pm-mcp", iss=f"{cloud.endpoint}/another-pool"),
        cloud.id_token("pm-mcp", key=rsa.generate_private_key(65537, 2048)),
    ):
        assert cloud.authorized(f"Bearer {token}") is None


def test_migrations_run_once_and_neither_a_rollback_nor_a_deletion_touches_them(cloud):
    assert cloud.created["Data"]["Applied"].startswith("0001_core,")
    assert cloud.deploy("Update", OldResourceProperties={"Latest": "0001"})["Data"]["Applied"] == ""
    for kind, old in (("Update", {"Latest": "9999_newer"}), ("Delete", {})):
        before = cloud.counts["migrate"]
        answer = cloud.deploy(kind, OldResourceProperties=old, PhysicalResourceId="as-before")
        assert (answer["PhysicalResourceId"], cloud.counts["migrate"]) == ("as-before", before)


@pytest.mark.parametrize(
    "statement",
    [
        "CREATE TABLE mine (a int)",
        "ALTER TABLE session_ledger DISABLE TRIGGER append_only",
        "TRUNCATE outbox",
        "DELETE FROM schema_migrations",
        "CREATE ROLE another",
    ],
)
def test_the_applications_role_can_only_use_rows(cloud, postgres, statement):
    with (
        psycopg.connect(postgres.url("whyledger"), user=role_of(cloud.templates)) as connection,
        pytest.raises(psycopg.errors.InsufficientPrivilege),
    ):
        connection.execute(statement)


def test_smoke_signs_in_checks_the_deployment_and_leaves_no_session(cloud, monkeypatch):
    def site(request):
        if target := request.headers.get("X-Amz-Target"):
            sent = json.loads(request.data)
            if target.endswith("InitiateAuth") and sent["AuthParameters"]["PASSWORD"] == "right":
                answer = {"ChallengeName": "SOFTWARE_TOKEN_MFA", "Session": "s" * 20}
            elif sent.get("ChallengeResponses", {}).get("SOFTWARE_TOKEN_MFA_CODE") == "123456":
                answer = {"AuthenticationResult": {"IdToken": "pm-d"}}
            else:
                return Response('{"__type": "NotAuthorizedException"}', 400)
            return Response(json.dumps(answer))
        if request.path.startswith(("/api/", "/health")):
            return cloud.gateway(request)
        config = {
            "auth": "cognito",
            "clientId": "c",
            "domain": "https://a.auth.us-east-1.b.invalid",
        }
        return Response(json.dumps(config), content_type="application/json")

    command = Typer()
    command.command()(smoke)
    with serving(site) as url:
        monkeypatch.setenv("AWS_ENDPOINT_URL", url)
        wrong = CliRunner().invoke(command, [url, "--user", "pm-d"], input="wrong\n")
        right = CliRunner().invoke(command, [url, "--user", "pm-d"], input="right\n123456\n")
    assert "Cognito did not sign pm-d in" in wrong.exception.detail
    assert (right.exception, right.output.count("ok  ")) == (None, 7)
    assert cloud.pm("pm-d").items("/api/sessions") == []
