import threading
from dataclasses import replace
from types import SimpleNamespace

import pytest

from tests.support.pm import eventually
from whyledger.actions import recovery
from whyledger.delegation.briefs import Writing
from whyledger.delegation.client import Children
from whyledger.errors import Overtaken
from whyledger.ledger import runs
from whyledger.local.interpreter import interpreter
from whyledger.workflows.functions import FUNCTIONS


def run_of(stack, artifact):
    with stack.services.db.autocommit() as tx:
        return tx.row(
            "SELECT * FROM workflow_runs WHERE subject_id = %s", (artifact["artifact_id"],)
        )


def waiting(stack, artifact, machine="revision"):
    def with_token():
        run = run_of(stack, artifact)
        return run["task_token"] and run["machine"] == machine and run

    return eventually(with_token)


def executions(artifact):
    """The status of each of the artifact's executions, by epoch."""
    client = interpreter().client
    return {
        int(each["name"].rsplit("-", 1)[1]): each["status"]
        for machine in client.list_state_machines()["stateMachines"]
        for each in client.list_executions(
            stateMachineArn=machine["stateMachineArn"], maxResults=1000
        )["executions"]
        if each["name"].startswith(artifact["artifact_id"])
    }


def revise(pm, artifact):
    return pm.act(artifact, "review", action="request_revision", feedback="Say more about SMS")


@pytest.fixture
def intercept(monkeypatch):
    """Puts `wrapper(proceed, services, event)` around one step of the revision machine."""

    def install(step, wrapper):
        name = "write" if step == "write" else "revision"
        proceed = FUNCTIONS[name]

        def handle(services, event):
            if event["step"] != step:
                return proceed(services, event)
            return wrapper(proceed, services, event)

        monkeypatch.setitem(FUNCTIONS, name, handle)

    return install


def test_verdicts_resume_the_same_execution_by_its_task_token(stack, pm):
    draft = pm.artifact(pm.session())
    first = waiting(stack, draft)
    revised = revise(pm, draft)
    second = waiting(stack, draft)
    assert (revised["version"], second["epoch"]) == (2, 1)
    assert second["task_token"] != first["task_token"]
    pm.approve(revised)
    assert waiting(stack, draft, "publish")["lease_until"] is None
    eventually(lambda: executions(draft) == {1: "SUCCEEDED", 2: "RUNNING"})


def test_a_verdict_before_the_token_is_stored_still_takes_effect(stack, pm, intercept):
    reached, go_on = threading.Event(), threading.Event()

    def held_up(proceed, services, event):
        if event["run"]["epoch"] == 1:
            reached.set()
            go_on.wait(60)
        return proceed(services, event)

    intercept("await_verdict", held_up)
    artifact = pm.artifact(pm.session(), "# Alerts")
    assert reached.wait(60)
    revised = revise(pm, artifact)
    token = waiting(stack, artifact)["task_token"]
    go_on.set()
    eventually(lambda: executions(artifact) == {1: "SUCCEEDED", 2: "RUNNING"})
    assert (revised["version"], run_of(stack, artifact)["task_token"]) == (2, token)


def test_a_dead_token_starts_a_new_execution(stack, pm):
    artifact = pm.artifact(pm.session(), "# Alerts")
    waiting(stack, artifact)
    with stack.services.db.autocommit() as tx:
        sql = "UPDATE workflow_runs SET task_token = 'expired' WHERE subject_id = %s"
        tx.run(sql, (artifact["artifact_id"],))
    assert revise(pm, artifact)["version"] == 2
    assert run_of(stack, artifact)["epoch"] == 2


def test_two_live_executions_never_both_write(stack, pm, intercept):
    """The first writer is slow, its lease runs out, and it comes back after the second is done."""
    reached, go_on, outcomes = threading.Event(), threading.Event(), []

    def slow_first_writer(proceed, services, event):
        def send(child, body):
            reached.set()
            go_on.wait(60)
            return services.children.send(child, body)

        if event["run"]["epoch"] > 1:
            return proceed(services, event)
        try:
            return proceed(replace(services, children=Children(send)), event)
        except Overtaken as error:
            outcomes.append(error)
            raise

    intercept("write", slow_first_writer)
    session = pm.session()
    body = {"artifact_type": "prd", "title": "Alerts", "publish_target": "none"}
    artifact = pm.post(f"/api/sessions/{session}/artifacts", 201, **body)
    assert (artifact["status"], reached.wait(60)) == ("draft", True)
    with stack.services.db.autocommit() as tx:
        tx.run("UPDATE workflow_runs SET lease_until = now() WHERE user_id = %s", (pm.user_id,))
    assert pm.settled(artifact)["version"] == 1  # the poll itself notices the expired lease
    go_on.set()
    eventually(lambda: outcomes and executions(artifact)[1] == "SUCCEEDED")
    assert pm.settled(artifact)["version"] == 1


@pytest.mark.parametrize("crash", [lambda *_: b"<html>Bad gateway", lambda *_: b'{"result": {}}'])
def test_a_crashed_writer_is_a_failed_draft_with_a_way_out(pm, intercept, monkeypatch, crash):
    intercept(
        "write", lambda go, services, event: go(replace(services, children=Children(crash)), event)
    )
    session = pm.session()
    failed = pm.artifact(session)
    assert (failed["status"], failed["version"], failed["content"]) == ("draft", 0, "")
    assert "confluence agent" in failed["error"]
    assert pm.events(session, "child")[-1]["status"] == "failed"
    assert revise(pm, failed)["status"] == "draft"
    monkeypatch.undo()
    written = revise(pm, failed)
    assert (written["status"], written["version"], written["error"]) == ("review", 1, None)


def test_a_step_that_crashes_leaves_the_text_unchanged_with_an_error(pm, intercept):
    artifact = pm.artifact(pm.session(), "# Alerts")
    intercept("write", lambda *_: 1 / 0)
    unchanged = revise(pm, artifact)
    assert (unchanged["status"], unchanged["content"]) == ("review", "# Alerts")
    assert "ZeroDivisionError" in unchanged["error"]


def test_erasing_a_session_ends_its_waiting_executions(stack, pm):
    session = pm.session()
    artifact = pm.artifact(session, "# Alerts")
    waiting(stack, artifact)
    pm.delete(f"/api/sessions/{session}", 204, confirm=True)
    eventually(lambda: executions(artifact) == {1: "SUCCEEDED"})
    assert run_of(stack, artifact) is None


def test_a_lost_start_is_made_up_by_the_sweep(stack, pm, monkeypatch):
    session = pm.session()
    with monkeypatch.context() as patch:
        patch.setitem(stack.services.db.handlers, runs.Start.kind, lambda _: None)
        body = {"artifact_type": "prd", "title": "Alerts", "publish_target": "none"}
        artifact = pm.post(f"/api/sessions/{session}/artifacts", 201, **body)
    assert executions(artifact) == {}
    with stack.services.db.autocommit() as tx:
        tx.run("UPDATE workflow_runs SET lease_until = now() WHERE user_id = %s", (pm.user_id,))
    recovery.revive(stack.services.db)
    waiting(stack, artifact)
    assert executions(artifact) == {2: "RUNNING"}


def writing_as(proceed, services, event, write):
    children = SimpleNamespace(call=lambda _, x: Writing(content=write(x), change_summary="Done"))
    return proceed(replace(services, children=children), event)


@pytest.mark.parametrize("moment", ["before the writer starts", "while it writes"])
@pytest.mark.parametrize("change", ["replaced", "retracted"])
def test_undoing_a_change_stops_the_revision_that_followed_it(pm, intercept, moment, change):
    session = pm.session()
    changed = old = pm.decide(session, "Bill yearly")
    prd = pm.artifact(session, "# PRD\n\nWe bill yearly (D-1).\n")
    if change == "replaced":
        changed = pm.decide(session, "Bill monthly", supersedes=old["decision_id"])
    else:
        pm.post(f"/api/decisions/{old['decision_id']}/retract")
    waiting_undo, briefs = {moment: f"/api/decisions/{changed['decision_id']}/undo"}, []

    def undo_at(now):
        if path := waiting_undo.pop(now, None):
            pm.post(path)

    def write(brief):
        briefs.append(brief)
        undo_at("while it writes")
        return "# PRD\n\nThere is no yearly plan.\n"

    def step(*call):
        undo_at("before the writer starts")
        return writing_as(*call, write)

    intercept("write", step)
    stopped = pm.act(prd, "review", action="request_revision", feedback="Drop the yearly plan")
    assert (stopped["content"], stopped["stale"]) == (prd["content"], [])
    assert (stopped["status"], "D-1 is back in force" in stopped["error"]) == ("review", True)
    assert revise(pm, stopped)["version"] == 2
    assert "Drop the yearly plan" not in briefs[-1].model_dump_json()


def test_a_text_that_restates_what_was_undone_meanwhile_is_stale(pm, intercept):
    session = pm.session()
    pm.decide(session, "Bill yearly")
    prd = pm.artifact(session, "# PRD\n\nWe bill yearly (D-1).\n")
    new = pm.decide(session, "Send every invoice by registered post")

    def write(_):
        pm.post(f"/api/decisions/{new['decision_id']}/undo")
        return f"{prd['content']}\nWe send every invoice by registered post.\n"

    intercept("write", lambda *call: writing_as(*call, write))
    revised = pm.approve(revise(pm, prd))
    assert pm.act(revised, "publish", 409, target_config={"space": "DEMO"})["code"] == "stale"


def test_an_undo_says_that_a_new_draft_goes_on(pm, intercept):
    session, replies = pm.session(), []
    old = pm.decide(session, "Bill yearly")
    pm.artifact(session)
    pm.decide(session, "Bill monthly", supersedes=old["decision_id"])

    def write(_):
        replies.append(pm.say(session, "/undo D-2")["reply"])
        return "# PRD\n\nWe bill monthly (D-2).\n"

    intercept("write", lambda *call: writing_as(*call, write))
    assert pm.artifact(session, if_exists="next_version")["version"] == 2
    assert "is still being drafted again" in replies[0]
