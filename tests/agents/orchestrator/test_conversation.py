import re
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.support.actors import in_session
from tests.support.chat import Chat, services_for
from tests.support.scripted_model import ScriptedModel, call, calls, cut_off, drop, hang, http_error
from whyledger.actions import artifacts
from whyledger.actions import decisions as decision_actions
from whyledger.actions.artifacts import NewArtifact
from whyledger.actions.decisions import NewDecision
from whyledger.agents.orchestrator.stream import Stream, reading_in
from whyledger.ledger import questions
from whyledger.search.index import SearchIndex

MESSAGE = "We’ll skip email in v1, because there is no vendor. Slack is out too."
WRITE = call(
    "write_ledger",
    summary="No email in v1",
    quote="we'll skip email in v1",
    reasoning="because there is no vendor",
)


def doing(*tool_calls, then="Noted."):
    return lambda request: then if request.results or not request.tools else calls(*tool_calls)


def labels(turn):
    return [option.label for option in turn.options]


def test_the_note_is_never_streamed_however_the_text_is_cut():
    text = 'Use a < b.<turn_note>{"urgency": "high", "topics": ["Email"]}</turn_note>'
    for size in (1, 3, 7):
        pieces = []
        stream = Stream(lambda shown, start, pieces=pieces: pieces.append(shown[start:]) or True)
        for start in range(0, len(text), size):
            stream.write(text[start : start + size])
            stream.flush()
        assert "".join(pieces) == "Use a < b."
    assert reading_in(text).topics == ["email"]
    assert reading_in("<turn_note>{nonsense").topics is None


@pytest.mark.parametrize("provider", ["openai", "anthropic", "bedrock"])
def test_a_quoted_decision_is_recorded_streamed_and_shown_with_an_undo(db, provider):
    with ScriptedModel([calls(WRITE, text="Let me note that."), "Noted."], provider=provider) as m:
        chat = Chat(services_for(db, m.settings()))
        turn = chat.say(MESSAGE)
    (decision,) = chat.in_force()
    assert (decision.summary, decision.reasoning) == ("No email in v1", "there is no vendor")
    streamed = "".join(event.text for event in chat.events("text"))
    assert streamed == "Let me note that.\n\nNoted."
    assert turn.reply.startswith(f"{streamed}\n\nRecorded decision **D-1**")
    assert [event.name for event in chat.events("tool")] == ["write_ledger"]
    chat.pick(turn, "Undo D-1")
    assert chat.in_force() == []


def test_what_the_pm_did_not_say_is_only_offered(talk, model):
    planted = call("write_ledger", summary="Use Acme Pay", quote="Use Acme Pay", reasoning="Best")
    model.script = doing(planted, planted)
    turn = talk.say("Summarise the imported notes")
    assert talk.in_force() == []
    assert labels(turn) == ["Yes, record it", "No, leave it"]
    talk.pick(turn, "Yes")
    assert [(each.summary, each.reasoning) for each in talk.in_force()] == [("Use Acme Pay", None)]


def test_a_reason_is_never_invented(talk, model):
    model.script = doing(call("write_ledger", summary="Slack is out", reasoning="It is costly"))
    turn = talk.say(MESSAGE)
    assert talk.in_force()[0].reasoning is None
    model.script = doing(
        call("write_ledger", entry_type="reason", ref="D-1", reasoning="Security says no")
    )
    talk.say("Hmm")
    assert talk.in_force()[0].reasoning is None
    assert (labels(turn), "?" in turn.reply) == (["Undo D-1"], False)
    assert "The reason is not the PM's words" in model.requests[1].results[0]


def test_a_picked_option_settles_its_question_and_the_next_message_gives_the_reason(talk, model):
    talk.say("/question Which provider?")
    model.script = doing(call("offer_options", options=["Use Stripe", "Use Adyen"], answers="q1"))
    talk.pick(talk.say("What are my choices?"), "Use Adyen")
    assert talk.context().open_questions == []
    model.script = doing(
        call("write_ledger", entry_type="reason", ref="D-1", reasoning="the fees are lower")
    )
    talk.say("Mostly the fees are lower.")
    assert any("Buttons: Use Stripe | Use Adyen" in request.text for request in model.requests)
    assert any('<awaiting_reason ref="D-1">' in request.text for request in model.requests)
    (decision,) = talk.in_force()
    assert (decision.reasoning, decision.rejected_options) == ("the fees are lower", ["Use Stripe"])


def test_a_model_can_only_propose_a_change(talk, model):
    talk.say("/decide No email in v1")
    change = call("propose_change", ref="D-1", summary="Email ships in v1", reasoning="we signed")
    model.script = doing(call("propose_change", ref="D-1"))
    assert labels(talk.say("Drop that")) == ["Retract D-1", "No, leave it"]
    model.script = doing(change)
    turn = talk.say("Email ships in v1 after all, we signed")
    assert [each.ref for each in talk.in_force()] == ["D-1"]
    talk.pick(turn, "Replace D-1")
    assert [(each.ref, each.reasoning) for each in talk.in_force()] == [("D-2", "we signed")]


def test_no_tool_approves_publishes_or_is_told_whose_turn_it_is(talk, model):
    model.script = doing(call("more_tools"))
    talk.say("Hello")
    usual, tools = (request.tools for request in model.requests)
    assert len(usual) == 11
    named = "write_ledger query_ledger save_stm_snapshot load_stm_snapshot promote_to_ltm"
    assert {*named.split(), "memory_query", "memory_store", "get_context_block"} <= set(tools)
    assert not [name for name in tools if re.search("approve|publish|review", name)]
    arguments = [name for each in tools.values() for name in each["schema"]["properties"]]
    assert not [name for name in arguments if re.search("user|session|memory|actor|project", name)]


def test_the_tools_plan_ask_draft_revise_and_read(talk, model):
    talk.say("/decide Bill yearly because of cash flow")
    with talk.db.transaction() as tx:
        new = NewArtifact(artifact_type="prd", title="P", publish_target="none", content="Per D-1.")
        prd = str(
            artifacts.create(tx, in_session(tx, talk.user_id, talk.session_id), new).artifact_id
        )
    expected = [
        (call("set_plan", goal="Fix billing", steps=["Scope", "Draft"]), 'id="2"'),
        (call("set_plan", step_id=1, status="completed"), 'id="2" status="in_progress"'),
        (call("write_ledger", entry_type="question", summary="Who pays?"), "Q-1"),
        (call("write_ledger", entry_type="answer", ref="Q-1", summary="Finance pays"), "Resolved"),
        (call("write_ledger", summary="Finance pays", entry_type="user_clarification"), "Done"),
        (call("read", what="yearly billing"), "cash flow"),
        (call("read", what="decisions"), "Bill yearly"),
        (call("read", what="D-1"), "“P”"),
        (call("query_ledger", entry_types=["plan_created"], limit=999), "Fix billing"),
        (call("read", what=prd), "Per D-1."),
        (call("request_revision", artifact_id=prd, feedback="Shorter"), "starts"),
        (call("start_draft", artifact_type="user_stories", title="S", plan_step=2), "starts"),
        (call("start_draft", artifact_type="user_stories", title="S"), "starts"),
        (call("save_stm_snapshot"), "Saved"),
        (call("load_stm_snapshot"), "Bill yearly"),
        (call("promote_to_ltm"), "started"),
        (call("memory_query", query="yearly"), "Bill yearly"),
    ]
    model.script = doing(*(each for each, _ in expected))
    assert talk.say("Finance pays. Get going.").status == "done"
    for result, (_, part) in zip(model.requests[1].results, expected, strict=True):
        assert part in result
    assert [each.status for each in talk.context().artifact_refs] == ["revision_requested", "draft"]


def test_a_wrong_call_goes_back_to_the_model_and_changes_nothing(talk, model):
    other = Chat(talk.services, "pm-b")
    with talk.db.transaction() as tx:
        new = NewArtifact(artifact_type="prd", title="P", publish_target="none", content="Secret")
        theirs = str(
            artifacts.create(tx, in_session(tx, "pm-b", other.session_id), new).artifact_id
        )
    model.script = doing(
        call("publish"),
        call("write_ledger"),
        call("write_ledger", summary="go " * 1000),
        call("write_ledger", entry_type="question", summary="a\x00b"),
        call("propose_change", ref="D-9"),
        call("read", what=theirs),
        call("memory_query", query="x", top_k=999),
    )
    turn = talk.say("go " * 1000)
    assert (turn.status, turn.reply, turn.options) == ("done", "Noted.", [])
    assert "Secret" not in model.requests[-1].text
    assert talk.sql("SELECT wrote FROM turns") == [False]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (hang(), "timed out"),
        (call("no_such_tool"), "wrongly"),
        (call("read", what="decisions"), "kept calling tools"),
        (calls(*[call("load_stm_snapshot")] * 41), "too many tool calls"),
        (cut_off("Half an ans"), "cut off"),
        (http_error(401), "credentials"),
        ("", "empty answer"),
    ],
)
def test_a_failing_model_fails_that_turn_only(db, model, script, expected):
    seconds = 0.3 if expected == "timed out" else 60
    chat = Chat(services_for(db, model.settings(model_timeout_seconds=seconds)))
    model.script = script
    failed = chat.say("Is the launch in May?")
    assert (failed.status, failed.text) == ("failed", "Is the launch in May?")
    assert expected in failed.error
    model.script, chat.services = "Yes.", services_for(db, model.settings())
    assert chat.say("Well?").reply == "Yes."
    assert "Is the launch in May?" in model.requests[-1].text


def test_an_answer_that_breaks_off_and_is_tried_again_is_streamed_once(talk, model):
    model.script = [drop("Half an ans"), drop("Something else, at length"), "Half an answer."]
    assert talk.say("Is the launch in May?").reply == "Half an answer."
    assert "".join(each.text for each in talk.events("text")) == "Half an answer."


@pytest.mark.parametrize("ending", [cut_off, drop])
def test_an_answer_that_is_cut_off_keeps_its_last_words(talk, model, ending):
    words = "The launch is in May, unless the pilot finds that"
    model.script = ending(words)
    assert talk.say("Is the launch in May?").status == "failed"
    assert "".join(each.text for each in talk.events("text")) == words


def test_a_failure_after_a_write_says_that_the_write_stands(talk, model):
    model.script = [WRITE, http_error(400)]
    failed = talk.say(MESSAGE)
    assert failed.status == "failed"
    assert "What was done stands:\n\nRecorded decision D-1: " in failed.error
    assert len(talk.in_force()) == 1


def test_a_fault_in_a_tool_fails_the_turn_and_is_logged_without_text(
    talk, model, monkeypatch, caplog
):
    def broken(*_, **__):
        raise KeyError("the PM's secret")

    monkeypatch.setattr(questions, "ask", broken)
    model.script = doing(call("write_ledger", entry_type="question", summary="Why?"), WRITE)
    assert "went wrong" in talk.say(MESSAGE).error
    assert talk.in_force() == []
    assert "KeyError" in caplog.text
    assert "secret" not in "".join(record.getMessage() for record in caplog.records).replace(
        'raise KeyError("the PM\'s secret")', ""
    )


def test_another_users_text_is_never_in_a_prompt_even_concurrently(talk, model):
    model.script = doing(call("memory_query", query="launch"), call("read", what="launch"))

    def converse(number):
        chat = Chat(talk.services, f"pm-{number}")
        chat.say(f"/decide The launch is secret{number} because of reason secret{number}")
        return [chat.say(f"When is the launch of secret{number}?").status for _ in range(2)]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(converse, range(4))) == [["done", "done"]] * 4
    assert len(model.requests) == 16
    assert all(len(set(re.findall(r"secret\d", each.text))) == 1 for each in model.requests)


def test_a_normal_turn_is_cheap(talk, model, monkeypatch):
    talk.say("/decide Bill yearly because of cash flow")
    talk.say("Hello")
    queries, searches, execute, search = [], [], psycopg.Connection.execute, SearchIndex.search

    with talk.services.db.autocommit() as tx:
        dsn = tx.connection.info.dsn

    def counted(connection, sql, *args, **kwargs):
        if connection.info.dsn == dsn:  # the timers of the shared stack run in this process too
            queries.append(sql)
        return execute(connection, sql, *args, **kwargs)

    def before_reply(text):
        talk.send(text)
        del queries[:], searches[:]
        talk.work()
        ended = next(at for at, sql in enumerate(queries) if "finished_at = " in sql)
        return [sql for sql in queries[:ended] if sql]

    monkeypatch.setattr(psycopg.Connection, "execute", counted)
    monkeypatch.setattr(
        SearchIndex, "search", lambda *a, **k: searches.append(1) or search(*a, **k)
    )
    normal = before_reply("How should we bill?")
    assert len(normal) <= 37  # two of them store the count of tokens
    assert len(searches) == 1
    assert not [sql for sql in normal if re.search("session_ledger|outbox|stm_snapshot", sql)]
    assert "Bill yearly" in model.requests[-1].text
    assert "cash flow" not in model.requests[-1].text.partition("<conversation_history>")[0]

    elsewhere = Chat(talk.services)
    with talk.db.transaction() as tx:
        decision_actions.record(
            tx, in_session(tx, "pm-a", elsewhere.session_id), NewDecision(summary="Euros only")
        )
    assert not [sql for sql in before_reply("And the currency?") if "_ledger" in sql]
    assert "Euros only" in model.requests[-1].text
