"""Nothing outdated or unseen is sent, and a change is answered only by someone who saw it."""

import json

import pytest

from tests.support.pm import DEMO_PAGE


def decide(pm, summary, reasoning=None, replaces=None, project="Shop"):
    body = {"summary": summary, "reasoning": reasoning}
    supersedes = replaces and replaces["decision_id"]
    return pm.post("/api/decisions", project=project, supersedes=supersedes, **body)


def change(pm, decision, action, **body):
    return pm.post(f"/api/decisions/{decision['decision_id']}/{action}", **body)


def refs(pm, artifact, field="stale"):
    return [each["ref"] for each in pm.settled(artifact)[field]]


def keep(pm, artifact, *decisions, expect=None, **body):
    ids = [each["decision_id"] for each in decisions]
    return pm.act(artifact, "refresh", expect, action="keep", decision_ids=ids, **body)


def sent(pm, artifact):
    return json.dumps(pm.get(f"/api/artifacts/{artifact['artifact_id']}/preview")["items"])


def test_a_verdict_with_no_version_is_refused_once_there_is_a_second(pm):
    edited = pm.edit(pm.document("One"), "Two")
    for action in ("approve", "reject"):
        refusal = pm.act(edited, "review", 409, action=action, version=None)
        assert (refusal["code"], refusal["current_version"]) == ("wrong_version", 2)
    assert pm.act(pm.document("Other"), "review", action="approve", version=None)["version"] == 1


def test_saving_or_restoring_the_same_text_again_costs_no_approval(pm):
    approved = pm.approve(pm.act(pm.edit(pm.document("One"), "Two"), "versions/1/restore"))
    for again in (pm.edit(approved, "One"), pm.act(approved, "versions/1/restore")):
        assert (again["status"], again["version"]) == ("approved", 3)


def test_stale_text_is_not_published_until_each_change_is_answered(pm):
    push, quiet = decide(pm, "Push only"), decide(pm, "Quiet at night")
    page = pm.approve(pm.document("Push (D-1). Quiet (D-2)."))
    change(pm, push, "retract")
    change(pm, quiet, "retract")
    assert "decision_ids" in pm.act(page, "refresh", 422, action="keep")["detail"]
    for _ in range(2):
        assert refs(pm, keep(pm, page, push)) == ["D-2"]
    refusal = pm.act(page, "publish", 409, target_config=DEMO_PAGE)
    assert (refusal["code"], [each["ref"] for each in refusal["stale"]]) == ("stale", ["D-2"])
    assert pm.publish(keep(pm, page, quiet))["status"] == "published"


def test_an_old_button_clears_only_the_change_that_it_was_offered_for(pm):
    push, quiet = decide(pm, "Push only"), decide(pm, "Quiet at night")
    page, session = pm.document("Push (D-1). Quiet (D-2)."), pm.session("Shop")

    def still_holds(command):
        options = pm.say(session, command)["options"]
        return next(each["option_id"] for each in options if each["label"].endswith("still holds"))

    first = still_holds("/retract D-1")
    change(pm, push, "restore")
    second = still_holds("/change D-1 Email only")
    change(pm, quiet, "retract")
    assert "changed since" in pm.say(session, option_id=first)["reply"]
    assert refs(pm, page) == ["D-1", "D-2"]
    pm.say(session, option_id=second)
    assert refs(pm, page) == ["D-2"]


def test_a_new_summary_makes_text_stale_and_the_old_one_makes_it_fresh(pm):
    logs = decide(pm, "Keep logs for 30 days")
    page = pm.document("We keep logs for 30 days (D-1).")
    change(pm, logs, "amend", summary="Keep logs for 14 days")
    assert refs(pm, page) == ["D-1"]
    change(pm, logs, "amend", summary="Keep logs for 30 days", version=2)
    assert refs(pm, page) == []
    change(pm, logs, "amend", summary="Keep logs for 7 days", version=3)
    keep(pm, page, logs, expect=409)
    keep(pm, page, logs, expect=409, versions={logs["decision_id"]: 2})
    assert keep(pm, page, logs, versions={logs["decision_id"]: 4})["stale"] == []


def test_typing_the_amended_wording_answers_the_amendment(pm):
    logs = decide(pm, "Keep logs for 30 days")
    page = pm.document("We keep logs for 30 days (D-1).\n\nTeh end.")
    change(pm, logs, "amend", summary="Keep logs for 14 days")
    page = pm.edit(page, page["content"].replace("Teh", "The"))
    assert refs(pm, page) == ["D-1"]
    assert pm.edit(page, page["content"].replace("30", "14"))["stale"] == []


@pytest.mark.parametrize(
    "text",
    [
        "The price is a tenner.",
        "We charge 10 dollars a month.",
        "We charge 10 dollars a month. Quiet hours apply (D-2).",
        "It costs a tenner (D-1).",
    ],
)
def test_an_edit_elsewhere_clears_no_change(pm, text):
    price, _ = decide(pm, "Charge 10 dollars a month"), decide(pm, "Quiet at night")
    page = pm.document(f"{text}\n\nTeh end.")
    decide(pm, "Charge 12 dollars a month", replaces=price)
    decide(pm, "Support Safari")
    page = pm.edit(page, page["content"].replace("Teh end.", "The end. Prices follow D-3."))
    assert (refs(pm, page), refs(pm, page, "newer")) == (["D-1"], ["D-4"])


@pytest.mark.parametrize(
    ("way", "expected"),
    [("use_new", "12 dollars"), ("keep", "10 dollars"), ("rewrite", "a dozen dollars")],
)
def test_a_marked_sentence_stops_a_publish_until_it_is_settled(pm, way, expected):
    price = decide(pm, "Charge 10 dollars a month")
    page = pm.document("# Pricing\n\nWe charge 10 dollars a month.\n")
    decide(pm, "Charge 12 dollars a month", replaces=price)
    page = pm.approve(pm.act(page, "refresh", action="revise"))
    assert pm.act(page, "publish", 409, target_config=DEMO_PAGE)["code"] == "unfinished"
    (mark,) = page["marks"]
    answer = {"start": mark["start"], "way": way, "text": "We ask a dozen dollars."}
    settled = pm.act(page, "marks", **answer)
    pm.act(page, "marks", 409, **answer)
    assert (settled["marks"], settled["stale"]) == ([], [])
    assert expected in settled["content"].split("\n")[2]
    assert pm.publish(pm.approve(settled))["status"] == "published"


def test_feedback_stays_beside_the_text_until_it_is_ticked_off(pm):
    page = pm.document("# Alerts\n\nBy push.\n")
    revised = pm.act(page, "review", action="request_revision", feedback="Too vague, frankly")
    assert (revised["version"], revised["content"]) == (2, page["content"])
    (request,) = revised["feedback"]
    assert request["feedback"] == "Too vague, frankly"
    path = f"/api/artifacts/{page['artifact_id']}/feedback/{request['review_id']}"
    assert [len(pm.put(path, done=done)["feedback"]) for done in (True, True, False)] == [0, 0, 1]


def test_gaps_are_listed_and_block_nothing(pm):
    page = pm.approve(pm.document("Intro\n\n[Gap: who pays]\n\n`[Gap: code]`"))
    assert page["gaps"] == [{"line": 3, "text": "who pays"}]
    (warning,) = pm.get(f"/api/artifacts/{page['artifact_id']}/preview")["warnings"]
    assert "who pays" in warning
    assert pm.publish(page)["status"] == "published"


@pytest.mark.parametrize(
    ("text", "tied"),
    [
        ("As in Billing D-1, we invoice.", False),
        ("as in billing D-1", False),
        ("Ledger's D-1 holds.", False),
        ("Invoices go monthly (D-1).\n\n## Decisions\n\n- **D-1** Invoice every month.", False),
        ("See D-1.\n\n| Id | Decision |\n|---|---|\n| D-1 | Invoice every month |", False),
        ("See D-1.\n\n## Decisions\n\n- D-1: Alerts go by push. Why: invoices every month", True),
        ("Totals are rounded (Tax D-1).", False),
        ("It follows D-1 in the Tax project.", False),
        ("### D-1\n\nInvoice every month.", False),
        ("Tax D-1 says so.", False),
        ("- Related: **Payments D-1**", False),
        ("It follows Tax decision D-1.", False),
        ("- D-1: Invoice every month", False),
        ("| Decision | Summary |\n|---|---|\n| D-1 | Invoice every month |", False),
        ("Per D-1, we notify.", True),
        ("Enforces D-1.", True),
        ("Currently D-1 holds.", True),
        ("We buzz (Following D-1).", True),
        ("## D-1 rollout plan", True),
        ("## Decisions\n\n- D-1 applies here too\n- D-1 (agreed on 3 March)", True),
        ("Ensure D-1 is met. However D-1 is costly.", True),
        ("This was decided in D-1.", True),
        ("## Mobile Alerts D-1", True),
        ("- D-1: see the runbook", True),
        ("| Decision | Where |\n|---|---|\n| D-1 | Section 4, nightly job |", True),
        ("We notify (D-1), unlike Billing D-1.", True),
        ("Shop D-1 holds.", True),
        ("D-1 applies to every customer.", True),
    ],
)
def test_a_reference_that_means_another_decision_stays_untied(pm, text, tied):
    decide(pm, "Invoice every month", project="Billing")
    decide(pm, "Use passkeys", project="Sign in")
    push = decide(pm, "Send alerts by push")
    page = pm.edit(pm.document(text), f"A new first line.\n\n{text}")
    assert {each["ref"] for each in page["untied"]} == (set() if tied else {"D-1"})
    change(pm, push, "retract")
    assert refs(pm, page) == ["D-1"] * tied


def test_a_typed_citation_brings_its_reason_and_a_new_reason_is_offered(pm):
    push = decide(pm, "Send alerts by push", "Nobody reads email")
    story = "### US-1: Alert\nAs a nurse, I want to be told (D-1).\n"
    backlog = pm.approve(pm.document(story, "user_stories"))
    assert (backlog["content"], "Nobody reads email" in sent(pm, backlog)) == (story, True)
    change(pm, push, "amend", reasoning="Email is too slow")
    assert (refs(pm, backlog), refs(pm, backlog, "amended")) == ([], ["D-1"])
    assert "too slow" not in sent(pm, backlog)
    refreshed = pm.act(backlog, "refresh", action="revise")
    assert refreshed["amended"] == []
    assert sent(pm, refreshed).count("too slow") == 1
    assert "Nobody reads" not in sent(pm, refreshed)


def test_what_is_live_stays_in_the_impact_whatever_becomes_of_later_versions(pm):
    push = decide(pm, "Send alerts by push")
    live = pm.publish(pm.approve(pm.document("Push (D-1).")))
    decide(pm, "Use SMS", replaces=push)
    waiting = pm.edit(live, "SMS (D-2).")

    def impact():
        found = pm.items(f"/api/decisions/{push['decision_id']}/impact")
        return [(x["stale"], [each["external_id"] for each in x["publications"]]) for x in found]

    assert impact() == [(True, [live["external_id"]])]
    rejected = pm.act(waiting, "review", action="reject")
    assert impact() == [(True, [live["external_id"]])]
    again = pm.publish(pm.approve(pm.act(rejected, "versions/2/restore")))
    assert (again["external_id"], impact()) == (live["external_id"], [])


def test_what_still_held_goes_stale_again_when_the_successor_changes(pm):
    push = decide(pm, "Send alerts by push")
    page = pm.document("Alerts go by push (D-1).")
    both = decide(pm, "Send alerts by push and SMS", replaces=push)
    (seen,) = pm.settled(page)["stale"]
    keep(pm, page, push, changed_in=seen["changed_in"])
    change(pm, both, "amend", reasoning="Some have no app")
    assert refs(pm, page) == []
    decide(pm, "Send alerts by email", replaces=both)
    (impact,) = pm.items(f"/api/decisions/{both['decision_id']}/impact")
    assert (impact["stale"], impact["decision_id"]) == (True, push["decision_id"])
    keep(pm, page, push, expect=409, changed_in=seen["changed_in"])
    assert refs(pm, page) == ["D-1"]


def test_a_change_is_unanswered_while_any_sentence_cites_the_old_decision(pm):
    price = decide(pm, "Charge 10 dollars a seat")
    page = pm.document("We charge 10 dollars (D-1).\n\nIt is a tenner (D-1), yearly.")
    decide(pm, "Charge 15 dollars a seat", replaces=price)
    for old, new in [("10 dollars (D-1)", "15 dollars (D-2)"), ("yearly", "annually")]:
        page = pm.edit(page, page["content"].replace(old, new))
        assert refs(pm, page) == ["D-1"]
    assert pm.edit(page, page["content"].replace("a tenner (D-1)", "more"))["stale"] == []


@pytest.mark.parametrize("cited", [" (D-1)", ""])
@pytest.mark.parametrize("refreshed", [False, True])
@pytest.mark.parametrize("action", ["amend", "retract"])
def test_stories_drafted_from_an_outdated_prd_are_not_published(pm, action, refreshed, cited):
    exports = decide(pm, "Keep exports for 30 days")
    prd = pm.document(f"## Requirements\n\n- FR-1: Keep exports for 30 days{cited}.\n")
    change(pm, exports, action, summary="Keep exports for 14 days")
    pm.approve(pm.act(prd, "refresh", action="revise") if refreshed else prd)
    stories = pm.document(None, "user_stories")
    if "30 days" in stories["content"]:
        pm.act(pm.approve(stories), "publish", 409, target_config={"project": "DEMO"})
    else:
        assert "14 days" in stories["content"] or action == "retract"


def test_an_untied_reference_stays_untied_in_the_stories(pm):
    decide(pm, "Send alerts by push", "Nobody reads email")
    pm.approve(pm.document("## Requirements\n\n- FR-1: Round invoices (Billing D-1).\n"))
    stories = pm.document(None, "user_stories")
    (story,) = (x for x in json.loads(sent(pm, stories)) if "Round invoices" in x["title"])
    assert "Nobody reads" not in str(story)


@pytest.mark.parametrize("way", ["refresh", "marks"])
def test_the_mark_of_a_change_that_was_taken_back_goes_and_the_citation_stays(pm, way):
    push = decide(pm, "Send alerts by push")
    page = pm.document("We buzz phones (D-1).\n")
    change(pm, push, "retract")
    page = pm.act(page, "refresh", action="revise")
    change(pm, push, "restore")
    page = pm.act(page, way, None, action="revise", start=page["marks"][0]["start"], way="keep")
    assert (page["marks"], page["content"].splitlines()[0]) == ([], "We buzz phones (D-1).")


def test_an_amendment_is_answered_only_at_every_sentence_that_cites_it(pm):
    exports = decide(pm, "Keep exports for 30 days")
    page = pm.document("Files go after a month (D-1).\n\nLinks last a month (D-1).\n")
    change(pm, exports, "amend", summary="Keep exports for 14 days")
    page = pm.edit(page, page["content"] + "\nWe keep audit logs for 14 days.\n")
    for _ in range(2):
        assert refs(pm, page) == ["D-1"]
        page = pm.edit(page, page["content"].replace("a month", "14 days", 1))
    assert page["stale"] == []
