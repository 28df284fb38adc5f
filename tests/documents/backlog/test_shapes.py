import json
import re
from pathlib import Path

import pytest

from tests.support.markdown import KEEPS_LINE_NUMBERS, SAVED, check_adf, preview
from whyledger.documents.outline import outline
from whyledger.errors import Invalid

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
