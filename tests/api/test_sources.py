from base64 import b64encode
from datetime import UTC, datetime

import pytest

from tests.support.memory import tables_holding
from tests.support.pm import eventually
from whyledger import limits
from whyledger.answers.export import files_of
from whyledger.api import jobs

MEETING = """Ana: We keep refunds manual for now
Ben: The gateway charges two percent
Ana: Support wants a weekly digest
Benjamin: And the pilot starts with ten shops
Benjamin: I will write to them
Ben: Good
"""


def bring(pm, text=MEETING, name="notes.txt", expect=201, **body):
    return pm.post("/api/sources", expect, project="Shop", name=name, text=text, **body)


def path(source):
    return f"/api/sources/{source['source_id']}"


def turns(pm, source, **params):
    return pm.items(f"{path(source)}/turns", **params)


def found(pm, query, **body):
    return pm.post("/api/memory/search", query=query, tiers=["L1"], **body)["items"]


def test_a_file_becomes_a_source_whose_turns_are_read_in_pages_and_found(pm):
    source = bring(pm, held_at="2025-03-04T23:30:00-08:00")
    assert (source["ref"], source["kind"], source["version"]) == ("S-1", "meeting", 1)
    assert (source["speakers"], source["turn_count"]) == (["Ana", "Ben", "Benjamin"], 6)
    assert (source["held_at"], source["held_on"]) == ("2025-03-05T07:30:00Z", "2025-03-04")
    assert pm.items("/api/sources", project="shop") == [pm.get(path(source))]
    said = turns(pm, source, limit=4)
    assert [f"{turn['speaker']}: {turn['text']}" for turn in said] == MEETING.splitlines()
    hit = found(pm, "gateway")[0]
    assert (hit["id"], hit["source_id"]) == (said[1]["turn_id"], source["source_id"])
    pm.get(f"{path(source)}/turns", 404, version=2)
    pm.get(f"{path(source)}/turns", 422, cursor="next")


def test_an_undated_source_shows_no_date_until_it_is_given_one(pm):
    source = bring(pm)
    assert (source["held_at"], len(source["warnings"])) == (None, 1)
    assert datetime.now(UTC).date().isoformat() not in str([source, turns(pm, source)])
    assert found(pm, "gateway")[0]["timestamp"] is None

    dated = pm.put(path(source), held_at="2025-03-04", title="Kick-off")
    assert (dated["held_at"], dated["day_only"]) == ("2025-03-04T12:00:00Z", True)
    assert dated["warnings"] == []
    hit = found(pm, "gateway", as_of="2025-03-04")[0]
    assert (hit["timestamp"], hit["day"], hit["title"]) == (
        dated["held_at"],
        "2025-03-04",
        "Kick-off",
    )
    pm.put(path(source), held_at="2025-04-01")
    assert found(pm, "gateway", as_of="2025-03-04") == []
    assert pm.put(path(source), title="Start")["held_on"] == "2025-04-01"
    pm.put(path(source), held_at=None)
    assert {turn["timestamp"] for turn in turns(pm, source) + found(pm, "gateway")} == {None}


def test_two_speakers_are_merged_and_parted_again(pm):
    source = bring(pm)
    for _ in range(2):
        assert pm.put(path(source), speakers={"Benjamin": "Ben"})["speakers"] == ["Ana", "Ben"]
    assert pm.put(path(source), speakers={"Ben": "Ben Okri"})["speakers"] == ["Ana", "Ben Okri"]
    assert found(pm, "Okri pilot")[0]["speaker"] == turns(pm, source)[3]["speaker"] == "Ben Okri"
    parted = pm.put(path(source), speakers={"Benjamin": "Benjamin"})
    assert parted["speakers"] == ["Ana", "Ben Okri", "Benjamin"]
    assert found(pm, "pilot")[0]["speaker"] == "Benjamin"
    assert "Cy" in pm.put(path(source), 422, title="Other", speakers={"Cy": "Ana"})["detail"]
    assert pm.get(path(source)) == parted


def test_an_edited_file_is_the_next_version_and_the_answer_says_so(pm):
    first = bring(pm)
    second = bring(pm, MEETING.replace("two percent", "nine cents"))
    assert (second["source_id"], second["version"]) == (first["source_id"], 2)
    assert "new version of S-1" in second["warnings"][-1]
    assert "two percent" in turns(pm, first, version=1)[1]["text"]
    assert [each["version"] for each in pm.items(f"{path(first)}/versions")] == [2, 1]
    assert bring(pm, "Other words", "other.txt", replaces=first["source_id"])["version"] == 3
    assert bring(pm, "Other words", "other.txt", separate=True)["ref"] == "S-2"


def test_an_export_has_each_version_and_the_corrected_turns(stack, pm):
    bring(pm)
    source = bring(pm, MEETING.replace("two percent", "nine cents"))
    pm.put(path(source), title="Kick-off", speakers={"Ana": "Anna"})
    with stack.services.db.transaction() as tx:
        files = {file.parts[2:]: text for file, text in files_of(tx, pm.user_id)}
    assert files["sources", "S-1-kick-off", "version-1.md"] == MEETING
    assert "nine cents" in files["sources", "S-1-kick-off", "version-2.md"]
    corrected = files["sources", "S-1-kick-off", "turns.md"]
    assert corrected.startswith("# S-1: Kick-off\n\nDate: none\n\n**Anna**\n\n> We keep")


def test_a_forgotten_source_leaves_no_text_and_its_file_comes_back_with_a_word(stack, pm):
    text = MEETING.replace("Ana", "Wanjiru").replace("gateway", "Quillon")
    body = {"project": "Shop", "name": "Marrow.txt", "text": text}
    source = pm.call("POST", "/api/sources", json=body, headers={"Idempotency-Key": "k"})
    bring(pm, text.replace("Quillon", "Thistle"), "Marrow.txt")
    pm.say(pm.session("Shop"), "/research what the gateway charges")
    pm.delete(path(source), 204)
    pm.delete(path(source), 404)
    for word in ("Wanjiru", "Quillon", "Thistle", "Marrow.txt"):
        assert tables_holding(stack.services.db, word) == []
    again = bring(pm, text, "Marrow.txt")
    assert (again["ref"], again["turn_count"]) == ("S-2", 6)
    assert "forgotten before" in again["warnings"][-1]


def test_a_source_is_put_up_for_review_in_place_of_content(stack, pm):
    text = "# Refunds PRD\n\n## Requirements\n\n- A buyer can ask for a refund\n"
    source = bring(pm, text, "refunds.md")
    new = {"project": "Shop", "artifact_type": "prd", "title": "Refunds", "publish_target": "none"}
    named = new | {"source_id": source["source_id"]}
    prd = pm.post("/api/artifacts", 201, **named)
    assert (prd["status"], prd["content"]) == ("review", text)
    again = pm.post("/api/artifacts", **named, if_exists="next_version")
    assert (again["artifact_id"], again["version"]) == (prd["artifact_id"], 1)
    stack.pm().post("/api/artifacts", 404, **named)
    pm.post("/api/artifacts", 422, **named, content="Other")
    assert pm.post("/api/artifacts", 422, **new, url="https://a.invalid")["code"] == "other_site"


def test_sent_turns_make_one_source_of_each_conversation_which_only_grows(pm):
    def send(*turns):
        said = [
            {"external_id": text, "conversation": where, "speaker": "Ana", "text": text} | more
            for where, text, more in turns
        ]
        return pm.post("/api/memory/turns", 202, project="Shop", turns=said)["imported"]

    at = {"timestamp": "2025-03-04T10:00:00Z"}
    send(("kickoff", "One", at), ("retro", "Two", {}))
    retro, kickoff = pm.items("/api/sources")
    pm.put(path(kickoff), speakers={"Ana": "Anna"})
    assert send(("kickoff", "One", at), ("kickoff", "Zebra", {})) == 1
    assert [(t["text"], t["speaker"], t["timestamp"]) for t in turns(pm, kickoff)] == [
        ("One", "Anna", at["timestamp"]),
        ("Zebra", "Anna", None),
    ]
    assert (found(pm, "zebra")[0]["speaker"], pm.get(path(kickoff))["version"]) == ("Anna", 1)
    pm.delete(path(retro), 204)
    assert send(("retro", "Two", {})) == 0
    assert [each["title"] for each in pm.items("/api/sources")] == ["kickoff"]


def test_the_files_route_makes_a_source_and_counts_its_turns(pm):
    text = "".join(f"Ana: Point {n}\nBen: Yes\n" for n in range(600))
    body = {"project": "Shop", "name": "standup.txt", "text": text, "held_at": "2025-03-04"}
    first, again = (pm.post("/api/memory/files", 202, **body) for _ in range(2))
    assert (first["imported"], first["conversation"]) == (1200, "standup 2025-03-04")
    assert again == first | {"imported": 0, "skipped": 1200}
    assert [each["turn_count"] for each in pm.items("/api/sources")] == [1200]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"text": " \n"}, 422, "no text"),
        ({}, 422, "exactly one"),
        ({"text": "a", "content_base64": "YQ=="}, 422, "exactly one"),
        ({"content_base64": "not base64!"}, 422, "base64"),
        ({"text": "a", "held_at": "soon"}, 422, "held_at"),
        ({"text": "a", "held_at": 2026}, 422, "held_at"),
        ({"url": "https://example.invalid/wiki/1"}, 422, "is not on"),
        ({"upload_id": "unknown"}, 404, "upload"),
        ({"text": "a", "replaces": "00000000-0000-0000-0000-000000000001"}, 404, "replaces"),
    ],
)
def test_a_bad_import_names_its_cause_and_leaves_not_even_a_project(pm, body, status, cause):
    assert cause in pm.post("/api/sources", status, project="Shop", name="a.txt", **body)["detail"]
    assert pm.items("/api/projects") == []


def test_a_slow_import_is_a_job_which_only_its_sender_sees(stack, pm, monkeypatch):
    def polled(**body):
        with stack.services.db.transaction() as tx:
            tx.run("LOCK sources")  # so that the worker waits
            job = bring(pm, expect=202, **body)
        url = f"/api/jobs/{job['job_id']}"
        stack.pm().get(url, 404)
        return eventually(lambda: (job := pm.get(url))["status"] in ("done", "failed") and job)

    monkeypatch.setattr(jobs, "WAIT_SECONDS", 0)
    failed = polled(replaces="00000000-0000-0000-0000-000000000001")
    assert (failed["status"], failed["result"], failed["error"]["status"]) == ("failed", None, 404)
    done = polled()
    assert (done["progress"], done["result"]["turn_count"], done["error"]) == (1, 6, None)


def test_a_repeated_key_gives_the_first_source(pm):
    body = {"project": "Shop", "name": "a.txt", "text": MEETING, "separate": True}
    options = {"json": body, "headers": {"Idempotency-Key": "k"}}
    assert pm.call("POST", "/api/sources", 201, **options) == pm.call(
        "POST", "/api/sources", 201, **options
    )
    assert len(pm.items("/api/sources")) == 1


def test_an_upload_takes_parts_in_any_order_and_is_its_senders_alone(stack, pm):
    parts = [MEETING[start : start + 70].encode() for start in range(0, len(MEETING), 70)]
    body = {"project": "Shop", "name": "big.txt", "upload_id": "u1"}
    pm.call("PUT", "/api/uploads/u1/2", 200, content=parts[2])
    pm.put("/api/uploads/u1/0", content_base64=b64encode(parts[0]).decode())
    pm.put("/api/uploads/u1/1", 422, content="in the wrong field")
    assert "Part 1" in pm.post("/api/sources", 422, **body)["detail"]
    pm.call("PUT", "/api/uploads/u1/1", 413, content=b"x" * (limits.PART_BYTES + 1))
    for _ in range(2):
        assert pm.call("PUT", "/api/uploads/u1/1", content=parts[1])["size"] == len(MEETING)
    stack.pm().post("/api/sources", 404, **body)
    assert turns(pm, pm.post("/api/sources", 201, **body))[3]["text"].endswith("ten shops")
    pm.post("/api/sources", 404, **body)
