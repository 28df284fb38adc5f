"""From sources to a draft that cites them, and on to what is published or forgotten."""

import json
import re

import pytest

from tests.support import trial
from tests.support.memory import Engines
from tests.support.scripted_model import ScriptedModel
from whyledger.actions import evidence

NOTES = (
    "Support: We lose a third of new shops in their first week.\nSales: Setup takes 19 minutes.\n"
)
SAID = "> “We lose a third of new shops in their first week.” — Support (S-1)"


def source(pm, text=NOTES, name="Call.txt", **body):
    return pm.post("/api/sources", 201, project="Shop", name=name, text=text, **body)


def turn_of(pm, citation):
    path = f"/api/sources/{citation['source_id']}/turns"
    turns = pm.items(path, version=citation["source_version"])
    return next(each["text"] for each in turns if each["turn_id"] == citation["turn_id"])


def preview(pm, artifact):
    return pm.get(f"/api/artifacts/{artifact['artifact_id']}/preview")


def test_with_no_model_a_prd_quotes_what_bears_on_it_and_publishes_names(pm):
    brought = trial.bring_in(pm)
    pm.post("/api/decisions", 201, project="Flats", summary="A slot lasts 90 minutes")
    prd = trial.draft(pm)
    content = prd["content"]
    assert sum(fact in content for fact in trial.FACTS) >= 0.8 * len(trial.FACTS)
    assert [each for each in [*trial.CHATTER, "boat", "nine cents"] if each in content] == []
    assert {each["kind"] for each in prd["citations"]} == {"meeting", "document", "decision_record"}
    lines = content.splitlines()
    tickets = next(each for each in prd["citations"] if "130" in lines[each["line"] - 1])
    assert "130 tickets" in turn_of(pm, tickets)

    plan = preview(pm, prd)
    body = plan["items"][0]["body"]
    assert not re.search(r"S-\d", body)
    assert "— Support (Interviews 2026-02-03)" in body
    assert f"({brought['0001-use-mqtt']['title']}, 12 January 2026)" in body
    assert f"({brought['Old']['title']})" in body
    assert any("130 tickets" in x["text"] and x["kind"] == "meeting" for x in plan["quotations"])
    stories = trial.draft(pm, artifact_type="user_stories")
    assert re.findall(r"### US-\d+: (.*)", stories["content"]) == ["A slot lasts 90 minutes"]

    general = trial.draft(pm, title="Flats: PRD v4 (Q3 2026)")["content"]
    assert ("60 days" in general, "boat" in general) == (True, False)
    only = trial.draft(pm, title="Party", based_on=[{"source_id": brought["Summer"]["source_id"]}])
    assert {each["ref"] for each in only["citations"]} == {brought["Summer"]["ref"]}


def test_a_fact_that_is_only_in_a_meeting_reaches_the_writer_with_its_reference(new_stack):
    def script(request):
        if request.shape:
            return Engines()(request)
        ref = re.search(r'<from ref="(S-\d+)"(?:(?!</from>).)*130 tickets', request.prompt, re.S)
        return (
            f"# Laundry\n\nSupport gets 130 laundry tickets a month ({ref[1]})." if ref else "Hi."
        )

    with ScriptedModel(script) as model, new_stack(model=model.env["WHYLEDGER_MODEL"]) as stack:
        pm = stack.pm()
        project = trial.bring_in(pm)["Old"]["project_id"]
        pm.put(f"/api/projects/{project}/brief", content="## Terms\n\nA cellar is a laundry room.")
        session = pm.session("Flats")
        pm.say(session, "Between us, the laundry caretaker is leaving.")
        assert any("A cellar" in x.text and "Between us" in x.prompt for x in model.requests)
        prd = pm.artifact(session, title="Laundry booking")
        (request,) = (each for each in model.requests if "<task>" in each.prompt)
        assert [fact for fact in [*trial.FACTS, "A cellar"] if fact not in request.prompt] == []
        assert "Between us" not in request.text
        assert "nine cents" not in request.text
        assert "130 tickets" in turn_of(pm, prd["citations"][0])


def test_a_fact_that_no_search_finds_is_taken_from_a_meeting_too_long_to_give_whole(
    pm, monkeypatch
):
    monkeypatch.setattr(evidence, "PASSAGES_CHARS", 1_000)
    monkeypatch.setattr(evidence.passages, "find", lambda *_, **__: [])
    source(pm, "Sales: Quite so, yes.\nSupport: Right you are.\n" * 30 + NOTES)
    assert SAID in trial.draft(pm, "Shop", title="Shop PRD")["content"]


def test_a_citation_keeps_its_version_while_its_line_stands(pm):
    first = source(pm)
    prd = pm.document("# Plan\n\nSetup takes 19 minutes (S-1).\n")
    source(pm, NOTES.replace("19", "25"), replaces=first["source_id"])
    edited = pm.edit(prd, "# Plan\n\nSetup is now 25 minutes (S-1).\n\n" + prd["content"][8:])
    assert [turn_of(pm, each) for each in edited["citations"]] == [
        "Setup takes 25 minutes.",
        "Setup takes 19 minutes.",
    ]


@pytest.mark.parametrize(
    ("text", "tied"),
    [
        ("Setup takes 19 minutes, according to S-1.", True),
        ("We file the prospectus in May (S-1).", False),
        ("S-1: Setup takes 19 minutes", False),
        ("Setup takes 19 minutes (S-2). `Setup takes 19 minutes (S-1)`", False),
    ],
)
def test_an_imported_reference_is_tied_only_where_it_means_our_source(pm, text, tied):
    source(pm)
    prd = pm.document(f"# Plan\n\n{text}\n")
    edited = pm.edit(prd, prd["content"].replace("\n\n", "\n\nAlso: "))
    assert bool(prd["citations"]) == bool(edited["citations"]) == tied
    assert ("S-1" not in preview(pm, edited)["items"][0]["body"]) == tied


def test_an_issue_names_the_source_as_it_is_called_now(pm):
    call = source(pm)
    story = "As a shop, I want a quick setup so that I stay."
    backlog = pm.document(
        f"### US-1: Setup in 19 minutes (S-1)\n\n{story}\n\n**Acceptance criteria:**\n\n"
        "- Setup takes under 19 minutes (S-1)\n",
        "user_stories",
    )
    assert "minutes (Call)" in json.dumps(preview(pm, backlog)["items"])
    pm.put(f"/api/sources/{call['source_id']}", title="*Sales* | 3 points", held_at="2026-03-04")
    (item,) = preview(pm, backlog)["items"]
    assert not re.search(r"\bS-1", json.dumps(item))
    assert "(*Sales* | 3 points, 4 March 2026)" in json.dumps(item["body"])
    assert (item["title"], item["points"]) == ("Setup in 19 minutes", None)


@pytest.mark.parametrize("way", ["remove", "keep", "refresh"])
def test_what_was_forgotten_is_not_published_until_the_pm_answers(pm, way):
    path = f"/api/sources/{source(pm)['source_id']}"
    prd = pm.approve(pm.document(f"# Plan\n\n{SAID}\n\nThe end.\n"))
    assert [x["artifact_id"] for x in pm.delete(path, 409)["artifacts"]] == [prd["artifact_id"]]
    pm.delete(path, 204, confirm=True)
    refusal = pm.act(prd, "publish", 409, target_config={"space": "DEMO"})
    assert refusal["forgotten"] == pm.settled(prd)["forgotten"] == ["S-1"]
    prd = pm.edit(prd, prd["content"].replace("Support", "Anna"))
    assert prd["forgotten"] == ["S-1"]

    route = ("refresh", "revise") if way == "refresh" else ("forgotten", way)
    settled = pm.act(prd, route[0], action=route[1])
    assert (settled["forgotten"], settled["status"]) == ([], "review")
    assert ("new shops" in settled["content"], "S-1" in settled["content"]) == (
        way == "keep",
        False,
    )
    assert pm.act(settled, "versions/1/restore")["forgotten"] == ["S-1"]


def test_a_forgotten_turn_flags_its_citation_and_leaves_the_brief(pm):
    path = f"/api/projects/{source(pm)['project_id']}/brief"
    pm.put(path, content=f"## Problem\n\n{SAID}\n\nOur own words.\n")
    prd = pm.document(f"# Plan\n\n{SAID}\n\nSetup takes 19 minutes (S-1).\n")
    pm.delete(f"/api/memory/{prd['citations'][0]['turn_id']}", 204)
    assert [each["forgotten"] for each in pm.settled(prd)["citations"]] == [True, False]
    kept = "## Problem\n\nOur own words.\n"
    assert pm.get(path)["content"] == pm.get(path, version=1)["content"] == kept


def test_what_was_edited_out_of_a_source_is_neither_published_nor_drafted_again(pm):
    first = source(pm)
    pm.put(f"/api/projects/{first['project_id']}/brief", content=f"## Problem\n\n{SAID}\n")
    prd = pm.approve(pm.document(f"# Plan\n\n{SAID}\n\nSetup takes 19 minutes (S-1).\n"))

    def edited_out(text):
        source(pm, text, replaces=first["source_id"])
        return [each["edited_out"] for each in pm.settled(prd)["citations"]]

    assert edited_out(NOTES.replace("week.", "week. Sadly.")) == [False, False]
    assert edited_out(NOTES.replace("Setup", "Setup never")) == [False, True]
    assert edited_out(NOTES.replace("third", "tenth")) == [True, False]
    assert pm.act(prd, "publish", 409, target_config={"space": "DEMO"})["forgotten"] == ["S-1"]
    assert "a third" not in trial.draft(pm, "Shop", title="Shop PRD")["content"]
    settled = pm.act(prd, "forgotten", action="remove")
    assert (settled["content"], settled["forgotten"]) == (
        "# Plan\n\nSetup takes 19 minutes (S-1).\n",
        [],
    )


def test_based_on_names_one_thing_of_this_project(pm, stack):
    theirs = {"source_id": source(stack.pm())["source_id"]}
    new = {"project": "Shop", "artifact_type": "prd", "title": "A", "publish_target": "none"}
    for wrong in (theirs, {}, theirs | {"artifact_id": theirs["source_id"]}):
        pm.post("/api/artifacts", 422, based_on=[wrong], **new)


def test_the_brief_follows_the_version_rule_and_a_draft_of_it_is_not_saved(pm):
    path = (
        f"/api/projects/{trial.bring_in(pm, only='Interviews')['Interviews']['project_id']}/brief"
    )
    draft = pm.get(f"{path}/draft")["content"]
    problem, users, _, terms = draft.split("## ")[1:]
    assert "every machine taken" in problem
    assert "shift workers" in users
    assert "[Gap:" in terms
    assert pm.get(path)["version"] == 0

    assert pm.put(path, content=draft)["version"] == pm.put(path, content=draft)["version"] == 1
    assert pm.put(path, content="Mine")["version"] == 2
    for seen in ({}, {"version": 1}):
        assert pm.put(path, 409, content="Theirs", **seen)["code"] == "wrong_version"
    pm.put(path, 422, content="x" * 20_001, version=2)
    assert (pm.get(path)["content"], pm.get(path, version=1)["content"]) == ("Mine", draft)


def test_the_preview_shows_a_meetings_words_that_are_sent_with_no_citation(pm):
    source(pm)
    said, hidden = '"we lose a third of new shops."', '<!-- "Setup takes 19 minutes" -->'
    plan = preview(pm, pm.document(f'# Plan\n\nAs {said} We say "it is very quick". {hidden}\n'))
    assert [(x["ref"], x["text"]) for x in plan["quotations"]] == [("S-1", said.strip('"'))]
    assert "a third of new shops" in plan["warnings"][-1]


def test_a_decision_cites_its_meeting_which_is_not_quoted_for_it_once_it_has_ended(pm):
    said = "Everyone complains about the forty fields of the signup form."
    call = source(pm, f"{NOTES}Sales: {said}\n", held_at="2026-03-04")
    path = f"/api/sources/{call['source_id']}"
    turn_ids = [pm.items(f"{path}/turns")[-1]["turn_id"]]
    made = pm.post(f"{path}/decisions", 201, turn_ids=turn_ids, summary="Ask for an email only")
    prd = trial.draft(pm, "Shop", title="Shop PRD")
    assert said in prd["content"]
    assert "| 2026-03-04 (S-1) |" in prd["content"]
    assert "2026-03-04 (Call)" in preview(pm, prd)["items"][0]["body"]
    assert pm.publish(pm.approve(prd))["status"] == "published"
    pm.post(f"/api/decisions/{made['decision_id']}/retract")
    assert said not in trial.draft(pm, "Shop", title="Shop PRD")["content"]
    pm.delete(path, 204, confirm=True)
    assert pm.act(prd, "forgotten", action="remove")["forgotten"] == []


def test_stories_are_written_from_a_brought_prd_whose_references_are_its_own(pm):
    pm.post("/api/decisions", 201, project="Shop", summary="Use Stripe")
    text = "# Shop PRD\n\n## Requirements\n\n- A buyer can print a receipt (D-1)\n"
    based_on = [{"source_id": source(pm, text, "Shop PRD.md")["source_id"]}]
    stories = trial.draft(pm, "Shop", "user_stories", based_on=based_on)
    assert "print a receipt" in stories["content"]
    assert (stories["left_out"], "Stripe" in stories["content"]) == (["D-1"], False)
