"""Whether any route slows when ten times as much is stored.

Two servers run side by side, and take turns. On both, one PM owns everything and every list has
more than a page, so that the two answers are the same size.
"""

import statistics
from contextlib import closing
from uuid import UUID

from benchmarks.measure import report
from benchmarks.running import Client, Up, up
from whyledger.actions import artifacts, decisions, sessions
from whyledger.db import outbox
from whyledger.db.database import Database, Tx
from whyledger.ledger import queue, runs
from whyledger.ledger.parts import markdown
from whyledger.ledger.project_ledger import Actor
from whyledger.ledger.sessions import get as session_of
from whyledger.local.postgres import Postgres

SESSIONS, SESSIONS_PER_PROJECT, TURNS, ROUNDS = 60, 5, 10, 25
PRD = "# Alerts\n\n" + "".join(f"## Part {n}\n\nSend alerts by push (D-1).\n\n" for n in range(20))


def fill(server: Up, scale: int) -> None:
    """Through the product's own actions, with no workflow started for what is stored."""
    postgres = Postgres(server.home)
    with postgres.running(), closing(Database(postgres.url())) as db:
        outbox.register(db, runs.Start, lambda _: None)
        outbox.register(db, queue.WorkQueue, lambda _: None)
        for number in range(SESSIONS * scale):
            with db.transaction() as tx:
                project = f"Project{number // SESSIONS_PER_PROJECT}"
                _fill_session(
                    tx, sessions.open_session(tx, "pm", project=project).session_id, number
                )
        with db.autocommit() as tx:
            tx.run("ANALYZE")


def _fill_session(tx: Tx, session_id: UUID, number: int) -> None:
    actor = Actor(session_of(tx, "pm", session_id).access(tx), session_id)
    for part in ("alerts", "billing"):
        new = decisions.NewDecision(summary=f"Ship {part} in release {number}", reasoning="Asked")
        decisions.record(tx, actor, new)
    prd = artifacts.NewArtifact(
        artifact_type="prd", title="PRD", publish_target="none", content=PRD
    )
    artifact = artifacts.create(tx, actor, prd)
    runs.dismiss(tx, artifact.project_id)
    lease = queue.acquire(tx, "pm", session_id)
    assert lease
    for turn in range(TURNS):
        sessions.send_text(tx, "pm", session_id, f"Customer {number} asked about topic {turn}")
    while claimed := queue.claim_next(tx, lease):
        queue.store_reply(tx, lease, claimed.turn_id, markdown("Noted."))
        queue.finish(tx, lease, claimed.turn_id)


def every_route(client: Client, number: int) -> None:
    project = f"Project{number % (SESSIONS // SESSIONS_PER_PROJECT)}"
    session = client.session(project)
    client.turn(session, "/question Who owns the copy?", 0.01)
    made = client.call("POST", f"{session}/decisions", summary="Quiet at night")
    decision = f"/decisions/{made['decision_id']}"
    client.call("POST", f"{decision}/amend", reasoning="Complaints")
    body = {"artifact_type": "prd", "title": f"PRD {number}", "publish_target": "confluence"}
    made = client.call("POST", f"{session}/artifacts", content=PRD, **body)
    artifact = f"/artifacts/{made['artifact_id']}"
    client.call("PUT", artifact, content=PRD + "More.", version=1)
    client.call("POST", f"{artifact}/versions/1/restore")
    client.call("POST", f"{artifact}/review", action="approve", version=3)
    client.call("POST", f"{artifact}/publish", target_config={"space": "DEMO"})
    client.settled(artifact, 0.05)
    reads = ["/projects?limit=10", "/sessions", "/artifacts", "/decisions", "/memory/status"]
    reads += ["/preferences", "/settings", decision, f"{decision}/impact", session]
    reads += [f"{session}/{part}" for part in ("events", "artifacts", "findings")]
    reads += [f"{artifact}/{part}" for part in ("versions", "diff", "export", "preview")]
    for path in reads:
        client.call("GET", path)
    client.call("POST", "/memory/search", query="who asked about billing", project=project)
    for path in (f"{decision}/retract", f"{decision}/undo", f"{session}/pause"):
        client.call("POST", path)
    client.call("POST", f"{session}/resume")
    client.call("POST", f"{session}/complete")
    client.call("DELETE", f"{session}?confirm=true")


def main() -> None:
    with up() as small, up() as large:
        for server, scale in ((small, 1), (large, 10)):
            fill(server, scale)
        for server in (small, large):
            server.client("pm").until("/memory/status", lambda status: not status["pending"], 1)
        few, many = clients = small.client("pm"), large.client("pm")
        for number in range(ROUNDS):
            for client in clients:
                every_route(client, number)
    ms = {route: [statistics.median(each.times[route]) for each in clients] for route in few.times}
    assert ms.keys() == many.times.keys()
    for route, (before, after) in sorted(ms.items(), key=lambda each: each[1][0] / each[1][1]):
        detail = f"{after:.1f} ms against {before:.1f} ms"
        report(f"Ten times the data, {route}", after / before, detail, at_most=1.5)


if __name__ == "__main__":
    main()
