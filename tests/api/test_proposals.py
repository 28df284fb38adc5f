import base64
import json
from uuid import uuid4

import pytest

NOTES = """# Planning, 2026-03-09

Ann: The kiln was busy all through February, and the list of potters keeps on growing.

Bo: Decision: firings stay on Thursdays, because Friday is for glazing.

Ann: Decision: a late cancellation costs the shelf fee.

Ann: Decision: raku evenings end.

Bo: Then we should photograph the new shelves for the members' page before the open day.
"""
THURSDAYS, FEE, RAKU = (
    "Firings stay on Thursdays",
    "A late cancellation costs the shelf fee",
    "Raku evenings end",
)


def adr(number, day, decision, status="Accepted"):
    text = (
        f"# {number}. Hours\n\nDate: {day}\n\n## Status\n\n{status}\n\n## Decision\n\n{decision}.\n"
    )
    return {"name": f"{number:04}-hours.md", "text": text}


SATURDAYS = adr(1, "2025-01-06", "We open on Saturdays only")
WEEKDAYS = adr(2, "2025-06-02", "We open every weekday", "Accepted\n\nSupersedes ADR-1")


def bring(pm, text=NOTES, name="planning.md", project="Kiln", **more):
    return pm.post("/api/sources", project=project, name=name, text=text, **more)


def listed(pm, status="open", **params):
    return {x["summary"]: x for x in pm.items("/api/proposals", status=status, **params)}


def settle(pm, action, *proposals, expect=200, **more):
    ids = [each["proposal_id"] for each in proposals]
    return pm.post(f"/api/proposals/{action}", expect, ids=ids, **more).get("items")


def ledger(pm, **params):
    return [each["summary"] for each in pm.items("/api/decisions", **params)]


def holds(text, phrase):
    said = " ".join((text or "").split()).casefold()
    return any(each.casefold() in said for each in phrase.split("|"))


def test_the_brought_records_give_their_right_answers(pm, test_data):
    folder = test_data / "brought"
    cases = [x for x in json.loads((folder / "cases.json").read_text()) if x["job"] == "records"]
    assert cases
    for case in cases:
        for name in case.get("files") or [case["file"]]:
            content = base64.b64encode((folder / name).read_bytes()).decode()
            pm.post("/api/sources", 201, project=case["id"], name=name, content_base64=content)
        found = pm.items("/api/proposals", project=case["id"])
        assert len(found) == len(case["expected"]["proposals"]), case["id"]
        for wanted in case["expected"]["proposals"]:
            (it,) = (each for each in found if holds(each["summary"], wanted["summary"]))
            assert len(it["summary"]) <= 300
            assert it["decided_at"][:10] == wanted["decided_at"]
            assert holds(it["reasoning"], wanted.get("reasoning", ""))
            if (options := wanted.get("rejected_options")) is not None:
                pairs = zip(it["rejected_options"], options, strict=True)
                assert all(holds(option, phrase) for option, phrase in pairs)


def test_confirming_keeps_day_decider_and_origin_and_a_repeat_changes_nothing(pm):
    source = bring(pm)
    bring(pm, **SATURDAYS)
    assert ledger(pm) == []
    assert list(listed(pm, source_id=source["source_id"])) == [THURSDAYS, FEE, RAKU]
    waiting = listed(pm)
    edits = {waiting[RAKU]["proposal_id"]: {"reasoning": "As D-9 said", "decided_by": None}}
    made = settle(pm, "confirm", *waiting.values(), edits=edits)
    assert [(x["ref"], x["summary"], x["decided_at"][:10], x["decided_by"]) for x in made] == [
        ("D-1", "We open on Saturdays only", "2025-01-06", None),
        ("D-2", THURSDAYS, "2026-03-09", "Bo"),
        ("D-3", FEE, "2026-03-09", "Ann"),
        ("D-4", RAKU, "2026-03-09", None),
    ]
    assert made[1]["source"] == waiting[THURSDAYS]["source"]
    assert made[1]["source"]["quote"].startswith("firings stay on Thursdays, because")
    assert settle(pm, "confirm", *waiting.values(), edits=edits) == made
    assert (pm.items("/api/decisions"), listed(pm)) == (made, {})

    path = f"/api/sources/{source['source_id']}"
    pm.put(path, title="March planning")
    pm.delete(f"/api/memory/{made[2]['source']['turn_id']}")
    origins = [each["source"] and each["source"]["title"] for each in pm.items("/api/decisions")]
    assert origins[1:] == ["March planning", None, "March planning"]
    pm.delete(path)
    assert [each["source"] for each in pm.items("/api/decisions")][1:] == [None] * 3


def test_a_confirmation_is_all_or_none(pm, stack):
    bring(pm)
    waiting = listed(pm)
    settle(pm, "dismiss", waiting[RAKU])
    settle(pm, "confirm", *waiting.values(), expect=409)
    settle(pm, "confirm", waiting[FEE], {"proposal_id": str(uuid4())}, expect=404)
    for action in ("confirm", "dismiss", "reopen"):
        settle(stack.pm(), action, waiting[FEE], expect=404)
    assert (ledger(pm), list(listed(pm))) == ([], [THURSDAYS, FEE])


def test_dismissing_and_confirming_can_be_taken_back(pm):
    bring(pm)
    waiting = listed(pm)
    assert settle(pm, "dismiss", waiting[RAKU]) == settle(pm, "dismiss", waiting[RAKU])
    first, second = settle(pm, "confirm", waiting[THURSDAYS], waiting[FEE])
    settle(pm, "dismiss", waiting[FEE], expect=409)
    pm.post(f"/api/decisions/{first['decision_id']}/undo")
    settle(pm, "reopen", waiting[FEE], waiting[RAKU])
    assert (listed(pm), ledger(pm)) == (waiting, [])

    pm.post(f"/api/decisions/{first['decision_id']}/restore")
    assert settle(pm, "confirm", waiting[FEE])[0]["ref"] == second["ref"]
    assert (list(listed(pm)), ledger(pm, as_of="2026-03-10")) == ([RAKU], [THURSDAYS, FEE])


def test_proposals_follow_their_source(pm):
    source = bring(pm, NOTES + "\nAnn: Decision: glazes are sold by the jar.\n")
    waiting = listed(pm)
    settle(pm, "confirm", waiting[THURSDAYS])
    settle(pm, "dismiss", waiting[RAKU])
    pm.put(f"/api/proposals/{waiting[FEE]['proposal_id']}", reasoning="Shelves stood empty")

    edited = NOTES.replace("is for glazing", "is for cleaning").replace("Ann: Dec", "Ann: So. Dec")
    assert bring(pm, edited)["version"] == 2
    pm.put(f"/api/sources/{source['source_id']}", held_at="2026-03-02", speakers={"Ann": "Ann Lee"})
    (fee,) = listed(pm).values()
    assert (fee["summary"], fee["reasoning"]) == (FEE, "Shelves stood empty")
    assert (fee["decided_at"][:10], fee["decided_by"]) == ("2026-03-02", "Ann Lee")
    assert fee["source"]["version"] == 2
    settle(pm, "confirm", waiting["Glazes are sold by the jar"], expect=404)

    pm.post(f"/api/sources/{source['source_id']}/versions/1/restore")
    assert list(listed(pm)) == [FEE, "Glazes are sold by the jar"]

    pm.delete(f"/api/memory/{listed(pm)[FEE]['turn_id']}")
    assert bring(pm, NOTES + "\nBo: That is all.\n")["version"] == 4
    assert listed(pm) == {}


def test_no_duplicate_is_offered(pm):
    pm.post("/api/decisions", project="Kiln", summary="raku evenings END!")
    bring(pm)
    bring(pm, f"Decision: {FEE}\n\nDecision: {THURSDAYS}", "later.md", held_at="2026-04-01")
    waiting, skipped = listed(pm), listed(pm, "skipped")
    assert [each["source"]["ref"] for each in waiting.values()] == ["S-1", "S-1"]
    assert {summary: x["repeats"]["ref"] for summary, x in skipped.items()} == {
        RAKU: "D-1",
        FEE: "S-1",
        THURSDAYS: "S-1",
    }
    settle(pm, "dismiss", waiting[FEE])
    made = settle(pm, "confirm", skipped[THURSDAYS], waiting[THURSDAYS], skipped[RAKU])
    assert (sorted(each["ref"] for each in made), listed(pm)) == (["D-1", "D-2"], {})


@pytest.mark.parametrize("files", [(SATURDAYS, WEEKDAYS), (WEEKDAYS, SATURDAYS)])
def test_a_record_that_only_a_later_one_supersedes_is_history(pm, files):
    def found():
        hits = pm.post("/api/memory/search", project="Kiln", query="Saturdays")["items"]
        return any("Saturdays" in each["text"] for each in hits)

    ids = {each["name"]: bring(pm, **each)["source_id"] for each in files}
    (old,) = listed(pm, "skipped").values()
    assert (list(listed(pm)), old["skipped_because"]) == (["We open every weekday"], "superseded")
    assert not found()
    settle(pm, "confirm", old, expect=409)
    pm.delete(f"/api/sources/{ids[WEEKDAYS['name']]}")
    assert (list(listed(pm)), found()) == (["We open on Saturdays only"], True)


def test_a_later_record_replaces_the_decision_of_the_one_that_it_supersedes(pm):
    bring(pm, **SATURDAYS)
    (first,) = listed(pm).values()
    settle(pm, "confirm", first)
    bring(pm, **WEEKDAYS)
    (later,) = listed(pm).values()
    assert [each["ref"] for each in later["replaces"]] == ["D-1"]
    settle(pm, "confirm", later)
    assert ledger(pm) == ledger(pm, as_of="2025-06-02") == ["We open every weekday"]
    assert ledger(pm, as_of="2025-06-01") == ["We open on Saturdays only"]
    settle(pm, "reopen", first, later)
    assert (ledger(pm), list(listed(pm))) == ([], ["We open every weekday"])


def test_a_record_that_is_rewritten_replaces_what_was_confirmed_from_it(pm):
    bring(pm, **SATURDAYS)
    settle(pm, "confirm", *listed(pm).values())
    assert bring(pm, **adr(1, "2025-01-06", "We open on Sundays only"))["version"] == 2
    settle(pm, "confirm", *listed(pm).values())
    assert ledger(pm) == ["We open on Sundays only"]
    (project,) = pm.items("/api/projects")
    pm.delete(f"/api/projects/{project['project_id']}", confirm=True)
    assert listed(pm, "confirmed") == {}


def test_a_log_shows_how_its_dates_are_read_and_captions_are_read_whole(pm):
    bring(pm, "Date;Decision\n24/02/2026;Fees rise in May\n05/03/2026;Tea is free here", "log.csv")
    cue = "00:00:0{0}.000 --> 00:00:0{0}.900\n<v Ann>{1}</v>\n\n".format
    cues = cue(1, "Decision: we ship on the ninth") + cue(2, "because the stores close later.")
    bring(pm, f"WEBVTT\n\n{cues}", "call.vtt")
    assert [(x["summary"], x["reasoning"], x["decided_at"]) for x in listed(pm).values()] == [
        ("Fees rise in May", None, "2026-02-24T12:00:00Z"),
        ("Tea is free here", None, "2026-03-05T12:00:00Z"),
        ("We ship on the ninth", "The stores close later.", None),
    ]


def test_an_older_decision_replaces_a_newer_one_only_if_asked(pm):
    newer = pm.post("/api/decisions", project="Kiln", summary="Firings stay on Fridays")
    bring(pm)
    older = listed(pm)[THURSDAYS]
    assert (older["replaces"], older["resembles"]["ref"]) == ([], "D-1")
    settle(pm, "confirm", older)
    assert ledger(pm) == [THURSDAYS, newer["summary"]]
    settle(pm, "reopen", older)
    path = f"/api/proposals/{older['proposal_id']}"
    pm.put(path, 409, supersedes=str(uuid4()))
    pm.post(f"{path}/confirm", 201, supersedes=newer["decision_id"])
    assert ledger(pm) == [THURSDAYS]


def test_a_labelled_line_of_a_conversation_is_proposed(pm):
    turn = {"conversation": "Call", "speaker": "Bo", "timestamp": "2026-03-09T15:00:00Z"}
    for number, text in enumerate(["Decision: raku evenings end", "I agree with that decision"]):
        turns = [turn | {"external_id": str(number), "text": text}]
        pm.post("/api/memory/turns", 202, project="Kiln", turns=turns)
    (it,) = listed(pm).values()
    assert (it["summary"], it["decided_by"], it["decided_at"]) == (RAKU, "Bo", turn["timestamp"])


def test_any_passage_can_be_recorded(pm):
    source = bring(pm)
    path = f"/api/sources/{source['source_id']}"
    turn = pm.items(f"{path}/turns")[-1]
    asked = {"turn_ids": [turn["turn_id"]], "quote": "photograph the new shelves"}
    pm.post(f"{path}/decisions", 422, **asked | {"quote": "sell the new shelves"})
    made = pm.post(f"{path}/decisions", 201, **asked, reasoning="Members ask")
    assert (made["summary"], made["source"]["quote"]) == (asked["quote"], asked["quote"])
    assert (made["decided_by"], made["decided_at"][:10]) == ("Bo", "2026-03-09")
    assert pm.post(f"{path}/decisions", 201, **asked, reasoning="Members ask") == made
    pm.post(f"/api/decisions/{made['decision_id']}/undo")
    assert list(listed(pm)) == [THURSDAYS, FEE, RAKU]


def recalled(pm, query):
    found = pm.post("/api/memory/search", 200, project="Kiln", query=query, tiers=["L1"])["items"]
    passages = pm.post("/api/memory/passages", 200, project="Kiln", query=query)["items"]
    return " ".join(x["text"] for x in [*found, *(t for each in passages for t in each["turns"])])


@pytest.mark.parametrize(
    ("top", "entry"),
    [
        ("| ID | Decision | Why | Status |\n|---|---|---|---|\n", "| {} | {} | {} | {} |\n"),
        ("", "## D{0}: Shelves\nStatus: {3}\n\nDecision: {1}.\n\nReason: {2}.\n\n"),
        ("## Decisions\n\n", "- {1}, because {2}. Status: {3}\n"),
    ],
)
def test_an_ended_entry_of_a_log_is_history_until_a_version_takes_that_back(pm, top, entry):
    def log(status):
        pine = entry.format(1, "Shelves are made of pine", "pine is cheap", status)
        steel = entry.format(2, "Shelves are made of steel", "steel lasts", "Accepted")
        return f"# Decision log\n\n{top}{pine}{steel}"

    for status, is_current in [("Rejected", False), ("Accepted", True), ("Superseded", False)]:
        bring(pm, log(status), "log.md")
        text = recalled(pm, "shelves pine steel")
        assert ("pine" in text, "steel lasts" in text) == (is_current, True)


def test_what_shares_a_turn_with_a_rejected_decision_stays_current(pm):
    text = "The kiln reached 1,280 degrees in the last six firings with no cracked ware at all.\n"
    bring(pm, f"# Notes\n\n- {text}  Decision: Buy gas. Status: Rejected\n\n- ~~Decision: Sell~~\n")
    assert "1,280" in recalled(pm, "kiln degrees")


@pytest.mark.parametrize("decision", ["We open on Saturdays only", "We opened on Saturdays"])
def test_a_confirmed_record_that_is_deprecated_is_to_be_revisited(pm, decision):
    source = bring(pm, **SATURDAYS)
    (made,) = settle(pm, "confirm", *listed(pm).values())

    def to_revisit():
        items = pm.items(f"/api/projects/{source['project_id']}/open")
        return [(x["ref"], x["detail"]) for x in items if x["type"] == "revisit"]

    deprecated = adr(1, "2025-01-06", decision, "Deprecated")
    assert "It now says that D-1 is superseded" in bring(pm, **deprecated)["warnings"][-1]
    assert to_revisit() == [("D-1", "S-1 now says that it is superseded")]
    assert ledger(pm) == [made["summary"]]
    bring(pm, **SATURDAYS)
    assert to_revisit() == []
    bring(pm, **deprecated)
    pm.post(f"/api/decisions/{made['decision_id']}/amend", 200, outcome="It still holds.")
    assert to_revisit() == []


@pytest.mark.parametrize(
    "cells",
    [
        "Date\tDecision\tWho\n2026-03-04\tShip in May\tAnn\n",
        "Speaker\tText\nBo\tWhen?\nAnn\tDecision: ship in May.\n",
    ],
)
def test_decisions_are_found_in_pasted_cells(pm, cells):
    bring(pm, cells, "Pasted")
    assert {x: it["decided_by"] for x, it in listed(pm).items()} == {"Ship in May": "Ann"}
