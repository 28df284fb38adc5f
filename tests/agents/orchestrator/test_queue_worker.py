import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import psycopg
import pytest

from tests.support.chat import Chat, services_for
from tests.support.scripted_model import call
from whyledger.agents.children.apps import child_app
from whyledger.agents.orchestrator import code_replies, queue_worker
from whyledger.answers import conflicts
from whyledger.delegation.client import over_http
from whyledger.ledger import queue
from whyledger.local.loopback import serve
from whyledger.memory.system import MemorySystem
from whyledger.runtimes.orchestrator import orchestrator_app
from whyledger.settings import Settings
from whyledger.sources.new_turns import NewTurn


class Killed(BaseException):
    """Stands for the process dying: nothing catches it."""


def die(*_, **__):
    raise Killed


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def work_until_killed(chat, monkeypatch, module, name):
    with monkeypatch.context() as patch:
        patch.setattr(module, name, die)
        with pytest.raises(Killed):
            chat.work()
    with chat.db.autocommit() as tx:
        queue.expire_all(tx)


def test_many_deliveries_answer_each_turn_once_and_in_order(chat):
    for number in range(8):
        chat.send(f"/question Number {number}?")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: chat.work(), range(4)))
    asked = [each.text for each in chat.context().open_questions]
    assert asked == [f"Number {number}?" for number in range(8)]
    assert chat.sql("SELECT lease_until FROM sessions") == [None]


def test_a_commands_writes_and_reply_commit_together(chat, monkeypatch):
    turn_id = chat.send("/decide Bill yearly")
    work_until_killed(chat, monkeypatch, queue, "store_reply")
    assert chat.in_force() == []
    chat.work()
    assert (chat.turn(turn_id).status, len(chat.in_force())) == ("done", 1)


def test_a_decision_commits_before_the_search_for_similar_ones(chat, monkeypatch):
    turn_id = chat.send("/decide Bill yearly because of cash")
    work_until_killed(chat, monkeypatch, conflicts, "compared")
    assert (len(chat.in_force()), chat.turn(turn_id).reply) == (1, None)
    monkeypatch.setattr(conflicts, "compared", die)
    chat.work()
    assert chat.turn(turn_id).reply.count("Recorded decision **D-1**: Bill yearly") == 1
    assert (len(chat.in_force()), len(chat.events("reply"))) == (1, 1)


def test_so_does_one_that_a_model_records(talk, model, monkeypatch):
    model.script = [call("write_ledger", summary="Bill yearly"), "Noted."]
    turn_id = talk.send("Bill yearly")
    work_until_killed(talk, monkeypatch, conflicts, "compared")
    talk.work()
    assert talk.turn(turn_id).reply.startswith("Noted.\n\nRecorded decision **D-1**")
    assert (len(talk.in_force()), len(model.requests)) == (1, 2)


def test_a_search_that_fails_does_not_fail_the_decision(chat, monkeypatch):
    monkeypatch.setattr(conflicts, "compared", lambda *_: 1 / 0)
    assert chat.say("/decide Bill yearly").reply.startswith("Recorded decision")


def test_a_command_that_is_cut_off_several_times_is_still_carried_out(talk, monkeypatch):
    turn_id = talk.send("/decide Bill yearly")
    for _ in range(2 * queue_worker.ATTEMPTS):
        work_until_killed(talk, monkeypatch, code_replies, "by_code")
    talk.work()
    assert (talk.turn(turn_id).status, len(talk.in_force())) == ("done", 1)


def test_a_turn_whose_claim_postgres_lost_is_still_answered_once(chat, monkeypatch):
    turn_id, by_code = chat.send("/decide Bill yearly"), code_replies.by_code

    def after_a_crash(turn):
        chat.sql("UPDATE turns SET status = 'queued', claimed_by = NULL RETURNING 1")
        return by_code(turn)

    monkeypatch.setattr(code_replies, "by_code", after_a_crash)
    chat.work()
    assert (chat.turn(turn_id).status, len(chat.in_force())) == ("done", 1)


@pytest.mark.parametrize(
    ("text", "attempts"),
    [("Boom?", queue_worker.ATTEMPTS), ("/question Boom?", queue_worker.PLAIN_ATTEMPTS)],
)
def test_a_turn_that_keeps_killing_its_worker_is_given_up(talk, monkeypatch, text, attempts):
    poison, following = talk.send(text), talk.send("/help")
    for _ in range(attempts):
        work_until_killed(talk, monkeypatch, code_replies, "by_code")
    talk.work()
    assert [talk.turn(each).status for each in (poison, following)] == ["failed", "done"]


@pytest.mark.parametrize(
    ("first", "status"),
    [
        (call("write_ledger", summary="Bill yearly"), "failed"),
        (call("read", what="decisions"), "done"),
    ],
)
def test_a_cut_off_turn_is_run_again_unless_a_tool_wrote(talk, model, monkeypatch, first, status):
    model.script = [first, "Fine."]
    turn_id = talk.send("Bill yearly")
    work_until_killed(talk, monkeypatch, queue, "store_reply")
    talk.work()
    assert talk.turn(turn_id).status == status
    assert len(talk.in_force()) == (status == "failed")
    assert talk.say("Still there?").reply == "Fine."
    assert model.refused == []


def test_a_worker_that_lost_its_lease_writes_nothing(talk, model):
    def overtaken(_):
        with talk.db.autocommit() as tx:
            queue.expire_all(tx)
            queue.acquire(tx, talk.user_id, talk.session_id)
        return call("write_ledger", summary="Bill yearly")

    model.script = overtaken
    assert talk.say("Bill yearly").status == "running"
    assert (talk.in_force(), talk.events("tool"), len(model.requests)) == ([], [], 1)


def test_the_lease_is_renewed_while_the_model_thinks(talk, model, monkeypatch):
    monkeypatch.setattr(queue_worker, "HEARTBEAT_SECONDS", 0.02)

    def slow(_):
        first = talk.sql("SELECT lease_until FROM sessions")
        until(lambda: talk.sql("SELECT lease_until FROM sessions") > first)
        return "Done thinking."

    model.script = slow
    assert talk.say("Think hard").reply == "Done thinking."


def test_lost_connections_never_fail_a_turn_or_repeat_its_writes(chat, monkeypatch):
    finish, losses = queue.finish, iter(range(queue_worker.ATTEMPTS + 1))

    def flaky(tx, *arguments, **named):
        if next(losses, None) is not None:
            tx.run("SELECT pg_terminate_backend(pg_backend_pid())")
        finish(tx, *arguments, **named)

    monkeypatch.setattr(queue, "finish", flaky)
    assert chat.say("/decide Bill yearly").status == "done"
    assert [each.ref for each in chat.in_force()] == ["D-1"]


def test_a_reply_outlasts_an_outage_after_a_tool_wrote(talk, model, monkeypatch):
    connection, refusals = talk.db._pool.connection, []

    def refusing():
        if refusals:
            raise refusals.pop()
        return connection()

    def then_the_database_goes(_):
        refusals.extend([psycopg.OperationalError("away")] * 4)
        return "Noted."

    monkeypatch.setattr(talk.db._pool, "connection", refusing)
    model.script = [call("write_ledger", summary="Bill yearly"), then_the_database_goes]
    assert talk.say("Bill yearly").reply.startswith("Noted.")
    assert (refusals, len(model.requests), len(talk.in_force())) == ([], 2, 1)


def test_a_tool_that_loses_its_connection_is_repeated(talk, model, monkeypatch):
    mark_wrote, losses = queue.mark_wrote, [True, False]

    def flaky(tx, turn_id):
        if losses and losses.pop():
            tx.run("SELECT pg_terminate_backend(pg_backend_pid())")
        mark_wrote(tx, turn_id)

    monkeypatch.setattr(queue, "mark_wrote", flaky)
    model.script = [*(call("write_ledger", summary=x) for x in ("Bill yearly", "Use euros")), "Ok"]
    assert talk.say("Bill yearly. Use euros.").reply.count("- **D-") == 2
    assert ([each.ref for each in talk.in_force()], losses) == (["D-1", "D-2"], [])


def test_every_fifth_turn_is_a_snapshot_and_only_news_starts_promotion(chat):
    for text in ["/status"] * 5:
        chat.say(text)
    assert chat.sql("SELECT stm_snapshot -> 'turn_count' FROM sessions") == [5]
    assert chat.sql("SELECT machine FROM workflow_runs") == []
    for text in ["/decide Bill yearly", *["/status"] * 9]:
        chat.say(text)
    assert len(chat.entries("checkpoint")) == 3
    assert chat.sql("SELECT epoch FROM workflow_runs WHERE machine = 'promotion'") == [1]


def test_the_runtime_acknowledges_at_once_and_is_busy_until_the_queue_is_empty(talk, model):
    answer = threading.Event()
    model.script = lambda _: answer.wait(60) and "Here."
    turn_id = talk.send("Hello")
    order = {"user_id": talk.user_id, "session_id": str(talk.session_id)}
    with serve(orchestrator_app(talk.services)) as url, httpx.Client(base_url=url) as http:
        assert http.post("/invocations", json=[order]).status_code == 422
        assert [http.post("/invocations", json=order).status_code for _ in range(3)] == [200] * 3
        assert http.get("/ping").json()["status"] == "HealthyBusy"
        answer.set()
        until(lambda: http.get("/ping").json()["status"] == "Healthy")
    assert (talk.turn(turn_id).reply, len(model.requests)) == ("Here.", 1)


def test_another_user_cannot_work_a_queue(chat):
    turn_id = chat.send("/help")
    queue_worker.work_through(chat.services, "pm-b", chat.session_id)
    assert chat.turn(turn_id).status == "queued"


def test_a_commands_turn_does_not_import_strands(database_url):
    program = """
import sys
import whyledger.runtimes.orchestrator
from tests.support.chat import Chat, services_for
from whyledger.settings import Settings
from whyledger.db.database import Database
chat = Chat(services_for(Database(sys.argv[1]), Settings(model="openai:unused")))
print(chat.say("/decide Bill yearly").status, "strands" in sys.modules)
chat.db.close()
"""
    ran = subprocess.run([sys.executable, "-c", program, database_url], capture_output=True)
    assert ran.stdout.split() == [b"done", b"False"], ran.stderr


def test_research_is_given_passages_and_its_result_is_recorded(db):
    with serve(child_app("research", Settings())) as url:
        chat = Chat(services_for(db, Settings(), over_http({"research": url}, "unused")))
        said = NewTurn(external_id="1", conversation="Call", text="Churn doubles after the trial")
        MemorySystem.of_project(chat.services.memory, "pm-a", "Checkout").import_turns([said])
        turn = chat.say("/research churn after the trial")
    assert "Churn doubles after the trial" in turn.reply
    (result,), (finding,) = chat.entries("child_agent_result"), chat.entries("research_finding")
    assert finding.related_entries == [result.entry_id]
    assert finding.summary == said.text
    assert [each.title[:4] for each in chat.events("research")[0].sources] == ["Call"]
    assert chat.record(turn).agent == "research"


def test_a_crashed_child_is_never_a_success(db, model):
    crashed = b'{"result": {"status": {"state": "working"}}}'
    chat = Chat(services_for(db, model.settings(), lambda *_: crashed))
    assert chat.say("/research churn").status == "failed"
    model.script = [
        call("set_plan", goal="Cut churn", steps=["Look into it"]),
        call("research", question="Why churn?", plan_step=1),
        "All researched!",
    ]
    assert "The research failed" in chat.say("Look into churn").reply
    assert chat.context().plan.steps[0].status == "failed"
    assert chat.entries("research_finding") == []
    assert [event.status for event in chat.events("child")] == ["started", "failed"] * 2
