"""The steps driven one at a time, so that a worker can die or be overtaken at any call."""

import random
from collections import Counter
from contextlib import suppress
from unittest.mock import Mock
from uuid import uuid4

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.support.publishing import backlog, summaries
from whyledger.actions import approval, artifacts, publish, reviews
from whyledger.artifacts import store
from whyledger.artifacts.changes import LockedArtifact
from whyledger.atlassian import issue_skills
from whyledger.atlassian.connection import Connection
from whyledger.atlassian.handlers import jira_skills
from whyledger.errors import ChildFailed, Invalid, Overtaken, Unavailable
from whyledger.ledger import runs
from whyledger.ledger.project_ledger import Actor
from whyledger.projects import projects
from whyledger.publishing import publications
from whyledger.services import Services
from whyledger.workflows.publish import handle


class Killed(BaseException):
    """No handler in the product can catch it, so the step ends where it stands."""


class Worker:
    """Publishes one backlog. `around` stands between the workflow and the Jira writer."""

    def __init__(self, db, sandbox, stories, around):
        self.db, self.around, self.user = db, around, f"pm-{uuid4().hex}"
        self.services = Services(sandbox.settings(), db, self, None)
        self.offered = jira_skills(Connection.of_installation(sandbox.settings()))
        self.site = sandbox.settings().atlassian_site
        new = artifacts.NewArtifact(
            artifact_type="user_stories",
            title="Backlog",
            publish_target="jira",
            content=backlog(*range(1, stories + 1)),
        )
        with db.transaction() as tx:
            self.actor = Actor(projects.create(tx, self.user, "Shop"))
            self.id = artifacts.create(tx, self.actor, new).artifact_id
            approval.approve(tx, self.actor, self.id, reviews.Remarks())
        self.do(publish.publish, {"project": "DEMO"})

    def using(self, connection):
        return self

    def call(self, skill, request):
        return self.around(skill, lambda: self.offered[skill](request))

    def do(self, action, *arguments):
        with self.db.transaction() as tx:
            action(LockedArtifact.by_pm(tx, self.actor, self.id), self.site, *arguments)

    def run(self):
        with self.db.autocommit() as tx:
            return tx.one(runs.Run, "SELECT * FROM workflow_runs WHERE subject_id = %s", (self.id,))

    def step(self, name, run=None):
        return handle(self.services, {"step": name, "run": run or self.run()})["next"] or "load"

    def execute(self):
        step, run = "load", self.run()
        while step not in ("end", "await_retry"):
            step = self.step(step, run)

    def take_over(self):
        run = self.run()
        with self.db.transaction() as tx:
            runs.restart(tx, run)

    def look(self):
        with self.db.autocommit() as tx:
            row = store.get_for(tx, self.user, self.id)
            return row.status, publications.of_artifacts(tx, [row])[self.id]


@settings(max_examples=4, phases=[Phase.generate])  # a seed does not shrink
@given(seed=st.integers(0, 2**32), labels=st.booleans())
def test_each_issue_exists_exactly_once_or_is_shown_as_unknown(db, sandbox, seed, labels):
    chance = random.Random(seed)
    sandbox.empty()
    sandbox.behave(off_screen=[] if labels else ["labels"], page_size=20)

    def mishap(*errors):
        if chance.random() < 0.07:
            raise chance.choice(errors)

    def around(skill, call):
        mishap(Killed(), Unavailable("Away"))
        if skill is issue_skills.CREATE_ISSUE and chance.random() < 0.25:
            kind = chance.choice(["lose_response", "lose_response", "lose_request", "status"])
            sandbox.fault(kind, "/issue", status=chance.choice([400, 429, 500, 503]))
        if skill is issue_skills.FIND_ISSUE:
            sandbox.behave(search_lag_seconds=chance.choice([0, 3600, 3600, 3600]))
        reply = call()
        mishap(Killed(), ChildFailed("Crashed"))
        return reply

    worker, status = Worker(db, sandbox, 30, around), None
    while status != "published":
        try:
            worker.execute()
        except Killed:
            worker.take_over()
        status, items = worker.look()
        keys = {issue["fields"]["summary"]: issue["key"] for issue in sandbox.issues}
        assert set(Counter(summaries(sandbox)).values()) <= {1}
        in_doubt = ("unknown", "sending") if status == "publishing" else ("unknown",)
        for item in items:
            assert item.state in in_doubt or item.external_id == keys.get(item.title)
        asked = [item for item in items if item.problem and item.problem.ways_out]
        if status == "publish_failed" and asked and chance.random() < 0.7:
            # The PM looks in Jira and answers truthfully.
            key = keys.get(asked[0].title)
            action = "link" if key else "create"
            worker.do(
                publish.settle, [publish.Answer(item_id=asked[0].item_id, action=action, key=key)]
            )
        elif status == "publish_failed":
            worker.do(publish.retry)
    assert len(sandbox.issues) == 31


@pytest.mark.parametrize("new_epoch", [True, False])
@pytest.mark.parametrize("moment", ["before", "after"])
def test_of_two_live_senders_only_one_creates_each_issue(db, sandbox, new_epoch, moment):
    rivals = [moment]

    def rival(now):
        if rivals == [now]:
            rivals.clear()
            if new_epoch:
                worker.take_over()
            worker.execute()

    def around(skill, call):
        if skill is issue_skills.CREATE_ISSUE:
            rival("before")
        reply = call()
        if skill is issue_skills.CREATE_ISSUE:
            rival("after")
        return reply

    worker = Worker(db, sandbox, 2, around)
    with pytest.raises(Overtaken):
        worker.execute()
    if worker.look()[0] == "publish_failed":
        worker.do(publish.retry)
        worker.execute()
    assert (worker.look()[0], summaries(sandbox)) == ("published", ["Alerts", "Story 1", "Story 2"])


def test_a_version_that_can_no_longer_be_read_fails_with_the_cause(db, sandbox, monkeypatch):
    worker = Worker(db, sandbox, 1, lambda _, call: call())
    monkeypatch.setattr("whyledger.publishing.items.render", Mock(side_effect=Invalid("Line 3.")))
    worker.execute()
    with db.autocommit() as tx:
        assert store.get_for(tx, worker.user, worker.id).error == "Line 3."


def test_a_step_that_the_machine_gave_up_on_leaves_its_item_unknown(db, sandbox):
    def around(skill, call):
        if skill is issue_skills.CREATE_ISSUE:
            raise Killed
        return call()

    worker = Worker(db, sandbox, 1, around)
    with suppress(Killed):
        worker.execute()
    worker.step("record_failure")
    status, items = worker.look()
    assert (status, [item.state for item in items]) == ("publish_failed", ["unknown", "pending"])
