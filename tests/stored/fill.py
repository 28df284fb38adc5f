"""Fill a database through the API and keep its dump, for later releases to open.

    python -m tests.stored.fill tests/stored/dumps/NAME

Run it once for each release that adds a migration, and never change what it wrote.
"""

import gzip
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.stored.team_work import CHATTING, CONNECTED, MEMBERS, fill_team, team_answers
from tests.support.main_job import main_job
from tests.support.pm import eventually
from tests.support.server import Server
from whyledger.answers.user_rows import PLUMBING
from whyledger.local.postgres import Postgres
from whyledger.local.postgres_programs import postgres_programs

HOME_FILES = ("sandbox.json", "connections.key")
"""What the data folder holds beside the database. The key guards only made-up secrets."""
MAY_BE_EMPTY = PLUMBING | {
    *("agentcore_events", "agentcore_learned", "agentcore_purges", "agentcore_recalled"),
    *("agentcore_records", "compared_turns", "memory_notes", "shared_context", "memory_settings"),
    *("erasures", "memory_tombstones", "preference_tombstones", "templates"),
}
"""Any other table must hold a row, so a new one is not left out unnoticed."""
MEETING = [
    ("Designer", "The onboarding checklist confused the pilot group."),
    ("Engineer", "Error E-4012 appears when the token has expired."),
]


def fill(pm):
    """Leave something of every kind, in every status that can rest."""
    main_job(pm)
    session = pm.session(title="Second thoughts")
    pm.say(session, "/change D-1 Send alerts by push and email because buyers insist")
    pm.post(f"/api/decisions/{pm.decide(session, 'Offer SMS', 'Reach')['decision_id']}/retract")
    pm.say(session, "/question Who writes the copy?")
    pm.say(session, "/prefer Write criteria as Given/When/Then")
    pm.say(session, "/research What do we know about email?")
    pm.say(session, "Quiet hours start at ten, 静かな時間")
    pm.artifact(session, "# In review\n\nEmail too (D-4).\n", title="In review")
    approved = pm.approve(pm.artifact(session, "# Approved\n", "technical_spec", "Approved"))
    path = f"/api/artifacts/{approved['artifact_id']}"
    pm.post(f"{path}/check-target", target_config={"space": "DEMO"})
    eventually(lambda: pm.get(f"{path}/publishing")["check"]["done"])
    pm.act(pm.artifact(session, "# Rejected\n", "general", "Rejected"), "review", action="reject")
    pm.publish(pm.approve(pm.artifact(session, "# Failed\n", "general", "Failed")), space="NONE")
    turns = [
        {
            "external_id": f"kickoff-{n}",
            "conversation": "Kickoff",
            "speaker": speaker,
            "text": text,
            "timestamp": f"2026-03-02T10:0{n}:00Z",
        }
        for n, (speaker, text) in enumerate(MEETING)
    ]
    pm.post("/api/memory/turns", 202, project="Alerts", turns=turns)
    pm.post(f"/api/sessions/{session}/pause")
    eventually(lambda: pm.get("/api/memory/status")["pending"] == 0)


def answers(pm):
    """What the API says about all that is stored, by path."""
    paths = ["/api/projects", "/api/decisions?include=superseded", "/api/settings"]
    for session in pm.items("/api/sessions"):
        path = f"/api/sessions/{session['session_id']}"
        paths += [path, f"{path}/events", f"{path}/findings"]
        paths += [
            f"{path}/turns/{e['turn_id']}" for e in pm.events(session["session_id"], "message")
        ]
    for artifact in pm.items("/api/artifacts"):
        path = f"/api/artifacts/{artifact['artifact_id']}"
        paths += [path, f"{path}/reviews"]
        paths += [f"{path}/versions/{n}" for n in range(1, artifact["version"] + 1)]
    return {path: pm.get(path) for path in paths}


def dump(url):
    command = [postgres_programs() / "pg_dump", "--no-owner", "--no-privileges", url]
    return subprocess.run(command, check=True, capture_output=True).stdout


def sync_all(pm):
    for each in pm.items("/api/artifacts"):
        if any(item["external_id"] for item in each["publications"]):
            pm.post(f"/api/artifacts/{each['artifact_id']}/sync", 200)


def main(folder):
    assert not folder.exists(), f"{folder} is there already"
    with tempfile.TemporaryDirectory() as home, Server(Path(home)) as server:
        fill(server.pm())
        token = fill_team(server)
        people = {name: server.pm(name) for name in ("pm", *MEMBERS, CHATTING, CONNECTED)}
        for name in ("pm", MEMBERS[0]):
            sync_all(people[name])
        assert server.run("maintain").returncode == 0
        said = {name: answers(pm) | team_answers(pm) for name, pm in people.items()}
        files = {name: (server.home / name).read_bytes() for name in HOME_FILES}
        files["answers.json"] = json.dumps(said.pop("pm"), indent=1).encode()
        files["team.json"] = json.dumps({"answers": said, "token": token}, indent=1).encode()
        postgres = Postgres(server.home)
        with postgres.running():
            files["dump.sql"] = dump(postgres.url())
    empty = set(re.findall(r"^COPY public\.(\w+) .*\n\\\.$", files["dump.sql"].decode(), re.M))
    assert empty <= MAY_BE_EMPTY, f"Store something in {sorted(empty - MAY_BE_EMPTY)}"
    folder.mkdir(parents=True)
    for name, content in files.items():
        (folder / f"{name}.gz").write_bytes(gzip.compress(content))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
