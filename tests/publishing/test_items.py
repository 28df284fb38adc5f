import pytest

from tests.support.adf import adf_text
from tests.support.markdown import nodes, preview
from whyledger.errors import Invalid

BACKLOG = """# Alerts

## Epic E-1: Delivery
All channels.

### US-1: Get an email
As a member, I want an email (D-8).

**Points:** 3

**Acceptance criteria:**
- Given an alert
  When it fires
  Then an email is sent
- It has a link

**Decisions:**
- **D-8** Ship email.

---

## Decisions
- **D-8** Ship email.
"""


def test_a_story_holds_all_of_its_text_and_follows_its_epic():
    rendered = preview(BACKLOG)
    epic, story = rendered.items
    assert (epic.kind, epic.title, adf_text(epic.body)) == ("epic", "Delivery", "All channels.")
    assert (story.epic, story.epic_item_id, story.points) == ("Delivery", epic.item_id, 3)
    assert story.criteria == [
        "Given an alert\nWhen it fires\nThen an email is sent",
        "It has a link",
    ]
    assert adf_text(story.body).split("\n") == [
        "As a member, I want an email (D-8).",
        "Points: 3",
        "Acceptance criteria:",
        *story.criteria[0].split("\n"),
        "It has a link",
        "Decisions:",
        "D-8 Ship email.",
    ]
    assert "rule" not in {node["type"] for node in nodes(story.body)}
    assert rendered.warnings == []


def test_renumbering_changes_no_issue():
    assert preview(BACKLOG.replace("US-1", "US-9")).items == preview(BACKLOG).items


def test_text_in_no_issue_is_reported_with_its_lines():
    content = BACKLOG.replace("# Alerts\n", "# Alerts\nOne.\nTwo.\n") + "- **D-9** Not cited.\n"
    first, second = preview(content).warnings
    assert first.startswith('Lines 2 to 3 ("One.")')
    assert second.startswith('Line 26 ("D-9 Not cited.")')


def test_what_a_title_drops_stays_in_the_description():
    (story,) = preview("### US-1: [Pay](https://a.example) (Priority: P1)").items
    assert (story.title, adf_text(story.body)) == ("Pay", "US-1: Pay (Priority: P1)")


@pytest.mark.parametrize("word", ["charger ", "🔌", "x"])
def test_a_long_title_is_shortened_with_a_warning_and_kept_whole_in_the_body(word):
    title = f"Find {word * 300}".strip()
    rendered = preview(f"### US-1: {title}")
    (story,) = rendered.items
    assert 200 < len(story.title.encode("utf-16-le")) // 2 <= 255
    assert title.startswith(story.title.removesuffix("…"))
    assert title in adf_text(story.body)
    assert "255" in rendered.warnings[0]


def test_a_row_becomes_labelled_text_and_joins_its_details():
    rendered = preview(
        "| ID | Title | Owner | Points |\n|-|-|-|-|\n| US-1 | Pay | Web | 5 |\n\n"
        "### US-1: Pay\nPoints: 3\n"
    )
    (story,) = rendered.items
    assert story.points == 3
    assert "Owner: Web" in adf_text(story.body)
    assert rendered.warnings == ["Line 5: the story's estimates differ; 3 is used."]


def test_stories_in_one_list_get_only_their_own_text():
    first, second = preview(
        "1. As a cook, I want a timer.\n   - It rings\n2. As a cook, I want scales.\n"
    ).items
    assert adf_text(first.body) == "As a cook, I want a timer.\nIt rings"
    assert [node["type"] for node in second.body["content"]] == ["paragraph"]


def test_an_estimate_that_is_no_number_is_reported():
    rendered = preview("### US-1: Pay\nPoints: 2 or 8\n### US-2: Go\nPoints: TBD")
    assert [item.points for item in rendered.items] == [None, None]
    assert len(rendered.warnings) == 1
    assert '"2 or 8"' in rendered.warnings[0]


def test_a_backlog_with_no_story_says_what_to_write():
    with pytest.raises(Invalid, match=r"### US-1: .*As a "):
        preview("# Stories\n\n## Later\nSoon.")


@pytest.mark.parametrize(("artifact_type", "kind"), [("epic", "epic"), ("technical_spec", "task")])
def test_other_types_are_one_issue(artifact_type, kind):
    (item,) = preview(BACKLOG, artifact_type, title="Alerts").items
    assert (item.kind, item.title) == (kind, "Alerts")
    assert adf_text(item.body).startswith("Epic E-1: Delivery\nAll channels.\nUS-1: Get an email")


def test_a_first_heading_is_dropped_only_when_it_repeats_the_title():
    assert preview("# Plan\nGo.", "prd", "none", "plan").items[0].body == "<p>Go.</p>"
    assert preview("# Plan\nGo.", "prd", "none", "Other").items[0].body.startswith("<h1>Plan")


def test_a_flood_of_warnings_is_counted():
    warnings = preview("[a](b.md)\n" * 150, "prd", "none").warnings
    assert (len(warnings), warnings[-1]) == (101, "And 50 more warnings.")


@pytest.mark.parametrize(
    ("heading", "epics"),
    [("## Epics\n### ", []), ("## Epics\n### PAY-1", ["PAY-1"]), ("## Epic\n|--|", [])],
)
def test_no_epic_is_without_a_title(heading, epics):
    items = preview(f"{heading}\n#### US-1: Pay").items
    assert [item.title for item in items if item.kind == "epic"] == epics


def test_an_epic_with_no_stories_is_sent_with_its_text():
    rendered = preview("# Stories\n\n## Epic: Later\nSoon.")
    (epic,) = rendered.items
    assert (epic.kind, epic.title, rendered.warnings) == ("epic", "Later", [])
    assert "Soon." in str(epic.body)
