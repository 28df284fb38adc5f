"""Random sequences of a PM's actions, each sometimes repeated, lose and double nothing."""

import os
import random
import re
from collections import Counter
from graphlib import TopologicalSorter
from uuid import uuid4

import pytest

from tests.support.pm import DEMO_PAGE

SEEDS = int(os.environ.get("WHYLEDGER_TEST_SEQUENCES", 2))
STEPS = 45
SUBJECTS = ["refunds", "invoices", "vouchers", "receipts", "statements", "reminders"]
TAGS = ["payments", "records"]
FEATURES = ["pay by card", "download a report", "change their address"]
# What may end a change's staleness, because the PM was looking at the change when they did it.
ANSWERS = {"refresh", "refresh_the_log", "draft_again", "import_again", "restore_version", "reject"}


class Project:
    """One PM's project, and what they have been told is in it."""

    def __init__(self, stack, seed):
        self.stack, self.pm, self.random = stack, stack.pm(), random.Random(seed)
        self.session, self.summaries, self.kept = self.pm.session("Shop"), {}, set()
        self.kept_decisions = set()
        self.space_title = f"Shop {uuid4().hex}"
        for subject in SUBJECTS[:2]:
            self.decide(subject)()
        lines = [f"- FR-{n}: Buyers can {text}." for n, text in enumerate(FEATURES, 1)]
        self.text = "\n".join(["Both rules hold (D-1, D-2).\n\n## Requirements\n", *lines, ""])
        self.pm.approve(self.pm.document(self.text, title=self.space_title))
        self.pm.publish(self.pm.approve(self.pm.settled(self.draft_again()())))
        self.log = self.pm.document(None, "decision_log")

    def request(self, method, path, **body):
        """A call that can be repeated. A refusal is an answer too, but a fault is not."""
        key = {"Idempotency-Key": uuid4().hex}

        def send():
            response = self.pm.http.request(method, path, json=body, headers=key)
            assert response.is_success or response.status_code in (404, 409), response.text
            return response.json() if response.is_success and response.content else None

        return send

    def decisions(self):
        return self.pm.items("/api/decisions", include="superseded")

    def artifacts(self):
        return [self.pm.settled(each) for each in self.pm.items("/api/artifacts")]

    def some_artifact(self, *, able_to=None):
        every = self.artifacts()
        return self.random.choice([x for x in every if able_to in x["allowed"]] or every)

    def on_artifact(self, artifact, route, **body):
        path = f"/api/artifacts/{artifact['artifact_id']}/{route}"
        return self.request("POST", path, version=artifact["version"], **body)

    def worded(self, send):
        def noted():
            if decision := send():
                self.summaries[decision["ref"]] = decision["summary"]

        return noted

    def summary(self, subject=None):
        subject = subject or self.random.choice(SUBJECTS)
        return f"Keep {subject} for {self.random.randint(2, 999)} days"

    def decide(self, subject=None, **body):
        body |= {"project": "Shop", "summary": self.summary(subject), "reasoning": "Audits"}
        return self.worded(self.request("POST", "/api/decisions", **body))

    def change(self):
        return self.decide(supersedes=self.random.choice(self.decisions())["decision_id"])

    def amend(self):
        old = self.random.choice(self.decisions())
        path = f"/api/decisions/{old['decision_id']}/amend"
        return self.worded(
            self.request("POST", path, version=old["version"], summary=self.summary())
        )

    def retract_undo_or_restore(self):
        """With no key: these change nothing when repeated, even so."""
        route = self.random.choice(["retract", "undo", "restore"])
        path = f"/api/decisions/{self.random.choice(self.decisions())['decision_id']}/{route}"
        return lambda: self.pm.http.post(path)

    def tag_or_rescope(self):
        old = self.random.choice(self.decisions())
        scope = self.random.choice(["general", "timeline", "out_of_scope"])
        body = {"tags": self.random.sample(TAGS, self.random.randint(0, 1)), "scope": scope}
        path = f"/api/decisions/{old['decision_id']}/amend"
        return self.request("POST", path, version=old["version"], **body)

    def link(self):
        """To one in force, which may be refused as a cycle."""
        own = self.random.choice(self.decisions())
        others = [x["decision_id"] for x in self.decisions() if x["status"] == "active"]
        body = {
            "version": own["version"],
            "depends_on": self.random.sample(others, len(others) // 2),
        }
        return lambda: self.pm.http.post(f"/api/decisions/{own['decision_id']}/amend", json=body)

    def defer(self):
        path = f"/api/decisions/{self.random.choice(self.decisions())['decision_id']}/retract"
        return lambda: self.pm.http.post(
            path, json={"reasoning": "Later", "revisit_on": "2100-01-01"}
        )

    def open(self, what):
        return self.pm.items(f"/api/projects/{self.log['project_id']}/{what}")

    def keep_a_decision(self):
        asked = [(x, x["rests_on"]) for x in self.open("dependants")]
        asked += [(x["newer"], x["older"]) for x in self.open("conflicts")]
        if not asked:
            return self.link()
        own, other = asked[0]
        self.kept_decisions |= {own["ref"], other["ref"]}
        path, body = f"/api/decisions/{own['decision_id']}/keep", [other["decision_id"]]
        return lambda: self.pm.post(path, decision_ids=body)

    def tag_a_document(self):
        path = f"/api/artifacts/{self.some_artifact()['artifact_id']}/tags"
        return self.request("PUT", path, tags=self.random.sample(TAGS, self.random.randint(0, 1)))

    def annotate_the_log(self):
        log = self.pm.settled(self.log)
        lines = log["content"].split("\n")
        entries = [at for at, line in enumerate(lines) if line.startswith("- **")] or [-1]
        lines[self.random.choice(entries)] += f" Memo{uuid4().hex[:8]}."
        path = f"/api/artifacts/{log['artifact_id']}"
        return self.request("PUT", path, content="\n".join(lines), version=log["version"])

    def refresh_the_log(self):
        return self.on_artifact(self.pm.settled(self.log), "refresh", action="revise")

    def replace(self):
        new, old = (self.random.choice(self.decisions())["decision_id"] for _ in range(2))
        return lambda: self.pm.http.post(f"/api/decisions/{new}/replace", json={"supersedes": old})

    def import_again(self):
        content = f"{self.text}\nEdition {self.random.randint(1, 3)}.\n"
        new = {"artifact_type": "prd", "title": self.space_title, "publish_target": "confluence"}
        body = new | {"project": "Shop", "content": content, "if_exists": "next_version"}
        return lambda: self.pm.post("/api/artifacts", **body)

    def draft_again(self):
        if_exists = self.random.choice(["separate", "next_version"])
        new = {"artifact_type": "user_stories", "title": "Stories", "publish_target": "jira"}
        return self.request("POST", "/api/artifacts", project="Shop", if_exists=if_exists, **new)

    def fix_a_typo(self):
        artifact = self.some_artifact()
        content = f"Note {self.random.randint(0, 99)}.\n\n{artifact['content']}"
        path = f"/api/artifacts/{artifact['artifact_id']}"
        return self.request("PUT", path, content=content, version=artifact["version"])

    def approve(self):
        return self.on_artifact(self.some_artifact(able_to="approve"), "review", action="approve")

    def reject(self):
        return self.on_artifact(self.some_artifact(able_to="reject"), "review", action="reject")

    def request_changes(self):
        body = {"action": "request_revision", "feedback": "Shorter"}
        return self.on_artifact(self.some_artifact(), "review", **body)

    def restore_version(self):
        artifact = self.some_artifact()
        number = self.random.randint(1, artifact["version"])
        return self.on_artifact(artifact, f"versions/{number}/restore")

    def refresh(self):
        return self.on_artifact(self.some_artifact(), "refresh", action="revise")

    def keep(self):
        artifact = self.some_artifact()
        seen = artifact["stale"][:1] or self.decisions()[:1]
        self.kept = {(artifact["artifact_id"], each["ref"]) for each in seen}
        versions = {each["decision_id"]: each["version"] for each in seen}
        body = {"action": "keep", "decision_ids": list(versions), "versions": versions}
        return self.on_artifact(artifact, "refresh", **body)

    def settle_mark(self):
        artifact = next((x for x in self.artifacts() if x["marks"]), None)
        if artifact is None:
            return self.approve()
        mark = artifact["marks"][0]
        way = self.random.choice([each for each in mark["ways"] if each != "rewrite"])
        self.kept = {(artifact["artifact_id"], ref) for ref in (mark["ref"], mark["replaced_by"])}
        return self.on_artifact(artifact, "marks", start=mark["start"], way=way)

    def publish(self):
        artifact = self.some_artifact(able_to="publish")
        stopped = [each for each in artifact["publications"] if each["state"] == "stopped"]
        answers = [{"item_id": each["item_id"], "action": "overwrite"} for each in stopped]
        target = DEMO_PAGE if artifact["publish_target"] == "confluence" else {"project": "DEMO"}
        if answers:
            send = self.on_artifact(artifact, "settle", answers=answers)
        else:
            send = self.on_artifact(artifact, "publish", target_config=target)

        def checked():
            assert not (send() and (artifact["stale"] or artifact["marks"]))

        return checked

    def erase_the_chat(self):
        erased, self.session = self.session, self.pm.session("Shop")
        self.pm.say(erased, f"/decide {(summary := self.summary())}")
        self.summaries[f"D-{len(self.summaries) + 1}"] = summary
        return self.request("DELETE", f"/api/sessions/{erased}?keep=work")

    def state(self):
        artifacts = {each["artifact_id"]: each for each in self.artifacts()}
        return {each["ref"]: each for each in self.decisions()}, artifacts


ACTIONS = """decide change change amend retract_undo_or_restore retract_undo_or_restore draft_again
    fix_a_typo approve approve approve reject request_changes restore_version refresh refresh keep
    settle_mark settle_mark publish publish publish erase_the_chat replace
    import_again tag_or_rescope tag_a_document annotate_the_log refresh_the_log
    link link defer keep_a_decision""".split()  # noqa: SIM905


def assert_no_change_cleared_unseen(project, before, after):
    (decisions_before, artifacts_before), (decisions, artifacts) = before, after
    for artifact_id, old in artifacts_before.items():
        new = artifacts[artifact_id]
        shown = {each["ref"] for each in new["stale"] + new["marks"]}
        for ref in {each["ref"] for each in old["stale"]} - shown:
            moved = decisions[ref] != decisions_before[ref]
            # A writer restates the lines that it wrote itself, in a version for the PM to review.
            restated = new["content"].count(ref) < old["content"].count(ref) or (
                decisions[ref]["summary"] in new["content"] and decisions[ref]["status"] == "active"
            )
            assert moved or restated or (artifact_id, ref) in project.kept, (ref, new["content"])


def assert_nothing_unanswered_is_hidden(project, decisions):
    held = {x["decision_id"]: x for x in decisions.values() if x["status"] == "active"}
    TopologicalSorter({x["decision_id"]: x["depends_on"] for x in decisions.values()}).prepare()
    resting = {each["ref"] for each in project.open("dependants")}
    rivals = {each["newer"]["ref"] for each in project.open("conflicts")}
    subjects = set()
    for each in held.values():
        subject = each["summary"].split()[1]
        if each["ref"] not in project.kept_decisions:
            assert each["ref"] in rivals or subject not in subjects
            gone = set(each["depends_on"]) - held.keys()
            if gone and each["ref"] not in resting:  # only if it took their place, at some remove
                line = project.pm.items(f"/api/decisions/{each['decision_id']}/history")
                assert gone <= {x["decision_id"] for x in line}
        subjects.add(subject)


def assert_own_words_stay(before, after):
    for artifact_id, old in before.items():
        memos = re.findall(r"Memo\w+", old["content"])
        assert all(each in after[artifact_id]["content"] for each in memos)


def assert_log_is_true(log, decisions):
    held, _, past = log["content"].partition("## Reversals")
    listed = [set(re.findall(r"^- \*\*(D-\d+)\*\*", part, re.MULTILINE)) for part in (held, past)]
    assert listed == [
        {ref for ref, each in decisions.items() if each["status"] in statuses}
        for statuses in (["active"], ["superseded", "retracted"])
    ]


@pytest.fixture(scope="module")
def own_stack(new_stack):
    with new_stack() as stack:
        yield stack


@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_sequence_loses_a_decision_doubles_an_issue_or_hides_a_change(own_stack, seed):
    def site():
        return own_stack.pm().get(f"{own_stack.sandbox_url}/sandbox/content")["issues"]

    others = set(site())
    project = Project(own_stack, seed)
    after = project.state()
    for name in project.random.choices(ACTIONS, k=STEPS):
        before, project.kept = after, set()
        send = getattr(project, name)()
        send()
        after = project.state()
        if project.random.random() < 1 / 3:
            send()
            assert project.state() == after, f"repeating {name} changed something"
        decisions, artifacts = after

        assert {ref: each["summary"] for ref, each in decisions.items()} == project.summaries
        if name not in ANSWERS:
            assert_no_change_cleared_unseen(project, before, after)
        if decisions != before[0]:
            assert_nothing_unanswered_is_hidden(project, decisions)
        if name != "restore_version":
            assert_own_words_stay(before[1], artifacts)
        log = artifacts[project.log["artifact_id"]]
        if name == "refresh_the_log" and log["status"] != "rejected" and not log["tags"]:
            assert_log_is_true(log, decisions)
        live = {key: issue for key, issue in site().items() if key not in others}
        titles = Counter(issue["fields"]["summary"] for issue in live.values())
        assert max(titles.values()) == 1, f"{name} doubled an issue"
        tracked = Counter(
            item["external_id"]
            for artifact in artifacts.values()
            for item in artifact["publications"]
            if item["kind"] != "page" and item["external_id"]
        )
        assert tracked == Counter(live.keys()), f"{name} lost track of an issue"
