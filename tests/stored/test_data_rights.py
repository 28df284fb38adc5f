"""Export, erasure, backup and restore."""

import json
import shutil

import pytest

from tests.stored.fill import answers, dump, fill
from tests.support.main_job import read
from tests.support.memory import Engines, tables_holding
from tests.support.pm import eventually
from tests.support.scripted_model import ScriptedModel, call, calls, shaped
from tests.support.server import Server
from whyledger.answers.export import files_of
from whyledger.answers.user_rows import PLUMBING
from whyledger.workflows import maintenance

ENGINES = Engines(
    facts={"Quokka": {}},
    decisions={"Quokka feedback": {}},
    relations=[("Quokka", "is", "free text")],
)
HOLDERS = {
    *("sessions", "session_ledger", "session_events", "session_histories", "decisions"),
    *("questions", "turns", "turn_options", "turn_records", "idempotency_keys", "compared_turns"),
    *("artifacts", "artifact_versions", "artifact_reviews", "artifact_basis", "publications"),
    *("search_items", "memory_items", "memory_relations", "proposals"),
    *("preferences", "feedback", "shared_context"),
}


def script(request):
    """A model that puts the doomed session's word into all that it writes for that session."""
    if request.shape in ("Extraction", "Proposed", "Episode", "Lessons"):
        return ENGINES(request)
    if request.shape == "Report":
        return shaped(answer="Quokka [1]", findings=[{"summary": "Quokka finding", "sources": [1]}])
    if request.shape == "Edits":
        edit = {"action": "insert_after", "section": 1, "markdown": "## Quokka part"}
        return shaped(edits=[edit], change_summary="Quokka revision")
    if request.prompt == "Quokka free text" and not request.results:
        return calls(
            call("memory_store", text="Quokka fact"),
            call("memory_store", text="Quokka note", certainty=0.1),
            call("store_context", key="quokka", value="Quokka context"),
            call(
                "log_feedback", entity_type="quokka", entity_id="quokka", rating=1, notes="Quokka"
            ),
            call("set_plan", goal="Quokka intent", steps=["Quokka step"]),
        )
    if request.results:
        return 'Quokka reply<turn_note>{"topics": ["quokka"]}</turn_note>'
    return "Quokka prose" if "Quokka" in request.text else "Fine."


@pytest.fixture
def product(new_stack):
    with ScriptedModel(script), new_stack(model="openai:scripted") as stack:
        yield stack


def leave_every_kind_of_text(pm, doomed):
    for message in (
        "/decide Quokka summary because quokka reason",
        "/constraint Quokka constraint",
        "/change D-1 Quokka change",
        "/choose Quokka one | Quokka two",
        "/question Quokka question?",
        "/prefer Quokka style",
        "/research What about the quokka summary?",
        *["/help"] * 2,  # so that a summary is due
        "Quokka free text",
    ):
        assert pm.say(doomed, message)["status"] == "done"
    path = f"/api/sessions/{doomed}"
    posted = pm.call(
        "POST",
        f"{path}/decisions",
        json={"summary": "Quokka posted", "scope": "quokka"},
        headers={"Idempotency-Key": "k"},
    )
    draft = pm.artifact(doomed, title="Quokka PRD", instructions="Quokka instructions")
    comments = [{"line": 1, "comment": "Quokka comment"}]
    asked = {"feedback": "Quokka feedback", "inline_comments": comments}
    revised = pm.act(draft, "review", action="request_revision", **asked)
    edit = {"content": "# Quokka text (D-5)", "title": "Quokka edit", "version": revised["version"]}
    edited = pm.put(f"/api/artifacts/{draft['artifact_id']}", **edit)
    assert pm.publish(pm.approve(edited))["status"] == "published"
    pm.post(f"/api/decisions/{posted['decision_id']}/retract")
    pm.artifact(doomed, "Quokka import", title="Quokka in review")
    pm.post(f"{path}/complete")
    pm.post(f"{path}/findings", keep=[each["id"] for each in pm.items(f"{path}/findings")])


def test_all_that_is_stored_is_exported_and_erasure_leaves_none_of_it_in_a_dump(product):
    pm, db = product.pm(), product.services.db
    kept, doomed = pm.session(), pm.session(title="Quokka title")
    pm.decide(kept, "Keep this decision", "It matters")
    leave_every_kind_of_text(pm, doomed)
    for move in ("pause", "resume"):  # it has heard the other's news, and now recaps it
        pm.post(f"/api/sessions/{kept}/{move}")
    pm.post("/run_turn", session_id="run/1", content="A quokka ran", turn_id=0)
    eventually(lambda: maintenance.everything(product.services.memory).pending == 0)
    assert set(tables_holding(db, "quokka")) >= HOLDERS

    with db.transaction() as tx:
        files = {path.as_posix(): text for path, text in files_of(tx, pm.user_id)}
        tables = set(tx.values("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"))
        for table in tables - PLUMBING:
            exported = json.loads(files[f"data/{table}.json"])
            assert len(exported) == tx.value(f"SELECT count(*) FROM {table}"), table
    markdown = " ".join(name + text for name, text in files.items() if name.endswith(".md"))
    for words in ("run_turn-run", "A quokka ran", "Quokka comment", "Q-1 (open)"):
        assert words in markdown
    assert '"embedding"' not in files["data/search_items.json"]

    pm.delete(f"/api/sessions/{doomed}", 204, confirm=True)
    (stated,) = pm.items("/api/preferences")
    pm.delete(f"/api/preferences/{stated['preference_id']}", 204)
    pm.delete("/run_turn", 204, session_id="run/1")
    left = dump(product.services.settings.database_url.get_secret_value()).lower()
    assert [line for line in left.splitlines() if b"quokka" in line] == []
    assert b"keep this decision" in left
    assert "Q-1: [erased]" in pm.events(kept, "notice")[-1]["text"]


def test_a_full_folder_exports_and_survives_backup_and_restore(tmp_path):
    home, out = tmp_path / "whyledger", tmp_path / "out"
    with Server(home) as server:
        pm = server.pm()
        fill(pm)
        server.pm("pm-b").decide(server.pm("pm-b").session(), "Someone else's secret")

        assert server.run("export", out).returncode == 0
        assert "name another" in server.run("export", out).stderr
        files = {path.relative_to(out).as_posix(): path.read_text() for path in out.rglob("*.*")}
        assert not any("secret" in text for text in files.values())
        assert len(json.loads(files["data/decisions.json"])) == 5
        markdown = [text for name, text in files.items() if name.endswith(".md")]
        assert (
            pm.get(f"/api/artifacts/{pm.items('/api/artifacts')[-1]['artifact_id']}")["content"]
            in markdown
        )
        for words in ("(superseded; see D-4)", "静かな時間", "onboarding checklist"):
            assert any(words in text for text in markdown)

        assert [path for path in (out, *out.rglob("*")) if path.stat().st_mode & 0o077] == []

        sandbox = f"http://127.0.0.1:{(home / 'sandbox.port').read_text()}"
        pm.put("/api/connections/atlassian", site=sandbox, email="pm@a.invalid", token=server.token)
        before, backup = answers(pm), tmp_path / "backup.tar.gz"
        assert server.run("backup", backup).returncode == 0
        assert backup.stat().st_mode & 0o777 == 0o600
        pm.decide(pm.session(), "Made after the backup")
        assert "is not empty" in server.run("restore", backup).stderr
        server.stop()
        shutil.rmtree(home)
        assert server.run("restore", backup).returncode == 0
        server.start()
        assert answers(pm) == before
        assert pm.post("/api/connections/atlassian/test")["ok"]
        links = [each["external_url"] for each in pm.items("/api/artifacts")]
        assert any("push only" in read(link) for link in links if link)
