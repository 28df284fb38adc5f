import pytest

from tests.support.actors import in_session
from tests.support.chat import Chat
from whyledger import references
from whyledger.actions import artifacts
from whyledger.actions.artifacts import NewArtifact
from whyledger.agents.orchestrator.commands.table import COMMANDS
from whyledger.agents.orchestrator.syntax import command_in, split_reason


def labels(turn):
    return [option.label for option in turn.options]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ship in May because of the audit", ("Ship in May", "because of the audit")),
        ("Ship in May, BECAUSE: audit", ("Ship in May", "audit")),
        ("Ship in May\r\n  because a because b ", ("Ship in May", "a because b")),
        ("Ship in May because", ("Ship in May", None)),
        ('Rename the "because" field', ('Rename the "because" field', None)),
        ("Ship in May mainly because Bo is away", ("Ship in May", "mainly because Bo is away")),
        ("Push only because nobody reads email", ("Push only", "nobody reads email")),
        ("Never refund just because they ask", ("Never refund just because they ask", None)),
        ("because it is cheap", ("", "it is cheap")),
    ],
)
def test_the_reason_follows_the_first_because(text, expected):
    assert split_reason(text) == expected


@pytest.mark.parametrize("text", ["D-7 x", "d7: x", "[D-07] x", "D 7 - x"])
def test_a_reference_is_read_however_it_is_written(text):
    assert references.split("D", text) == ("D-7", "x")


def test_a_path_is_not_a_command_and_a_word_is_not_a_reference():
    assert command_in("/api/v2 is slow") is None
    assert references.split("D", "D7s are out") == (None, "D7s are out")


def test_a_decision_is_recorded_in_any_letter_case_and_titles_the_session(chat):
    chat.say("/help")
    turn = chat.say("\ufeff  /DECIDE\tNo email in v1   Because it needs a vendor \r\n")
    (decision,) = chat.in_force()
    assert (decision.summary, decision.reasoning) == ("No email in v1", "it needs a vendor")
    assert "D-1" in turn.reply
    assert chat.session().title == "No email in v1"


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("/why yearly billing", "yearly billing"),
        ("/change D-1 Bill monthly because of churn", "Bill monthly"),
        ("/retract d1", "Retract D-1"),
    ],
)
def test_the_first_command_that_is_carried_out_and_has_a_subject_titles_the_session(
    chat, text, title
):
    chat.say("/decide Bill yearly")
    later = Chat(chat.services)
    for each in ("/status", "/draft poem Roses", text, "/question Who pays?"):
        later.say(each)
    assert later.session().title == title


def test_an_alternative_may_hold_an_escaped_bar(chat):
    assert labels(chat.say(r"/choose Free \| Pro | Pro only"))[:2] == ["Free | Pro", "Pro only"]


def test_a_misused_command_says_what_is_wrong_and_changes_nothing(chat):
    for text, expected in {
        "/decide": "/decide X because Y",
        "/decide because": "Say what the decision is",
        "/decide " + "x" * 2001: "at most 2,000",
        "/decied x": "Did you mean `/decide`",
        "/change email is in": "Name the decision",
        "/change D-9 email is in": "no decision D-9",
        "/draft poem Roses": "prd|spec|stories|epic",
        "/draft prd " + "x" * 256: "at most 255",
        "/resolve Q-4": "no open question Q-4",
        "/choose a | a": "different alternatives",
        "/undo": "no recent decision",
    }.items():
        turn = chat.say(text)
        assert turn.status == "done"
        assert expected in turn.reply
    assert chat.in_force() == []


def test_help_lists_every_command(chat):
    reply = chat.say("/help").reply
    assert all(f"`/{name}" in reply for name in COMMANDS)


def test_why_gives_the_reason_the_date_and_what_was_replaced_in_a_later_session(chat):
    chat.say("/constraint No email alerts in v1 because we have no vendor")
    chat.say("/change d1 Email alerts ship in v1 because the vendor signed")
    (now,) = chat.in_force()
    assert now.kind == "constraint"
    later = Chat(chat.services)
    for asked in ("D-2", "email alerts?", "D-1"):
        reply = later.say(f"/why {asked}").reply
        for part in ("the vendor signed", "we have no vendor", str(now.decided_at.year)):
            assert part in reply
    assert "Nothing is recorded" in later.say("/why quantum tunnelling").reply
    assert "Nothing is recorded" in Chat(chat.services, "pm-b").say("/why email alerts").reply


def test_why_finds_a_retracted_decision_and_tells_a_reference_from_a_metric(chat):
    chat.say("/decide Offer gift cards because of Christmas")
    chat.say("/decide Track D1 retention because investors ask")
    chat.say("/retract D-1")
    for asked in ("gift cards", "did we decide d-1?"):
        reply = chat.say(f"/why {asked}").reply
        assert ("because of Christmas" in reply, "retracted on" in reply) == (True, True)
    assert "investors ask" in chat.say("/why D1 retention").reply


def test_recall_goal_impact_and_decisions_report_what_is_there(chat):
    chat.say("The pilot buyer is in Lisbon")
    chat.say("/goal Cut churn")
    chat.say("/decide Bill yearly")
    assert "The pilot buyer is in Lisbon" in chat.say("/recall pilot buyer").reply
    assert "Goal: Cut churn" in chat.say("/status").reply
    assert "No document" in chat.say("/impact D-1").reply
    assert "**D-1**: Bill yearly" in chat.say("/decisions").reply


def test_choosing_records_the_options_and_the_next_message_can_be_the_reason(chat):
    picked = chat.pick(chat.say("/choose Use Stripe | Use Adyen"), "Use Adyen")
    assert ("reply “because …”" in picked.reply, picked.options) == (True, [])
    (entry,) = chat.entries("decision")
    assert (entry.raw_options.presented, entry.reasoning) == (["Use Stripe", "Use Adyen"], None)
    chat.say("Because the fees are lower")
    reply = chat.say("/why D-1").reply
    assert "Why: the fees are lower" in reply
    assert "Turned down: Use Stripe" in reply


def test_a_message_becomes_the_reason_only_if_the_pm_says_so(chat):
    chat.pick(chat.say("/choose Use Stripe | Use Adyen"), "Use Adyen")
    offered = chat.say("Lower fees")
    assert "No reason was given" in chat.say("/why D-1").reply
    chat.pick(offered, "Record as the reason for D-1")
    assert chat.in_force()[0].reasoning == "Lower fees"


def test_a_resembling_decision_is_recorded_and_replaces_only_when_asked(chat):
    chat.say("/decide No email notifications in v1")
    assert chat.say("/decide Bill yearly in euros").options == []
    asked = chat.say("/decide Ship email notifications in v1")
    assert labels(asked) == ["Replace D-1 with D-3", "Keep both"]
    assert len(chat.in_force()) == 3
    chat.pick(asked, "Replace")
    assert [each.ref for each in chat.in_force()] == ["D-2", "D-3"]


def test_a_change_names_what_went_stale_and_offers_a_refresh(chat):
    chat.say("/decide No email in v1")
    chat.say("/decide Bill yearly")
    with chat.db.transaction() as tx:
        for title, text in {"Alerts": "No email (D-1).", "Billing": "Yearly (D-2)."}.items():
            content = f"## Scope\n\n{text}\n\n## Other\n\nMore.\n"
            new = NewArtifact(
                artifact_type="prd", title=title, publish_target="none", content=content
            )
            artifacts.create(tx, in_session(tx, chat.user_id, chat.session_id), new)
    changed = chat.say("/change D-1 Email ships in v1")
    assert "“Alerts”" in changed.reply
    assert "Sections: Scope\n" in changed.reply + "\n"
    assert "Billing" not in changed.reply
    assert "“Alerts” (PRD): D-1 has changed" in chat.say("/refresh").reply
    chat.pick(changed, "Refresh “Alerts”")
    assert [each.status for each in chat.context().artifact_refs] == [
        "revision_requested",
        "review",
    ]


def test_undo_walks_back_and_a_late_click_undoes_nothing_else(chat):
    chat.say("/decide Bill yearly")
    changed = chat.say("/change D-1 Bill monthly")
    chat.say("/retract D-2")
    assert "has changed since" in chat.pick(changed, "Undo D-2").reply
    assert chat.in_force() == []
    chat.say("/undo")
    chat.pick(changed, "Undo D-2")
    assert [each.summary for each in chat.in_force()] == ["Bill yearly"]
    chat.say("/undo")
    assert chat.in_force() == []


def test_amending_rewords_and_because_never_overwrites_unasked(chat):
    chat.say("/decide Bill yaerly")
    chat.say("/because cash flow")
    chat.say("/amend D-1 Bill yearly")
    assert "has a reason already" in chat.say("/because something else").reply
    (decision,) = chat.in_force()
    assert (decision.summary, decision.reasoning) == ("Bill yearly", "cash flow")


def test_questions_are_opened_and_resolved(chat):
    chat.say("/question Which currencies?")
    chat.say("/question Who signs off?")
    assert "Q-2: Who signs off?" in chat.say("/status").reply
    chat.pick(chat.say("/resolve"), "Q-2")
    chat.pick(chat.say("/resolve q1 Euros only because of tax"), "Record the answer")
    assert chat.context().open_questions == []
    assert chat.in_force()[0].summary == "Which currencies? Euros only"


def test_free_text_without_a_model_shows_related_decisions_and_offers_to_record(chat):
    chat.say("/decide Refunds need five days")
    offered = chat.say("Refunds need approval because fraud is up")
    assert "D-1" in offered.reply
    assert len(offered.options) == 3
    assert len(chat.in_force()) == 1
    chat.pick(offered, "Record as a constraint")
    assert chat.context().active_constraints[0].summary == "Refunds need approval"
    too_long = chat.say("word " * 1000)
    assert (too_long.options, "too long" in too_long.reply) == ([], True)


def test_a_draft_goes_to_the_target_of_its_type(chat):
    for text in (
        "/draft PRD Checkout v2",
        "/draft Stories: Cart\nKeep it short",
        "/draft spec",
    ):
        chat.say(text)
    assert [(each.title, each.publish_target) for each in chat.context().artifact_refs] == [
        ("Checkout v2", "confluence"),
        ("Cart", "jira"),
        ("Checkout spec", "confluence"),
    ]


def test_why_tells_the_reason_for_a_retraction_or_an_undo_until_it_is_restored(chat):
    chat.say("/decide Offer SMS because of reach")
    chat.say("/retract D-1 because carriers charge too much")
    assert "- Why it was retracted: carriers charge too much" in chat.say("/why D-1").reply
    for _ in range(2):
        assert "is back in force" in chat.say("/restore d1 because prices fell").reply
    assert "carriers" not in chat.say("/why D-1").reply
    chat.say("/decide Bill yearly")
    chat.say("/undo D-2 wrong project")
    assert "- Why it was undone: wrong project" in chat.say("/why D-2").reply


@pytest.mark.parametrize(
    ("offering", "label", "meanwhile"),
    [
        ("/retract D-1", "Undo retracting", ["/restore D-1", "/retract D-1 because of cost"]),
        ("/change D-1 Bill monthly", "Undo D-2", ["/amend D-2 Bill weekly"]),
        ("/decide Bill yearly in euros", "Replace D-1", ["/amend D-1 Bill yearly by card"]),
        ("Cash flow", "Record as the reason", ["/because D-1 buyers ask for it"]),
    ],
)
def test_an_option_picked_after_its_decision_changed_does_nothing(chat, offering, label, meanwhile):
    chat.pick(chat.say("/choose Bill yearly | Never bill"), "Bill yearly")
    offered = chat.say(offering)
    for text in meanwhile:
        chat.say(text)
    before = chat.in_force()
    assert "has changed since this was offered" in chat.pick(offered, label).reply
    assert chat.in_force() == before


def test_giving_a_reason_does_not_outdate_an_undo(chat):
    chat.say("/decide Bill yearly")
    offered = chat.say("/change D-1 Bill monthly")
    chat.say("/because D-2 of churn")
    assert chat.pick(offered, "Undo D-2").reply.startswith("Undid")
