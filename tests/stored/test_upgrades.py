"""What an earlier release stored opens, whole, with today's code."""

import gzip
import json
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.stored import team_work
from tests.stored.fill import HOME_FILES, MEETING, sync_all
from tests.support.dumps import restored
from tests.support.mcp_client import Editor
from whyledger.projects import connections

DUMPS = Path(__file__).parent / "dumps"
RELEASES = sorted({"0.1.0", "0.2.0", "0.3.0", *(each.name for each in DUMPS.iterdir())})


def unpacked(file):
    return gzip.decompress(file.read_bytes())


def assert_still_says(now, then, where):
    """Answers may gain fields, but never lose or change one."""
    if isinstance(then, dict):
        for key, value in then.items():
            if key == "allowed":  # an artifact may gain moves
                assert set(value) <= set(now[key]), where
            elif key == "external_url" and value:  # a sync gives it the sandbox's new port
                assert urlsplit(now[key]).path == urlsplit(value).path, where
            elif key != "checked_at":  # the hourly sync may have run
                assert_still_says(now[key], value, f"{where}.{key}")
    elif isinstance(then, list):
        for index, (new, old) in enumerate(zip(now, then, strict=True)):
            assert_still_says(new, old, f"{where}[{index}]")
    else:
        assert now == then, where


@pytest.mark.parametrize("release", RELEASES)
def test_a_dump_opens_says_the_same_and_its_work_goes_on(release, new_database_url, tmp_path):
    folder = DUMPS / release
    has_team = (folder / "team.json.gz").exists()
    for name in HOME_FILES if has_team else ():
        (tmp_path / name).write_bytes(unpacked(folder / f"{name}.gz"))
    with restored(folder / "dump.sql.gz", new_database_url, tmp_path) as stack:
        pm = stack.pm("pm")
        if has_team:
            # The answers were taken just after a sync, so another must change none of them.
            sync_all(pm)
            assert_the_team_has_all_its_work(stack, **json.loads(unpacked(folder / "team.json.gz")))
        for path, then in json.loads(unpacked(folder / "answers.json.gz")).items():
            assert_still_says(pm.get(path), then, path)

        paused = pm.items("/api/sessions")[0]["session_id"]
        pm.post(f"/api/sessions/{paused}/resume")
        assert "buyers insist" in pm.say(paused, "/why push and email")["reply"]
        assert (
            pm.post("/api/memory/search", query="E-4012")["items"][0]["external_id"] == "kickoff-1"
        )
        (kickoff,) = pm.items("/api/sources")
        said = pm.items(f"/api/sources/{kickoff['source_id']}/turns")
        assert [(turn["speaker"], turn["text"]) for turn in said] == list(MEETING)
        assert (kickoff["ref"], kickoff["held_at"]) == ("S-1", said[0]["timestamp"])
        assert pm.post("/api/sources", project="Alerts", name="New", text="Words")["ref"] == "S-2"
        by_title = {each["title"]: each for each in pm.items("/api/artifacts")}
        assert pm.publish(pm.approve(by_title["In review"]))["status"] == "published"
        assert pm.act(by_title["Alerts PRD"], "refresh", action="revise")["stale"] == []


def assert_the_team_has_all_its_work(stack, answers, token):
    owner, editor, reviewer = map(stack.pm, team_work.MEMBERS)
    sync_all(owner)
    for name, said in answers.items():
        person = stack.pm(name)
        for path, then in said.items():
            assert_still_says(person.get(path), then, f"{name} {path}")

    assert "Shop" in str(Editor(stack.url, token).call("list_projects"))
    with stack.services.db.transaction() as tx:
        for name, secret in team_work.SECRETS.items():
            own = connections.get(tx, team_work.CONNECTED, name)
            (field,) = own.secrets
            assert own.secret(stack.services.cipher, field).get_secret_value() == secret

    waiting = [each["proposal_id"] for each in editor.items("/api/proposals")]
    confirmed = editor.post("/api/proposals/confirm", ids=waiting)["items"]
    assert [each["ref"] for each in confirmed] == ["D-5", "D-6"]
    by_title = {each["title"]: each for each in owner.items("/api/artifacts")}
    assert editor.act(by_title["Refunds"], "review", 403, action="approve")["code"] == "own_version"
    assert reviewer.approve(by_title["Refunds"])["status"] == "approved"
    pulled = owner.act(by_title["Team plan"], "pull")
    for words in ("Pulled words.", "Words still to pull.", "[@A colleague](kept:"):
        assert words in pulled["content"]
    assert owner.publish(reviewer.approve(pulled))["status"] == "published"
