"""What a read costs as a project grows, in rows and characters."""

from uuid import uuid4

import pytest

from whyledger.actions import artifacts, decisions
from whyledger.agents.orchestrator import staleness
from whyledger.answers import artifact_views
from whyledger.db.database import Tx
from whyledger.ledger import statements
from whyledger.ledger.project_ledger import Actor
from whyledger.projects import projects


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
