import json
from pathlib import Path

import pytest

from tests.support.briefs import brief, issues, stories_from
from whyledger.agents.children.writers.writer import write
from whyledger.delegation.briefs import Source
from whyledger.documents.requirements.reader import requirements_in
from whyledger.settings import Settings

PRDS = dict(
    case.split("\n", 1)
    for case in Path(__file__).with_name("prds.txt").read_text("utf-8").split("\n@@ ")[1:]
)


def case(name):
    prd, *expected = PRDS[name].strip("\n").split("\n=> ")
    return prd + "\n", [line.split(" ; ") for line in expected]


def stories(prd):
    return [each for each in issues(stories_from(prd, decisions=[])) if each.kind == "story"]


@pytest.mark.parametrize("name", PRDS)
def test_each_functional_requirement_gives_one_story_and_nothing_else_does(name):
    prd, expected = case(name)
    found = requirements_in(prd)
    assert [
        [each.group or "-", str(len(each.criteria)), each.priority or "-"] for each in found
    ] == [rest for _, *rest in expected]
    for each, (phrase, *_) in zip(found, expected, strict=True):
        assert phrase in " ".join([each.title, each.need, each.text, *each.details, *each.criteria])
    assert requirements_in("\ufeff" + prd.replace("\n", "\r\n")) == found


@pytest.mark.parametrize("name", PRDS)
def test_the_backlog_reads_as_those_stories_with_short_titles_of_their_own(name):
    prd, expected = case(name)
    read = stories(prd)
    assert sorted((each.epic, len(each.criteria)) for each in read) == sorted(
        ("Alerts" if epic == "-" else epic, int(criteria) or 1) for _, epic, criteria, _ in expected
    )
    assert len({each.title for each in read}) == len(read)
    assert max(len(each.title) for each in read) <= 81


def holds(phrase, text):
    return any(" ".join(p.split()).casefold() in text.casefold() for p in phrase.split("|"))


def test_the_outside_prds_give_the_labelled_stories(test_data):
    folder = test_data / "brought"
    cases = json.loads((folder / "cases.json").read_text("utf-8"))
    cases = [c for c in cases if c["job"] == "prd_stories" and c["file"].endswith(".md")]
    assert cases
    for each in cases:
        wanted, optional = each["expected"]["stories"], each["expected"].get("optional", [])
        read = stories((folder / each["file"]).read_text("utf-8"))
        texts = [json.dumps([story.title, story.body], ensure_ascii=False) for story in read]
        held = [[phrase for phrase in wanted if holds(phrase, text)] for text in texts]
        assert [phrases for phrases in held if phrases] == [[p] for p in wanted], each["id"]
        for phrases, text in zip(held, texts, strict=True):
            assert phrases or any(holds(phrase, text) for phrase in optional), each["id"]
        for phrase in each["expected"]["not_in_titles"]:
            assert not any(holds(phrase, story.title) for story in read), each["id"]


def test_comments_and_front_matter_reach_no_story():
    prd = (
        "---\nfeatures:\n  - FR9: Secret\n---\n\n## Requirements\n\n"
        "- Mute an alert <!-- Secret -->\n\n<!--\n- FR2: Secret\n-->\n"
    )
    assert [each.title for each in stories(prd)] == ["Mute an alert"]
    assert "Secret" not in stories_from(prd)


def test_a_story_names_its_requirement_and_carries_what_the_prd_gives():
    backlog = stories_from(case("MoSCoW lists, a summary table and its details")[0], decisions=[])
    assert (
        "### US-1: Swarm alert\n\n[Gap: who needs this, and why.]\n\n"
        "The keeper is warned when a hive loses a kilo within ten minutes.\n\n"
        "**In the PRD:** FR-1\n\n**Priority:** Must\n\n**Points:** 5\n\n"
        "**Acceptance criteria:**\n\n- Scenario: a swarm leaves; Given a hive of 40 kg; When"
    ) in backlog


def test_a_criterion_of_a_whole_group_stays_with_its_epic():
    epic, *_ = issues(stories_from(case("criteria apart from their requirements")[0]))
    assert "It all works in a power cut" in json.dumps(epic.body)


def test_requirements_that_differ_only_in_who_acts_get_different_titles():
    prd = "## Requirements\n\n- A buyer can cancel an order\n- A seller can cancel an order\n"
    assert [each.title for each in stories(prd)] == [line[2:] for line in prd.splitlines()[2:]]


def test_a_prd_without_requirements_says_so_and_one_with_them_says_where_they_were():
    def drafted(prd):
        source = Source(title="", text=prd, kind="prd")
        return write(Settings(), brief("user_stories", [], sources=[source]))

    nothing = drafted("# Alerts\n\n## Goals\n\n- Fewer calls\n")
    assert nothing.change_summary.startswith("Found no requirements in the PRD.")
    assert "[Gap: Found no requirements in the PRD." in nothing.content
    some = drafted("# Alerts\n\n## 2. Key features\n\n- **Mute:** silence one alert\n")
    assert "They come from “Key features”." in some.change_summary
    assert "US-1: Mute: Silence one alert" in some.content


def test_a_macro_or_an_image_of_an_adopted_page_is_no_requirement():
    prd = "## Scope\n\n[Jira macro: project = DEMO](kept:92a94912ab)\n\n- Buyers can pay by card.\n"
    (found,) = requirements_in(prd)
    assert "macro" not in repr(found)
