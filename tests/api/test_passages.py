from tests.support.memory import tables_holding
from whyledger import limits

MEETING = """Ana: How do refunds reach the buyer?
Ben: By bank transfer, within five days.
Ana: Good enough for the pilot.
Ben: I will tell support.
"""


def bring(pm, text=MEETING, name="payments.txt", **body):
    return pm.post("/api/sources", 201, project="Shop", name=name, text=text, **body)


def passages(pm, query, project="Shop", **body):
    return pm.post("/api/memory/passages", 200, project=project, query=query, **body)["items"]


def said(found):
    return [f"{turn['speaker']}: {turn['text']}" for each in found for turn in each["turns"]]


def test_a_passage_is_the_current_turns_of_a_source_with_speakers_and_dates(pm):
    source = bring(pm, held_at="2025-03-04T10:00:00Z")
    (passage,) = passages(pm, "refunds")
    assert said([passage]) == MEETING.splitlines()
    assert {key: passage[key] for key in ("source_id", "ref", "title", "held_at")} == {
        key: source[key] for key in ("source_id", "ref", "title", "held_at")
    }
    assert passage["turns"][0]["timestamp"] == "2025-03-04T10:00:00Z"

    corrected = MEETING.replace("Ben: By", "Ben: Let me look.\nBen: By").replace("five", "ten")
    bring(pm, corrected, replaces=source["source_id"])
    (passage,) = passages(pm, "refunds")
    assert (said([passage]), passage["version"]) == (corrected.splitlines(), 2)

    pm.delete(f"/api/memory/{passage['turns'][1]['turn_id']}")
    assert "Ben: Let me look." not in said(passages(pm, "refunds"))
    pm.delete(f"/api/sources/{source['source_id']}")
    assert passages(pm, "refunds") == []


def test_the_budget_holds_even_within_one_long_passage_of_a_document(pm):
    text = "# Policy\n\n" + "The shop opens daily. " * 20 + "Refunds take five days. The end."
    bring(pm, text, "policy.md")
    (passage,) = passages(pm, "refunds", budget=40)
    assert [(turn["speaker"], turn["text"], turn["timestamp"]) for turn in passage["turns"]] == [
        (None, "…Refunds take five days. The end.", None)
    ]
    for budget in (0, limits.MOST_PASSAGE_CHARS + 1):
        pm.post("/api/memory/passages", 422, project="Shop", query="refunds", budget=budget)


def test_nonsense_and_other_projects_give_nothing(pm):
    bring(pm)
    assert passages(pm, "xqzv blorp") == []
    assert pm.post("/api/memory/search", query="xqzv blorp")["items"] == []
    assert passages(pm, "refunds", "Another") == []
    assert said(passages(pm, "refunds", None)) == MEETING.splitlines()


def test_what_research_quoted_goes_with_any_turn_of_the_passage(stack, pm):
    bring(pm, MEETING.replace("bank", "Dunnart"))
    session = pm.session(project="Shop")
    assert "Ben: By Dunnart transfer" in pm.say(session, "/research refunds")["reply"]
    pm.delete(f"/api/memory/{passages(pm, 'refunds')[0]['turns'][1]['turn_id']}")
    assert tables_holding(stack.services.db, "dunnart") == []
