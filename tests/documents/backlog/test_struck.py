import pytest

from tests.support.markdown import nodes, preview
from whyledger.documents.outline import Outline, outline
from whyledger.errors import Invalid

PAY = "As a driver, I want to pay."
TABLE = "| ID | Title | Points |\n|-|-|-|\n"
KEPT = "\n\n# Stories\n### US-9: Stay"


def titles(content):
    return [item.title for item in preview(content).items]


@pytest.mark.parametrize(
    ("story", "line"),
    [
        (f"### ~~US-1: Pay~~\n{PAY}\n- It works", 1),
        (f"### US-1: ~~Pay~~ (3 pts)\n{PAY}", 1),
        (f"### US-1: ~~Pay~~ – legal said no\n{PAY}", 1),
        (f"### ~~US-1: Pay~~ see the finance backlog\n{PAY}", 1),
        (f"### ~~Pay~~ DROPPED\n{PAY}", 1),
        (f"### US-1\n~~{PAY}~~", 1),
        (f"~~**US-1: Pay**~~\n~~{PAY}~~", 1),
        (f"- [ ] ~~{PAY}~~ not this year", 1),
        ("- ~~As a driver,\n  I want to pay\n  so that I can go.~~", 1),
        (f"{TABLE}| US-1 | ~~Pay~~ | 3 |", 3),
        (f"{TABLE}| ~~US-1~~ | Pay | 3 |", 3),
        (f"{TABLE}| US-1 | Pay | 3 |\n\n### ~~US-1: Pay~~\n{PAY}", 5),
        ("| ID | ~~US-1~~ |\n|-|-|\n| Title | Pay |", 1),
        (f"## ~~Epic: Money~~\n### US-1: Pay\n{PAY}", 1),
        (f"## Epic 2 - ~~Money~~\n- {PAY}", 1),
        (f"### ~~US-9: [Story title]~~\n{PAY}", 1),
    ],
)
def test_what_is_struck_through_is_not_sent_and_one_warning_says_so(story, line):
    rendered = preview(story + KEPT)
    assert [item.title for item in rendered.items] == ["Stay"]
    (warning,) = rendered.warnings
    assert warning.startswith(f"Line {line} (")
    assert "is struck through, so it" in warning


@pytest.mark.parametrize(
    ("story", "title"),
    [
        ("### US-1: ~~Pay by cheque~~ Pay by card", "Pay by card"),
        ("### ~~US-1~~ US-2: Pay", "Pay"),
        ("### US-1: Pay ~~by cheque~~", "Pay"),
        ("- As a ~~guest~~ driver, I want to pay.", PAY),
        (f"~~As a guest, I want to park.~~ {PAY}", PAY),
        (f"### Pay\n~~As a guest, I want to park.~~\n{PAY}", "Pay"),
        (f"{TABLE}| US-1 | ~~Park~~ Pay | ~~3~~ |", "Pay"),
    ],
)
def test_a_correction_is_applied_to_the_title(story, title):
    assert titles(story) == [title]


def test_struck_points_and_criteria_do_not_count_but_stay_in_the_description():
    (story,) = preview("### US-1: Pay\nPoints: ~~3~~ 5\n\nAC:\n- ~~Cash~~\n- Card").items
    assert (story.points, story.criteria) == (5, ["Card"])
    struck = [n["text"] for n in nodes(story.body) if n.get("marks") == [{"type": "strike"}]]
    assert struck == ["3", "Cash"]


@pytest.mark.parametrize(
    "content",
    [f"{TABLE}| ~~US-1~~ | ~~Pay~~ | 3 |\n\n### US-1: Pay\n{PAY}", f"### US-1: Pay\n~~{PAY}~~"],
)
def test_a_story_struck_only_in_part_is_sent_with_a_warning(content):
    assert titles(content) == ["Pay"]
    (warning,) = preview(content).warnings
    assert warning.endswith("so it is still sent to Jira.")


def test_a_backlog_with_every_story_struck_says_so():
    with pytest.raises(Invalid, match="Every story is struck through, from line 2"):
        preview(f"# Stories\n- ~~{PAY}~~")


def test_a_story_struck_and_restored_gets_its_issue_back():
    plan, ids = None, []
    for story in ("US-1: Pay", "~~US-1: Pay~~", "US-1: Pay"):
        plan = outline("user_stories", "jira", "T", f"### {story}{KEPT}", plan)
        ids.append([item.item_id for item in plan.items])
    assert ids == [["story-1", "story-2"], ["story-2"], ["story-1", "story-2"]]


def test_a_corrected_story_that_the_first_release_read_with_its_struck_words_keeps_its_issue():
    known = {"item_id": "story-4", "kind": "story", "gist": "send paper cheque post office pay"}
    content = "- As a driver, I want to ~~send a paper cheque by post office~~ pay."
    (item,) = outline("user_stories", "jira", "T", content, Outline(items=[known], issued=4)).items
    assert item.item_id == "story-4"
