"""The outside set of files that people bring, through the API."""

import json
import re
from base64 import b64encode
from itertools import groupby


def plain(text):
    return " ".join(str(text).lower().split())


def holds(text, phrase):
    return any(plain(each) in plain(text) for each in phrase.split("|"))


def cases(test_data, job):
    listed = json.loads((test_data / "brought/cases.json").read_text())
    return [case for case in listed if case["job"] == job]


def bring(pm, test_data, case):
    for file in case.get("files") or [case["file"]]:
        content = (test_data / "brought" / file).read_bytes()
        if "repeat" in case:
            content = b"".join(
                content.replace(b"{n}", b"%d" % (n + 1)) for n in range(case["repeat"])
            )
        given = {"content_base64": b64encode(content).decode()}
        body = {"text": content.decode()} if case.get("pasted") else given
        source = pm.post(
            "/api/sources", 201, project=case["id"], name=case.get("name", file), **body
        )
    return source


def check_source(source, turns, expected):
    assert holds(source["kind"], expected.get("kind", ""))
    assert holds(source["warnings"], expected.get("warning", ""))
    found = source | {"held_at": source["held_at"] and source["held_at"][:10]}
    exact = expected.keys() & {"held_at", "version", "turn_count"}
    assert {key: found[key] for key in exact} == {key: expected[key] for key in exact}
    assert sorted(source["speakers"]) == sorted(expected["speakers"])

    by_speaker = groupby(turns, lambda turn: turn["speaker"])
    runs = [(name, plain(" ".join(turn["text"] for turn in run))) for name, run in by_speaker]
    places = []
    for speaker, phrase in expected["said"]:
        (at,) = [
            index
            for index, (_, text) in enumerate(runs)
            for _ in re.findall(re.escape(plain(phrase)), text)
        ]
        assert runs[at][0] == speaker, phrase
        places.append(at)
    assert places == sorted(places)
    everything = " ".join(text for _, text in runs)
    spoken = " ".join(text for name, text in runs if name)
    assert all(holds(everything, phrase) for phrase in expected.get("keeps", []))
    assert not any(holds(everything, phrase) for phrase in expected.get("absent", []))
    assert not any(holds(spoken, phrase) for phrase in expected.get("unspoken", []))


def test_each_file_becomes_the_source_that_it_should(pm, test_data):
    def is_found(case, phrase):
        hits = pm.post("/api/memory/search", project=case["id"], query=phrase)["items"]
        return any(holds(hit["text"], phrase) for hit in hits)

    for case in cases(test_data, "source"):
        source, expected = bring(pm, test_data, case), case["expected"]
        check_source(source, pm.items(f"/api/sources/{source['source_id']}/turns"), expected)
        assert all(is_found(case, phrase) for phrase in expected.get("found", []))
        assert not any(is_found(case, phrase) for phrase in expected.get("not_found", []))


def test_each_spreadsheet_becomes_the_backlog_that_it_should(pm, test_data):
    for case in cases(test_data, "backlog"):
        if case["file"].endswith(".md"):
            continue
        artifact = pm.post(
            "/api/artifacts",
            201,
            project=case["id"],
            artifact_type="user_stories",
            title="Backlog",
            publish_target="jira",
            source_id=bring(pm, test_data, case)["source_id"],
        )
        items = pm.get(f"/api/artifacts/{artifact['artifact_id']}/preview")["items"]
        epics, stories = ([item for item in items if item["kind"] == k] for k in ("epic", "story"))
        assert [epic["title"] for epic in epics] == case["expected"]["epics"]
        for story, expected in zip(stories, case["expected"]["stories"], strict=True):
            assert holds(story["title"], expected["title"])
            found = story | {"criteria": len(story["criteria"])}
            assert all(found[key] == expected[key] for key in expected.keys() - {"title", "keeps"})
            text = json.dumps(story, ensure_ascii=False).replace('\\"', '"')
            assert all(holds(text, phrase) for phrase in expected.get("keeps", []))
