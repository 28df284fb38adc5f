import pytest

from whyledger import limits
from whyledger.documents.outline import outline
from whyledger.errors import Invalid

HEADING, BULLET = "### US-{0}: Thing {0}\n", "- As a PM, I want thing {0}\n"
ROW, HEADER = "| US-{0} | Thing {0} |\n", "| ID | Story |\n|-|-|\n"
PROSE = "\n" + "x" * 60_000 + "\n\n"
REFUSED_IF_READ = "\n" + "|a" * 200 + "\n" + "|-" * 200 + "\n" + "|b\n" * 110


@pytest.fixture(autouse=True)
def limit_of_twenty(monkeypatch):
    monkeypatch.setattr(limits, "BACKLOG_STORIES", 20)


def many(story, count=150):
    return "".join(map(story.format, range(1, count + 1)))


def backlog(content):
    return outline("user_stories", "jira", "T", content, None)


@pytest.mark.parametrize(
    "stories",
    [many(BULLET), many("As a PM, I want thing {0}.\n"), HEADER + many(ROW)],
    ids=["bullets", "one paragraph", "rows"],
)
def test_a_backlog_far_past_the_limit_is_refused_from_its_beginning(stories):
    with pytest.raises(Invalid, match="at most 20 stories"):
        backlog(stories + PROSE + REFUSED_IF_READ)


def test_a_backlog_just_past_the_limit_is_refused_from_its_headings():
    with pytest.raises(Invalid, match=r"at most 20 stories.*line 136"):
        backlog(REFUSED_IF_READ + PROSE[:-1] + many(HEADING, 21))


@pytest.mark.parametrize(
    "content",
    [
        f"<!--\n{many(HEADING)}{PROSE}-->",
        f"```\n{many(HEADING)}{PROSE}```",
        f"## Out of scope\n{many(HEADING)}{PROSE}",
        f"Out of scope\n---\n{many(HEADING)}{PROSE}",
        f"## [Out of scope]\n{many(HEADING)}{PROSE}[out of scope]: https://a.example",
        f"## Personas\n{many(BULLET)}{PROSE}",
        "`" + many("As a PM, I want thing {0}.\n") + PROSE.strip() + "`",
    ],
    ids=["comment", "code", "section", "underlined", "linked", "background", "code span"],
)
def test_what_later_proves_to_be_no_story_is_not_counted(content):
    assert len(backlog(f"{content}\n\n## Stories\n### US-0: Pay").items) == 1


def test_a_story_mentioned_many_times_is_counted_once():
    plans = "".join(f"## Sprint {n}\n{HEADER}{many(ROW, 20)}\n" for n in range(6))
    assert len(backlog(plans + PROSE + "## Stories\n" + many(HEADING, 20)).items) == 20


def test_a_backlog_pasted_many_times_is_saved_and_told_of_its_repeated_id():
    assert "repeats the id" in backlog(many(HEADING, 20) * 8 + PROSE).problem
