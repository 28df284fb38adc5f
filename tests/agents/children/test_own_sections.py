"""Whatever a writer does, code places what was dropped or answered, and what makes no story."""

from datetime import date

import pytest

from tests.support.briefs import (
    BEFORE,
    CAP,
    LAUNCH,
    PUSH,
    RETRACTED,
    brief,
    decision,
    issues,
    rests_on,
    revising,
    stories_from,
    written,
)
from tests.support.scripted_model import ScriptedModel, shaped
from whyledger.agents.children.writers.writer import write
from whyledger.delegation.briefs import AnsweredQuestion, Dropped
from whyledger.documents.marks import unfinished
from whyledger.documents.sections import Document

LEFT = [PUSH, CAP, LAUNCH]
DEFERRED = Dropped(
    ref="D-2", summary="No email in v1", reasoning="See D-1 | *soon*", revisit_on=date(2031, 4, 1)
)
LINE = r"- No email in v1 (D-2). **Deferred until 2031-04-01:** See D–1 \| \*soon\*."
NO_FAX = decision(6, "No alerts by fax", scope="out_of_scope")


@pytest.fixture
def model():
    with ScriptedModel() as model:
        yield model


def under(content, heading):
    return Document.read(content, backlog=False).named(heading).body.splitlines()[2:-1]


def refreshing(content, dropped=(DEFERRED,), decisions=LEFT, **fields):
    request = revising(content, decisions=decisions, **fields)
    return request.model_copy(update={"dropped": list(dropped)})


def test_a_models_draft_and_refresh_get_the_ledgers_line_for_what_was_dropped(model):
    model.script = "# Alerts\n\n## Channels\n\nPush (D-1).\n\n## Non-goals\n\n- Pagers"
    draft = write(model.settings(), brief(decisions=[PUSH, NO_FAX], dropped=[DEFERRED])).content
    assert under(draft, "Non-goals") == ["- Pagers", "- No alerts by fax (D-6)", LINE]
    assert rests_on(draft, replaced=False) == {1, 6}

    lost = [{"action": "replace", "section": 3, "markdown": "## Non-goals\n\n- Pagers (D-6)"}]
    model.script = shaped(edits=lost, change_summary="Done.")
    known = [DEFERRED.model_copy(update={"is_new": False})]
    revised = write(model.settings(), refreshing(draft, known, [PUSH, NO_FAX])).content
    assert (under(revised, "Non-goals")[-1], unfinished(revised)) == (LINE, [])
    assert len(model.requests) == 2


def test_a_models_story_that_is_only_an_exclusion_goes_and_one_that_it_limits_stays(model):
    story = "### US-{}: {}\n\nI want it.\n\n**Acceptance criteria:**\n\n- No fax (D-6)\n\n"
    titles = ["Choose a channel", "No fax alerts"]
    model.script = "# Alerts\n\n" + "".join(story.format(*each) for each in enumerate(titles, 1))
    writing = write(model.settings(), brief("user_stories", [NO_FAX]))
    assert [each.title for each in issues(writing.content)] == titles[:1]
    assert "no story is made of D-6" in writing.change_summary


def test_a_requirement_that_only_repeats_a_date_makes_no_story():
    prd = (
        "## Requirements\n\n- We launch in June.\n- Admins can schedule a launch banner for June.\n"
    )
    assert [x.kind for x in issues(stories_from(prd))] == ["epic", "story"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_dropped_line_follows_its_reason_unless_the_pm_reworded_or_deleted_it(newline):
    draft = written(brief()).replace("\n", newline)
    first = written(refreshing(draft, changes=[RETRACTED]))
    assert (under(first, "Out of scope"), first.count("\n")) == ([LINE], first.count(newline))
    later = [Dropped(ref="D-2", summary="No email in v1", is_new=False)]
    assert "(D-2). **Retracted.**" in written(refreshing(first, later))
    for edited in (first.replace("See D–1", "Ask Legal"), first.replace(LINE, "Nothing.")):
        assert written(refreshing(edited, later, written=first)) == edited
    restored = written(refreshing(first, [], BEFORE, newer=["D-2"]))
    assert sorted(restored.splitlines()) == sorted(draft.splitlines())


def test_a_new_scope_moves_a_line_with_its_notes_and_one_that_the_pm_moved_stays():
    draft = written(brief())
    noted = draft.replace("v1 (D-2)\n", "v1 (D-2)\n  - Sales knows\n")
    excluded = BEFORE[1].model_copy(update={"scope": "out_of_scope"})
    held = [PUSH, excluded, CAP, LAUNCH]
    labelled = noted.replace("| Deliverability", "| Out of scope: Deliverability")
    assert written(revising(noted, decisions=held, written=draft)) == labelled
    moved = written(revising(noted, decisions=held, written=draft, rescoped=["D-2"]))
    assert under(moved, "Out of scope") == ["- No email in v1 (D-2)", "  - Sales knows"]
    assert under(moved, "Requirements") == ["- Send push alerts (D-1)"]


def test_an_answer_comes_in_and_what_the_pm_wrote_about_its_question_stays():
    own = "- Which time zone do we use? Ask Support first."
    text = f"Push (D-1).\n\n## Open questions\n\n{own}\n\n```\nWhich time zone do we use?\n```\n"
    answer = AnsweredQuestion(ref="Q-1", question="Which time zone do we use?", answer="UTC")
    request = revising(text, decisions=[PUSH], written="")
    revised = written(request.model_copy(update={"answered_questions": [answer]}))
    line = "- Which time zone do we use? (Q-1) **Answer:** UTC."
    assert revised == f"{text}\n## Answered questions\n\n{line}\n"
