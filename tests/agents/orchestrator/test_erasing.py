"""What is erased or forgotten leaves every reply, option, notice and prompt."""

from threading import current_thread

import pytest

from tests.support.chat import Chat, services_for
from tests.support.memory import tables_holding
from tests.support.scripted_model import call, shaped
from whyledger.actions import artifacts, erasure
from whyledger.actions import sessions as session_actions
from whyledger.actions.briefs import writing_brief
from whyledger.actions.subjects import subject_of
from whyledger.agents.children.apps import child_app
from whyledger.artifacts import store
from whyledger.db.database import Tx
from whyledger.delegation.client import over_http
from whyledger.ledger import events
from whyledger.ledger.project_ledger import Actor
from whyledger.local.loopback import serve
from whyledger.memory import promotion
from whyledger.memory.system import MemorySystem
from whyledger.settings import Settings
from whyledger.sources.new_turns import NewTurn

SECRET = "Finance will buy Zanzibar after the trial"


def do(chat, action, *arguments, **named):
    with chat.db.transaction() as tx:
        return action(tx, chat.user_id, chat.session_id, *arguments, **named)


def erase(chat, **how):
    do(chat, erasure.erase_session, confirm=True, **how)


def everything_shown(chat):
    with chat.db.autocommit() as tx:
        return str(events.after(tx, chat.session_id, 0, 1000))


def hear(chat, *texts):
    """Import the texts, and return a function that forgets the first."""
    memory = MemorySystem(chat.services.memory, chat.user_id, chat.project_id)
    memory.import_turns(
        [
            NewTurn(external_id=text, conversation=f"Call {n}", text=text)
            for n, text in enumerate(texts)
        ]
    )
    (first,) = [x for x in memory.search(texts[0], ["L1"]).items if x.text == texts[0]]
    return lambda: memory.forget(first.id)


@pytest.fixture
def other(chat):
    """A second session, which has quoted all the work of the first in every way there is."""
    chat.pick(chat.say("/choose Yak | Gnu"), "Yak")
    chat.say("/because D-1 Emus")
    chat.say("/question Okapi?")
    with chat.db.transaction() as tx:
        new = artifacts.NewArtifact(
            artifact_type="prd",
            title="Tapir",
            publish_target="none",
            content="## Dingo\n\nSee D-1.",
        )
        artifacts.create(tx, Actor(chat.session().access(tx), chat.session_id), new)
    other = Chat(chat.services)
    other.say("/question Who signs?")
    for text in ("/why D-1", "/decisions", "/impact D-1", "/status", "/recall D-1"):
        other.say(text)
    other.pick(other.say("/resolve"), "Q-1")
    other.pick(other.say("/change D-1 Bill monthly"), "“Tapir” (PRD) still holds")
    other.say("/why D-2")
    do(other, session_actions.move, "pause")
    do(other, session_actions.move, "resume")
    return other


WORDS = ("Yak", "Gnu", "Emus", "Okapi", "Tapir", "Dingo")


def test_erasing_a_session_takes_its_work_out_of_the_other_sessions(chat, other):
    assert all(word in everything_shown(other) for word in WORDS)
    erase(chat)
    assert {word: tables_holding(chat.db, word) for word in WORDS} == {word: [] for word in WORDS}
    replies = [each.text for each in other.events("reply")]
    assert replies[1].startswith("**D-1** (decision): [erased]\n\n- Why: [erased]")
    assert "**D-2**: Bill monthly\n\nIt replaces D-1: [erased]" in everything_shown(other).replace(
        "\\n", "\n"
    )
    assert "“[erased]” (PRD) still holds" in [each.text for each in other.events("message")]
    assert "Who signs?" in other.events("notice")[-1].text


def test_keeping_the_work_leaves_it_shown_in_the_other_sessions(chat, other):
    chat.say("Between us, the Wombat deal is off")
    before = everything_shown(other)
    recalled = other.say("/recall deal is off")
    assert "Wombat" in recalled.reply
    erase(chat, keep_work=True)
    assert everything_shown(other).startswith(before[:-1])
    assert other.turn(recalled.turn_id).reply.endswith("[erased]")
    assert tables_holding(chat.db, "Wombat") == []


def test_an_old_reply_keeps_the_wording_of_its_time(chat):
    first = chat.say("/decide Bill yearly because of cash")
    second = chat.say("/amend D-1 Bill each year because buyers ask")
    chat.say("/amend D-1 Bill annually")
    assert [chat.turn(each.turn_id) for each in (first, second)] == [first, second]
    assert chat.sql("SELECT count(*) FROM turns WHERE reply::text LIKE '%Bill%'") == [0]


def test_a_page_of_events_takes_three_queries_at_most(other, monkeypatch):
    other.say("/amend D-2 Bill each month")
    asked, rows = [], Tx.rows
    monkeypatch.setattr(Tx, "rows", lambda *given: asked.append(current_thread()) or rows(*given))
    assert len(other.events("reply")) > 10
    # Another file's server may be at work in this process meanwhile.
    assert sum(thread is current_thread() for thread in asked) == 3


def test_an_undone_preference_leaves_the_reply_that_repeated_it(chat):
    remembered = chat.say("/prefer Short stories")
    chat.pick(remembered, "Undo")
    assert chat.turn(remembered.turn_id).reply == "Remembered, for every project: [forgotten]"


def test_prose_that_retold_a_forgotten_item_goes_and_prose_that_ignored_it_stays(talk, model):
    forget = hear(talk, SECRET)
    model.script = ["They are after Zanzibar.", "Lunch is at noon.", "As I said: Zanzibar."]
    said = [talk.say(x) for x in ("What will finance buy?", "Will finance buy lunch?", "Again?")]
    assert all(SECRET in request.text for request in model.requests[:2])
    forget()
    assert [talk.turn(each.turn_id).reply for each in said] == [
        *("[forgotten]", "Lunch is at noon.", "[forgotten]")
    ]
    assert tables_holding(talk.db, "Zanzibar") == []


def test_what_goes_while_the_model_writes_is_never_stored(talk, model):
    forget = hear(talk, SECRET)
    model.script = lambda _: forget() or "They are after Zanzibar."
    assert talk.say("What will finance buy?").reply == "[forgotten]"
    assert tables_holding(talk.db, "Zanzibar") == []


def test_a_models_prose_options_and_next_prompt_lose_an_erased_decision(talk, model):
    talk.say("/decide Use Yak because Emus charge less")
    other = Chat(talk.services)
    model.script = [
        call("read", what="D-1"),
        call("offer_options", options=["Ask Emus for a discount", "Wait a month"]),
        "It came down to what Emus wanted.",
        "Fine.",
    ]
    turn = other.say("Remind me of the vendor")
    erase(talk)
    assert (tables_holding(talk.db, "Emus"), tables_holding(talk.db, "Yak")) == ([], [])
    after = other.turn(turn.turn_id)
    assert (after.reply, after.options[0].label) == ("[erased]", "[erased]")
    assert "Nothing was changed" in other.pick(after, "[erased]").reply
    other.say("And now?")
    assert "Emus" not in model.requests[-1].text


def test_a_failed_turns_receipt_and_unfinished_text_are_erased_too(talk, model):
    talk.say("/question Okapi?")
    other = Chat(talk.services)
    model.script = [
        call("write_ledger", entry_type="answer", ref="Q-1", summary="Never"),
        call("no_such_tool"),
    ]
    turn = other.say("Never")
    assert "Resolved Q-1: Okapi?" in turn.error
    erase(talk)
    assert "Resolved Q-1: [erased]" in other.turn(turn.turn_id).error
    assert tables_holding(talk.db, "Okapi") == []


@pytest.mark.parametrize("with_model", [False, True])
def test_a_forgotten_turn_leaves_the_research_that_quoted_it(db, model, with_model):
    def report(request):
        one, other = (
            (1, 2) if request.text.find("Zanzibar") < request.text.find("Churn") else (2, 1)
        )
        claims = [
            {"summary": "An island is to be bought: Zanzibar", "sources": [one]},
            {"summary": "Churn doubles", "sources": [other]},
        ]
        return shaped(answer=f"Zanzibar [{one}]", findings=claims)

    model.script = report
    with serve(child_app("research", model.settings() if with_model else Settings())) as url:
        chat = Chat(services_for(db, Settings(), over_http({"research": url}, "unused")))
        forget = hear(chat, SECRET, "Churn doubles after the trial")
        turn = chat.say("/research after the trial")
        with db.transaction() as tx:
            found = promotion.findings(tx, chat.session_id)
        assert ("Zanzibar" in turn.reply, len(found)) == (True, 2)
        assert "session_ledger" not in tables_holding(db, "Zanzibar")
        with db.transaction() as tx:
            promotion.keep_findings(tx, chat.session(), [each.id for each in found])
        chat.say("/research after the trial")

        forget()
        assert tables_holding(db, "Zanzibar") == []
        assert "[forgotten]" in chat.turn(turn.turn_id).reply
        chat.say("/draft prd Trial")
        with db.transaction() as tx:
            left = promotion.findings(tx, chat.session_id)
            (draft,) = store.all_in(tx, chat.session().access(tx))
            brief = writing_brief(tx, draft, subject_of(tx, draft))
        assert left[0].kept
        assert {each.text[:13] for each in brief.sources} == {"Churn doubles"}
        assert {each.summary[:13] for each in left} == {"Churn doubles"}


def test_a_summary_of_replies_that_quoted_erased_work_is_dropped(talk, model):
    talk.say("/question Okapi?")
    other = Chat(talk.services)
    model.script = lambda request: "Fine." if request.tools else "They asked about Okapi."
    for text in [*["/status"] * 9, "Hello"]:
        other.say(text)
    assert "session_histories" in tables_holding(talk.db, "Okapi")
    erase(talk)
    assert tables_holding(talk.db, "Okapi") == []
