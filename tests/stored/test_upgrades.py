"""What an earlier release stored opens, whole, with today's code."""

import gzip
import json
import subprocess
from pathlib import Path

import pytest

from tests.stored.fill import MEETING
from tests.support.stack import running_stack
from whyledger.local.postgres_programs import postgres_programs

DUMPS = sorted((Path(__file__).parent / "dumps").iterdir())


def assert_still_says(now, then, where):
    """Answers may gain fields, but never lose or change one."""
    if isinstance(then, dict):
        for key, value in then.items():
            if key == "allowed":  # an artifact may gain moves
                assert set(value) <= set(now[key]), where
            else:
                assert_still_says(now[key], value, f"{where}.{key}")
    elif isinstance(then, list):
        for index, (new, old) in enumerate(zip(now, then, strict=True)):
            assert_still_says(new, old, f"{where}[{index}]")
    else:
        assert now == then, where


@pytest.mark.parametrize("folder", DUMPS, ids=lambda folder: folder.name)
def test_a_dump_opens_says_the_same_and_its_work_goes_on(folder, new_database_url, tmp_path):
    url = new_database_url("template0")
    subprocess.run(
        [postgres_programs() / "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", url],
        input=gzip.decompress((folder / "dump.sql.gz").read_bytes()),
        stdout=subprocess.DEVNULL,
        check=True,
    )
    with running_stack(tmp_path, url) as stack:
        pm = stack.pm("pm")
        for path, then in json.loads(
            gzip.decompress((folder / "answers.json.gz").read_bytes())
        ).items():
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
