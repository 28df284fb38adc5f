"""An edit made in Jira changes those words of the backlog, in whatever form it is written."""

import json
from dataclasses import replace

import pytest

from tests.support.descriptions import bullets, doc, node, paragraph
from tests.support.markdown import preview
from whyledger.documents.backlog.issue_edits import Fields, edited
from whyledger.documents.backlog.issue_text import IssueText, description, section
from whyledger.documents.backlog.spans import spans

FORMS = {
    "headings": """\
### US-1: Ring the `bell` <!-- ask legal -->
As a guest, I want to ring
so that someone comes (D-1).

**Points:** 3

**Acceptance criteria:**
* It rings twice

### US-2: Leave
As a guest, I want to leave.
""",
    "items": """\
1. **US-1: Ring the `bell`** (3 points)
   As a guest, I want to ring so that someone comes (D-1).
   Acceptance criteria:
   * It rings twice
2. **US-2: Leave**
   As a guest, I want to leave.
""",
    "rows": """\
| ID | Title | Story | Criteria | Points |
|---|---|---|---|---|
| US-1 | Ring the `bell` | As a guest, I want to ring so that someone comes (D-1). | It rings twice | 3 |
|US-2|Leave|As a guest, I want to leave.||1|
""",  # noqa: E501
}


def fields_of(content, index=0):
    item, level = preview(content).items[index], spans(content)[index].spans[0].level
    text = description("story", item.body, level + 1 if level else 7, item.body).markdown
    return Fields(item.title, text, item.points)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("form", FORMS)
def test_only_the_edited_words_change(form, newline):
    content = FORMS[form].replace("\n", newline)
    old = fields_of(content)
    new = Fields("Knock on the bell", old.description.replace("twice", "once"), 5)
    expected = content.replace("Ring the", "Knock on the").replace("twice", "once")
    assert edited(content, {0: (old, new)}) == (expected.replace("3", "5"), set())


@pytest.mark.parametrize("form", FORMS)
def test_a_new_criterion_and_a_first_estimate_are_read_as_such(form):
    content = FORMS[form].replace("||1|", "|||")
    first, second = fields_of(content), fields_of(content, 1)
    added = first.description.replace("twice\n", "twice\n- It stops | waits\n")
    changes = {
        0: (first, replace(first, description=added)),
        1: (second, replace(second, points=8)),
    }
    ring, leave = preview(edited(content, changes)[0]).items
    assert (ring.criteria, ring.points) == (["It rings twice", "It stops | waits"], 3)
    assert (leave.title, leave.points) == ("Leave", 8)


@pytest.mark.parametrize("form", ["headings", "items"])
def test_a_description_that_is_written_anew_leaves_the_title_and_the_points(form):
    old = fields_of(FORMS[form])
    new = replace(old, description="See the video.\n")
    ring, _ = preview(edited(FORMS[form], {0: (old, new)})[0]).items
    assert (ring.title, ring.points, ring.criteria) == ("Ring the bell", 3, [])
    assert "See the video." in json.dumps(ring.body)


def test_a_story_that_was_its_sentence_keeps_that_when_it_gets_a_summary():
    content = "- As a guest, I want to ring.\n- As a guest, I want to leave.\n"
    old = fields_of(content)
    changed, _ = edited(content, {0: (old, replace(old, summary="Doorbell"))})
    assert changed == content.replace("- As", "- Doorbell: As", 1)


def test_an_edit_that_has_no_place_is_left_out_and_the_others_are_made():
    content = "| ID | Story | Points |\n|---|---|---|\n| US-1 | Ring | 1 |\n| US-2 | Leave | 2 |\n"
    ring, leave = fields_of(content), fields_of(content, 1)
    noted = replace(ring, description=f"{ring.description}\nIt needs a flag.\n")
    changes = {0: (ring, noted), 1: (leave, replace(leave, points=5))}
    assert edited(content, changes) == (content.replace("| 2 |", "| 5 |"), {0})


def test_no_description_or_summary_changes_which_stories_there_are():
    stories = bullets("As a guest, I want a map.", "As a host, I want a key.")
    issues = [
        IssueText("epic", "A-1", "Doors", doc(stories, node("heading", "Out of scope", level=1))),
        IssueText("story", "A-2", "As a [role], I want [goal]", doc(paragraph("Epic: Windows"))),
        IssueText("story", "A-3", "~~Old~~ # (3 points)", doc(node("heading", "US-9: X", level=3))),
        IssueText("story", "A-4", "Leave", None, points=0.5, priority="High", labels=["a_b"]),
    ]
    items = preview("\n\n".join(section(each).markdown for each in issues)).items
    assert [(each.kind, each.epic) for each in items] == [("epic", None), *[("story", "Doors")] * 3]
    assert "I want a key" in json.dumps(items[0].body)
    assert (items[3].points, items[3].priority, items[3].labels) == (0.5, "High", ["a_b"])


def test_a_paragraph_above_a_storys_first_line_stays_in_that_story():
    content = "".join(f"{n}. **US-{n}: Go {n}**\n   As a guest, I want door {n}.\n" for n in (1, 2))
    old = fields_of(content, 1)
    pulled, _ = edited(content, {1: (old, replace(old, description=f"Ask.\n\n{old.description}"))})
    found = [(item.title, "Ask." in json.dumps(item.body)) for item in preview(pulled).items]
    assert found == [("Go 1", False), ("Go 2", True)]
