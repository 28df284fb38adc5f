import re

from tests.support.main_job import drafted, main_job, read, revised_and_published
from tests.support.pm import eventually
from tests.support.scripted_model import ScriptedModel, call, calls, shaped


def test_the_main_job_with_no_model(stack, pm):
    main_job(pm, "Field alerts")

    def unpromoted():
        with stack.services.db.autocommit() as tx:
            return tx.value(
                """SELECT count(*) FROM session_ledger JOIN decisions ON decision_id = entry_id
                   WHERE recorded_by = %s AND NOT promoted_to_ltm""",
                (pm.user_id,),
            )

    eventually(lambda: unpromoted() == 0)


def test_a_changed_decision_reaches_the_same_page_and_only_its_issues(pm):
    prd, stories = main_job(pm, "Depot alerts")
    by_hand = prd["content"].replace("\n## ", "\nMy own  note, *as typed*.\n\n## ", 1)
    prd = pm.put(f"/api/artifacts/{prd['artifact_id']}", content=by_hand, version=prd["version"])
    session, push = pm.session("Depot alerts"), pm.items("/api/decisions")[0]

    reply = pm.say(session, "/change D-1 We will ship email in v1 after all because buyers insist")
    assert all(title in reply["reply"] for title in ("Depot alerts PRD", "Depot alerts stories"))
    on_page, on_issues = pm.items(f"/api/decisions/{push['decision_id']}/impact")
    assert on_page["publications"][0]["external_url"] == prd["external_url"]
    (issue,) = on_issues["publications"]

    for artifact in (prd, stories):
        refreshed = pm.act(artifact, "refresh", action="revise")
        assert (refreshed["status"], refreshed["stale"]) == ("review", [])
        preview = pm.get(f"/api/artifacts/{artifact['artifact_id']}/preview")["items"]
        changes = {
            item["item_id"]: item["change"] for item in preview if item["change"] != "unchanged"
        }
        assert set(changes.values()) == {"update"}
        assert artifact is prd or list(changes) == [issue["item_id"]]
        again = pm.act(pm.approve(refreshed), "publish", 202)
        assert (again["status"], again["external_id"]) == ("published", artifact["external_id"])
    page = read(prd["external_url"])
    assert all(words in page for words in ("email in v1 after all", "buyers insist", "My own"))
    assert "email in v1 after all" in read(issue["external_url"])


PRD = (
    "# Alerts PRD\n\n## Problem\n\nAlerts are missed.\n\n## Requirements\n\n- Send by push (D-1).\n"
)
STORIES = """# Alerts stories

## Epic E-1: Alerts

### US-1: Get an alert

As an engineer, I want a push alert so that I act in time (D-1).

**Points:** 3

**Acceptance criteria:**
- It arrives within a minute
"""
SAID = "Push only, since engineers never read email. And we must launch before March."
TURNS = {
    SAID: calls(
        call(
            "write_ledger",
            summary="Push only",
            quote="Push only",
            reasoning="engineers never read email",
        ),
        call(
            "write_ledger",
            entry_type="constraint",
            summary="Launch before March",
            quote="we must launch before March",
        ),
    ),
    "How often should we alert?": call("offer_options", options=["Five a day", "No cap"]),
    "Write the PRD.": call("start_draft", artifact_type="prd", title="Alerts PRD"),
    "Now the stories.": call("start_draft", artifact_type="user_stories", title="Alerts stories"),
    "Remind me why push?": call("read", what="push only"),
}


def script(request):
    if "write_ledger" in request.tools:
        if request.results:
            return "Here is what I have: " + " ".join(request.results)
        return TURNS[request.prompt]
    backlog = "Alerts stories" in request.prompt
    if request.shape == "Edits":
        story = STORIES[STORIES.index("### US-1") :] + "- It waits for an offline phone\n"
        markdown = story if backlog else "## Problem\n\nAlerts are missed at night.\n"
        edit = {"action": "replace", "section": 3 if backlog else 2, "markdown": markdown}
        return shaped(edits=[edit], change_summary="As asked")
    if request.shape:  # memory's engines, off the turn's path
        return shaped()
    return STORIES if backlog else PRD


def test_the_main_job_with_a_model_on_the_openai_wire(new_stack):
    with ScriptedModel(script) as model, new_stack(model=model.settings().model) as stack:
        pm = stack.pm()
        session = pm.session()
        turn = pm.say(session, SAID)
        assert turn["status"] == "done", turn["error"]
        assert "".join(event["text"] for event in pm.events(session, "text")) in turn["reply"]
        options = pm.say(session, "How often should we alert?")["options"]
        pm.say(session, option_id=options[0]["option_id"])
        push, march, cap = pm.items("/api/decisions")
        assert (push["reasoning"], march["kind"]) == ("engineers never read email", "constraint")
        assert (cap["summary"], cap["rejected_options"]) == ("Five a day", ["No cap"])

        prd = revised_and_published(pm, drafted(pm, session, "Write the PRD."), "Mention nights")
        assert re.search("missed at night.*never read email", read(prd["external_url"]), re.S)
        stories = revised_and_published(pm, drafted(pm, session, "Now the stories."), "Offline?")
        _epic, story = stories["publications"]
        assert "offline phone" in read(story["external_url"])
        briefs = [each.prompt for each in model.requests if "write_ledger" not in each.tools]
        assert any("No cap" in brief and "Mention nights" in brief for brief in briefs)
        pm.post(f"/api/sessions/{session}/complete")

        next_day = pm.session()
        assert "never read email" in pm.say(next_day, "Remind me why push?")["reply"]
        assert "never read email" in pm.say(next_day, "/why D-1")["reply"]
        assert model.refused == []
