import json
import re
from pathlib import Path

import pytest

from tests.support.markdown import KEEPS_LINE_NUMBERS, SAVED, check_adf, preview
from whyledger.documents.outline import outline
from whyledger.errors import Invalid

BOOK = "As a guest, I want to book."
SHAPES = dict(
    case.split("\n", 1)
    for case in Path(__file__).with_name("shapes.txt").read_text("utf-8").split("\n@@ ")[1:]
)


def found(content):
    """The stories and the epics, in the notation of shapes.txt."""
    items = preview(content).items
    for item in items:
        check_adf(item.body)
    stories = [
        f"{i.title} ; {i.epic or '-'} ; {'-' if i.points is None else i.points} ; {len(i.criteria)}"
        for i in items
        if i.kind == "story"
    ]
    return folded(stories), folded(item.title for item in items if item.kind == "epic")


def folded(texts):
    return [text.casefold() for text in texts]


@pytest.mark.parametrize("name", SHAPES)
def test_a_backlog_reads_the_same_however_it_was_saved(name):
    content, *expected = (part.strip("\n") for part in SHAPES[name].split("\n=> "))
    for way, save in SAVED.items():
        saved = save(content + "\n")
        if refused := re.fullmatch(r"refused (\d+)", expected[0]):
            with pytest.raises(Invalid) as refusal:
                preview(saved)
            assert outline("user_stories", "jira", "T", saved, None).problem == refusal.value.detail
            if way in KEEPS_LINE_NUMBERS:
                assert re.search(r"[Ll]ine (\d+)", refusal.value.detail)[1] == refused[1], way
            continue
        stories = [line for line in expected if not line.startswith("epics: ")]
        epics = dict.fromkeys(line.split(" ; ")[1] for line in stories).keys() - {"-"}
        if stories != expected:
            epics = expected[-1].removeprefix("epics: ").split(" ; ")
        got_stories, got_epics = found(saved)
        assert got_stories == folded(stories), way
        assert sorted(got_epics) == sorted(folded(epics)), way


@pytest.mark.parametrize("way", SAVED)
def test_the_outside_story_documents_read_as_labelled(test_data, way):
    for case in json.loads((test_data / "story-documents.json").read_text("utf-8")):
        content, expected = SAVED[way](case["markdown"]), case["expected"]
        if expected is None:
            with pytest.raises(Invalid, match=r"Line \d+"):
                preview(content)
            continue
        stories = [
            f"{s['title']} ; {s['epic'] or '-'} ; {s['points'] or '-'} ; {s['criteria_count']}"
            for s in expected["stories"]
        ]
        assert found(content) == (folded(stories), folded(expected["epics"])), case["id"]


def holds(text, phrases):
    """Whether the text has one of the phrases, which "|" parts."""
    return any(phrase in " ".join(text.casefold().split()) for phrase in folded(phrases.split("|")))


@pytest.mark.parametrize("way", ["as written", "BOM and CRLF"])
def test_the_backlogs_that_people_bring_read_as_labelled(test_data, way):
    folder = test_data / "brought"
    cases = json.loads((folder / "cases.json").read_text("utf-8"))
    cases = [case for case in cases if case["job"] == "backlog" and case["file"].endswith(".md")]
    assert cases
    for case in cases:
        expected = case["expected"]
        items = preview(SAVED[way]((folder / case["file"]).read_text("utf-8"))).items
        sent = " ".join(item.model_dump_json() for item in items)
        assert all(holds(sent, phrase) for phrase in expected.get("keeps", ())), case["id"]
        items = [
            i for i in items if not any(holds(i.title, p) for p in expected.get("optional", ()))
        ]
        epics, stories = ([i for i in items if i.kind == kind] for kind in ("epic", "story"))
        for epic, title in zip(epics, expected.get("epics", []), strict=True):
            assert holds(epic.title, title), case["id"]
        for story, labelled in zip(stories, expected["stories"], strict=True):
            assert holds(story.title, labelled["title"]), case["id"]
            got = {"epic": story.epic, "points": story.points, "criteria": len(story.criteria)}
            assert all(labelled.get(field, value) == value for field, value in got.items()), got


@pytest.mark.parametrize(
    ("mended", "titles"),
    [
        ("- Story: Export to CSV", [BOOK, "Export to CSV"]),
        ("  - Export to CSV", [BOOK]),
        ("## Notes\n- Export to CSV", [BOOK]),
        ("## Out of scope\n- Export to CSV", [BOOK]),
    ],
)
def test_each_way_out_of_a_stray_item_works(mended, titles):
    with pytest.raises(Invalid, match=r'Line 2 \("Export to CSV"\) stands among stories'):
        preview(f"- {BOOK}\n- Export to CSV")
    assert [item.title for item in preview(f"- {BOOK}\n{mended}").items] == titles


def test_an_epic_whose_stories_are_all_struck_is_not_a_file_of_epics():
    with pytest.raises(Invalid, match="Every story is struck"):
        preview(f"## Epic: Stays\n- ~~{BOOK}~~")
