"""What a document covers, where each decision goes in it, and what happens to what is dropped."""

from uuid import uuid4

import pytest

from whyledger.documents.sections import Document


class Project:
    def __init__(self, pm):
        self.pm, self.name = pm, f"Billing {uuid4().hex[:6]}"

    def decide(self, summary, reasoning=None, **body):
        body |= {"project": self.name, "summary": summary, "reasoning": reasoning}
        return self.pm.post("/api/decisions", 201, **body)

    def do(self, decision, action, **body):
        path = f"/api/decisions/{decision['decision_id']}"
        if action == "amend":
            body["version"] = self.pm.get(path)["version"]
        return self.pm.post(f"{path}/{action}", **body)

    def draft(self, artifact_type="prd", content=None, **body):
        return self.pm.document(content, artifact_type, self.name, **body)

    def refresh(self, artifact):
        return self.pm.act(self.pm.settled(artifact), "refresh", action="revise")

    def tag(self, artifact, *tags):
        return self.pm.put(f"/api/artifacts/{artifact['artifact_id']}/tags", tags=tags)

    def lag(self, artifact):
        now = self.pm.settled(artifact)
        kinds = ("stale", "newer", "amended", "uncovered", "answered")
        return {kind: [each["ref"] for each in now[kind]] for kind in kinds if now[kind]}


@pytest.fixture
def project(pm):
    return Project(pm)


def under(artifact, heading):
    return Document.read(artifact["content"], backlog=False).named(heading).body


def stories(pm, backlog):
    items = pm.get(f"/api/artifacts/{backlog['artifact_id']}/preview")["items"]
    return [each["title"] for each in items if each["kind"] == "story"]


def test_a_tagged_document_follows_only_its_subject_and_its_stories_inherit_that(pm, project):
    project.decide("Retry a failed card three times", tags=["dunning"])
    tax = project.decide("Collect VAT at checkout", tags=["tax"])
    untagged = project.decide("Send reminders from the billing address")
    project.decide("Keep card data in the EU", kind="constraint")
    prd = project.draft(tags=["#Dunning"])
    assert [f"D-{n}" in prd["content"] for n in (1, 2, 3, 4)] == [True, False, False, True]
    project.draft(tags=["tax"])
    project.decide("Show prices with tax", tags=["tax"])
    assert project.lag(prd) == {}

    project.do(untagged, "amend", tags=["dunning"])
    assert project.lag(prd) == {"newer": ["D-3"]}
    prd = project.refresh(prd)
    assert "billing address (D-3)" in under(prd, "Requirements")
    project.do(untagged, "amend", tags=["dunning", "email"], outcome="Fewer bounces")
    assert project.lag(prd) == {}

    backlog = project.draft("user_stories", based_on=[{"artifact_id": prd["artifact_id"]}])
    assert (backlog["tags"], len(stories(pm, backlog))) == (["dunning"], 2)
    assert stories(pm, project.draft("user_stories", tags=["tax"])) == [tax["summary"]]


def test_narrowing_a_document_takes_out_the_templates_lines_and_keeps_the_pms(pm, project):
    project.decide("Retry a failed card three times", tags=["dunning"])
    project.decide("Collect VAT at checkout", tags=["tax"])
    invoices = project.decide("Number invoices by year", tags=["tax"])
    prd = project.draft()
    own = "Reminders quote the invoice number (D-3)."
    prd = pm.edit(prd, prd["content"].replace("## Users\n", f"## Users\n\n{own}\n"))
    assert project.tag(prd, "dunning", "duning")["unused_tags"] == ["duning"]
    assert project.lag(prd) == {"uncovered": ["D-2", "D-3"]}
    prd = project.refresh(prd)
    assert ("VAT" in prd["content"], own in prd["content"], project.lag(prd)) == (False, True, {})

    project.decide("Number invoices by month", supersedes=invoices["decision_id"])
    assert project.lag(prd) == {"stale": ["D-3"]}
    assert project.refresh(prd)["marks"][0]["replaced_by"] == "D-4"
    project.tag(prd)
    assert "D-2" in project.lag(prd)["newer"]


def test_a_text_that_cites_nothing_rests_on_what_it_covers_today(pm, project):
    retry = project.decide("Retry a failed card three times")
    tax = project.decide("Collect VAT at checkout", tags=["tax"])
    prd = project.draft(content="We chase late payers.", tags=["dunning"])
    project.do(tax, "retract")
    assert pm.items(f"/api/decisions/{tax['decision_id']}/impact") == []
    project.do(retry, "amend", tags=["dunning"])
    assert project.lag(prd) == {"newer": ["D-1"]}
    project.do(retry, "retract")
    assert project.lag(prd) == {"stale": ["D-1"]}


@pytest.mark.parametrize("retagged", ["document", "decision"])
def test_a_change_of_tags_clears_no_stale_flag(pm, project, retagged):
    vendor = project.decide("Use Stripe Billing", tags=["vendors"])
    prd = project.draft(content="We chase late payers.", tags=["vendors"])
    project.do(vendor, "retract")
    if retagged == "document":
        project.tag(prd, "dunning")
    else:
        project.do(vendor, "amend", tags=[])
    prd = pm.edit(pm.settled(prd), "We chase late payers twice.")
    assert project.lag(prd) == {"stale": ["D-1"]}
    pm.act(prd, "refresh", action="keep", decision_ids=[vendor["decision_id"]])
    project.do(vendor, "restore")
    project.do(vendor, "retract")
    assert project.lag(prd) == {}


def test_an_exclusion_a_metric_and_a_date_have_their_sections_and_make_no_story(pm, project):
    project.decide("Retry a failed card three times")
    project.decide("No SMS reminders", scope="out_of_scope")
    project.decide("Recover a third of failed payments", scope="Success metrics")
    launch = project.decide("Launch before the March renewals")
    prd, backlog = project.draft(), project.draft("user_stories")
    assert "(D-2)" in under(prd, "Out of scope")
    assert "(D-3)" in under(prd, "Success metrics")
    assert len(stories(pm, backlog)) == 2

    project.do(launch, "amend", scope="timeline")
    assert pm.settled(prd)["amended"][0]["what"] == "scope"
    assert len(stories(pm, project.draft("user_stories"))) == 1  # though the PRD is behind
    prd = project.refresh(prd)
    assert under(prd, "Timeline").split("\n")[2:] == [f"- {launch['summary']} (D-4)", "", ""]
    assert ("D-4" in under(prd, "Requirements"), project.lag(prd)) == (False, {})
    assert stories(pm, project.refresh(backlog)) == ["Retry a failed card three times"]


def test_what_is_dropped_moves_to_out_of_scope_and_comes_back_when_restored(pm, project):
    project.decide("Retry a failed card three times")
    annual = project.decide("Offer annual plans", "Sales asked")
    project.do(project.decide("Recorded by mistake"), "undo")
    project.do(project.decide("No SMS", scope="out_of_scope"), "retract")
    first = prd = project.draft()
    project.do(annual, "retract", reasoning="Legal needs a quarter", revisit_on="2031-04-01")
    line = "- Offer annual plans (D-2). **Deferred until 2031-04-01:** Legal needs a quarter."
    prd = project.refresh(prd)
    for each in (prd, project.draft(), pm.edit(prd, prd["content"] + "\nA note.\n")):
        assert under(each, "Out of scope").strip().splitlines()[2:] == [line]
        assert (each["content"].count("annual plans"), each["marks"]) == (1, [])
        assert project.lag(each) == {}
    assert len(stories(pm, project.draft("user_stories"))) == 1

    project.do(annual, "restore")
    prd = pm.edit(pm.settled(prd), prd["content"])
    assert project.lag(prd) == {"newer": ["D-2"]}
    assert project.refresh(prd)["content"] == first["content"]


def test_a_pms_own_words_on_a_retraction_answer_it(pm, project):
    annual = project.decide("Offer annual plans")
    prd = project.draft(content="We offer annual plans (D-1).")
    project.do(annual, "retract")
    assert project.lag(pm.edit(prd, "We do offer annual plans (D-1).")) == {"stale": ["D-1"]}
    assert project.lag(pm.edit(pm.settled(prd), "Annual plans (D-1) are deferred.")) == {}


def test_an_answer_flags_the_documents_that_list_its_question_until_a_revision(pm, project):
    project.decide("Retry a failed card three times")
    asked = pm.post("/api/questions", project=project.name, text="Do we retry on weekends?")
    pm.post("/api/questions", project=project.name, text="Which VAT rate?", tags=["tax"])
    path = f"/api/questions/{asked['question_id']}"
    prd = project.draft()
    imported = project.draft(content="## Unknowns\r\n\r\n1. **do we retry on weekends**\r\n")
    other = project.draft(content="Nothing about that.")
    assert "VAT" not in project.draft(tags=["dunning"])["content"]

    for _ in range(2):
        assert pm.post(f"{path}/resolve", answer="Weekdays only")["answer"] == "Weekdays only"
    pm.post(f"{path}/resolve", 409, answer="Always")
    assert [project.lag(x) for x in (prd, imported, other)] == [{"answered": ["Q-1"]}] * 2 + [{}]
    assert pm.publish(pm.approve(prd))["status"] == "published"
    for each in (prd, imported):
        assert "Weekdays only" in under(project.refresh(each), "Answered questions")
        assert project.lag(each) == {}
    assert "weekends" not in under(pm.settled(prd), "Open questions")

    assert pm.post(f"{path}/reopen")["answer"] is None
    prd = project.refresh(prd)
    assert ("weekends" in under(prd, "Open questions"), "Answer" in prd["content"]) == (True, False)
    decided = pm.post(f"{path}/resolve", answer="No", decides=True)
    assert pm.items("/api/questions", project=project.name, include="resolved")[0] == decided
    assert "weekends? No (D-2)" in under(project.refresh(prd), "Requirements")


def test_a_draft_that_holds_both_sides_of_a_conflict_says_so_outside_its_text(pm, project):
    project.decide("Support PayPal at checkout", tags=["pay"])
    project.decide("Do not support PayPal at checkout")
    prd = project.draft()
    assert [(x["older"]["ref"], x["newer"]["ref"]) for x in prd["conflicts"]] == [("D-1", "D-2")]
    assert project.draft(tags=["pay"])["conflicts"] == []
    preview = pm.get(f"/api/artifacts/{prd['artifact_id']}/preview")
    assert any("both D-1" in each and "D-2" in each for each in preview["warnings"])
    assert "conflict" not in preview["items"][0]["body"]
    assert pm.publish(pm.approve(prd))["status"] == "published"


def test_an_exclusion_never_reads_as_a_decision_for_what_it_excludes(pm, project):
    sms = project.decide("SMS reminders", "We have no numbers", scope="out_of_scope")
    assert "Out of scope: We have no numbers" in project.draft()["content"]
    still = project.decide("No SMS or push reminders", supersedes=sms["decision_id"])
    back = project.decide("Send SMS reminders", supersedes=still["decision_id"])
    assert (still["scope"], back["scope"]) == ("out_of_scope", "general")
    project.do(back, "retract", revisit_on="2100-01-01")
    assert "**D-1** Out of scope: SMS" in under(project.draft("decision_log"), "Reversals")
    told = [each["summary"] for each in pm.items(f"/api/projects/{sms['project_id']}/changes")]
    assert {"Decided D-1: Out of scope: SMS reminders", "Deferred D-3: Send SMS reminders"} < {
        *told
    }


def test_a_decision_log_tells_the_story_and_keeps_the_pms_edits(pm, project):
    stripe = project.decide("Use Stripe Billing", "We know it", decided_at="2026-03-02")
    annual = project.decide("Offer annual plans", "Sales asked")
    log = project.draft("decision_log")
    own = log["content"].replace("2026-03-02", "2026-03-02 (see the memo)") + "\nAsk Finance.\n"
    log = pm.publish(pm.approve(pm.edit(log, own)))

    new = {"supersedes": stripe["decision_id"], "decided_at": "2026-05-04", "decided_by": "CFO"}
    chargebee = project.decide("Use Chargebee", "It does proration", **new)
    project.do(annual, "retract", reasoning="Legal vetoed it")
    project.do(project.decide("Recorded by mistake"), "undo")
    assert project.lag(log) == {"stale": ["D-1", "D-2"], "newer": ["D-3"]}
    log = project.refresh(log)
    told = ("Stripe", "We know it", "2026-05-04 by CFO: Use Chargebee", "proration", "the memo")
    assert all(words in under(log, "Reversals") for words in told)
    assert "Legal vetoed it" in under(log, "Retracted and deferred")
    assert "Stripe" not in under(log, "In force")
    assert ("Ask Finance." in log["content"], "mistake" in log["content"]) == (True, False)
    log = pm.edit(log, log["content"] + "Or Legal.\n")
    assert project.lag(log) == {}
    assert pm.publish(pm.approve(log))["external_id"] == log["external_id"]

    project.do(project.decide("Accept cheques"), "retract")
    project.do(chargebee, "amend", outcome="Invoices are right")
    assert project.lag(log) == {"amended": ["D-3", "D-5"]}
    assert "Invoices are right" in under(project.refresh(log), "Outcomes")
    assert project.lag(log) == {}
    project.do(chargebee, "keep", decision_ids=[annual["decision_id"]], reasoning="Monthly too")
    assert project.lag(log) == {"amended": ["D-3"]}
    assert "despite D-2: Monthly too" in under(project.refresh(log), "In force")


def test_an_update_begins_where_the_last_did_and_holds_nothing_private(pm, project):
    retry = project.decide("Retry a failed card three times")
    pm.act(project.draft(), "review", action="request_revision", feedback="Sloppy work")
    record = "Decision: Raise prices in secret"
    pm.post("/api/sources", project=project.name, name="Notes.txt", text=record)
    first = project.draft("status_update")
    assert "three times" in under(first, "Decided")
    assert ("Sloppy" in first["content"], "secret" in first["content"]) == (False, False)
    project.do(retry, "retract", reasoning="Banks object")
    assert project.lag(first) == {}
    second = project.draft("status_update", if_exists="ask", title=first["title"])
    assert ("## Decided" in second["content"], "Banks object" in second["content"]) == (False, True)
