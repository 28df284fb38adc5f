"""What a read costs as a project grows, in rows and characters."""

from uuid import UUID, uuid4

import pytest

from whyledger.actions import artifacts, decisions
from whyledger.agents.orchestrator import staleness
from whyledger.answers import artifact_views, conflicts
from whyledger.db.database import Tx
from whyledger.db.paging import Window
from whyledger.ledger import statements
from whyledger.ledger.project_ledger import Actor
from whyledger.projects import projects
from whyledger.projects.access import access_to
from whyledger.sources.inbox import Inbox


@pytest.fixture
def rows_read(monkeypatch):
    rows = Tx.rows

    def counted(tx, *query):
        found = rows(tx, *query)
        tx.rows_read = getattr(tx, "rows_read", 0) + len(found)
        return found

    def of(tx, read):
        tx.rows_read = 0
        return read(), tx.rows_read

    monkeypatch.setattr(Tx, "rows", counted)
    return of


def decide(tx, actor, count, **fields):
    for _ in range(count):
        decisions.record(tx, actor, decisions.NewDecision(summary=uuid4().hex, **fields))


def document(tx, actor, **fields):
    new = artifacts.NewArtifact(
        artifact_type="prd", title="PRD", publish_target="none", content="So (D-1).", **fields
    )
    return artifacts.create(tx, actor, new)


def test_later_decisions_are_counted_and_not_read(db, rows_read):
    with db.transaction() as tx:
        actor = Actor(projects.find_or_create(tx, "pm", "Shop"))
        decide(tx, actor, 1, tags=["tax"])
        whole, tagged = document(tx, actor), document(tx, actor, tags=["tax"])
        costs = []
        for more in (1, 20):
            decide(tx, actor, more)
            listed, for_list = rows_read(tx, lambda: artifact_views.summaries(tx, [whole, tagged]))
            costs.append((for_list, rows_read(tx, lambda: artifact_views.view(tx, tagged))[1]))
        assert costs[0] == costs[1]
        assert [each.newer_count for each in listed] == [21, 0]
        assert "newer" not in listed[0].model_dump()
        assert len(artifact_views.view(tx, whole).newer) == 21


def test_statements_are_read_again_only_where_they_changed_or_were_rolled_back(db, monkeypatch):
    monkeypatch.setattr(statements, "_PART", 4)
    with db.transaction() as tx:
        actor = Actor(projects.find_or_create(tx, "pm", "Shop"))
        decide(tx, actor, 11)

        first = statements.in_project(tx, actor.access)
        assert [len(part.statements) for part in first.parts] == [3, 4, 4]
        assert statements.in_project(tx, actor.access) == first
        for summary in ("Taken back", "Said instead"):
            with tx.connection.transaction(force_rollback=True):
                decisions.record(tx, actor, decisions.NewDecision(summary=summary))
                *kept, added = statements.in_project(tx, actor.access).parts
                assert tuple(kept) == first.parts
                assert [each.summary for each in added.statements] == [summary]


def test_conflicts_span_parts_and_follow_a_change_to_an_early_one(db, monkeypatch):
    monkeypatch.setattr(statements, "_PART", 2)
    with db.transaction() as tx:
        actor = Actor(projects.find_or_create(tx, "pm", "Shop"))
        made = [
            decisions.record(tx, actor, decisions.NewDecision(summary=f"{what} kept {days} days"))
            for days in (30, 60)
            for what in ("Kiln logs are", "Glaze samples are", "Clay invoices are")
        ]

        def pairs():
            return [(x.newer.ref, x.older.ref) for x in conflicts.in_brief(tx, actor.access)]

        assert pairs() == [("D-4", "D-1"), ("D-5", "D-2"), ("D-6", "D-3")]
        first = conflicts.page_in(tx, actor.access, Window(limit=1))
        rest = conflicts.page_in(tx, actor.access, Window(first.next, limit=2))
        assert [x.newer.ref for x in first.items + rest.items] == ["D-4", "D-5", "D-6"]
        assert rest.next is None
        decisions.retract(tx, actor, made[0].decision_id)
        assert pairs() == [("D-5", "D-2"), ("D-6", "D-3")]


def test_the_proposals_that_wait_are_read_without_the_settled_ones(pm, stack):
    lines = [f"Ann: Decision: {what} ends." for what in ("raku", "glazing", "lunch", "the raffle")]
    pm.post("/api/sources", project="Kiln", name="planning.md", text="\n\n".join(lines))
    undone, confirmed, dismissed, waiting = pm.items("/api/proposals")
    ids = [undone["proposal_id"], confirmed["proposal_id"]]
    first = pm.post("/api/proposals/confirm", ids=ids)["items"][0]
    pm.post("/api/proposals/dismiss", ids=[dismissed["proposal_id"]])
    pm.post(f"/api/decisions/{first['decision_id']}/undo")
    with stack.services.db.autocommit() as tx:
        access = access_to(tx, first["recorded_by"], UUID(first["project_id"]))
        light, whole = Inbox.waiting(tx, access), Inbox.read(tx, access)
    assert [x.summary for x in light.rows.values()] == [undone["summary"], waiting["summary"]]
    assert light.having("open", "skipped") == whole.having("open", "skipped")


def test_refresh_names_a_few_documents_and_decisions_and_counts_the_rest(pm, monkeypatch):
    monkeypatch.setattr(staleness, "MOST_DOCUMENTS", 1)
    monkeypatch.setattr(staleness, "MOST_NAMED", 2)
    project = uuid4().hex
    pm.post("/api/decisions", 201, project=project, summary="Ship in May")
    for _ in range(2):
        pm.document("Ship in May (D-1).", "prd", project)
    for _ in range(3):
        pm.post("/api/decisions", 201, project=project, summary=uuid4().hex)
    reply = pm.say(pm.session(project=project), "/refresh")["reply"]
    assert reply.count("D-2 is newer, D-3 is newer, and 1 more") == 1
    assert "And 1 more, which are marked in Documents" in reply


def test_a_proposal_that_waits_still_replaces_one_that_was_confirmed_since(pm):
    lines = [f"Ann: Decision: {what} ends." for what in ("raku", "lunch")]
    pm.post("/api/sources", project="Kiln", name="planning.md", text="\n\n".join(lines))
    old, new = (each["proposal_id"] for each in pm.items("/api/proposals"))
    pm.put(f"/api/proposals/{new}", supersedes=old)
    pm.post("/api/proposals/confirm", ids=[old])
    (waiting,) = pm.items("/api/proposals")
    assert [each["ref"] for each in waiting["replaces"]] == ["D-1"]


def test_a_proposal_is_not_taken_for_the_one_whose_place_it_got_in_a_full_vacuum(pm, stack):
    lines = [f"Ann: Decision: {what} ends." for what in ("raku", "glazing", "lunch")]
    pm.post("/api/sources", project="Kiln", name="planning.md", text="\n\n".join(lines))
    gone, *rest = (each["proposal_id"] for each in pm.items("/api/proposals"))
    with stack.services.db.autocommit() as tx:
        tx.run("DELETE FROM proposals WHERE proposal_id = %s", (gone,))
        tx.run("VACUUM FULL proposals")
    assert [each["proposal_id"] for each in pm.items("/api/proposals")] == rest
