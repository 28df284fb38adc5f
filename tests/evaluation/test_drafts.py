import pytest

from whyledger.agents.children.writers.claims import Evidence
from whyledger.delegation.briefs import WritingBrief
from whyledger.evaluation.drafts import score_draft, score_revision
from whyledger.evaluation.scores import Scores
from whyledger.evaluation.scripts import Revision, Script

ASKED = Revision(ask="Add that it vibrates", about="push", adds="vibrat")
BEFORE = "# Alerts\n\nAlerts go by push.\n\nCrews work in pairs.\n\nHistory is deleted.\n"
DONE = BEFORE.replace("push.", "push, and vibrate.")


@pytest.mark.parametrize(
    ("after", "made", "kept"),
    [
        (DONE, 1, (3, 3)),
        (BEFORE.replace("push.", "push.\nThe phone vibrates."), 1, (3, 3)),
        (BEFORE, 0, (3, 3)),
        (DONE.replace("in pairs", "in twos"), 1, (2, 3)),
        (DONE.replace("History is deleted.\n", ""), 1, (2, 3)),
        (DONE + "\nCrews work in pairs.\n", 1, (3, 4)),
        (DONE + "\n## Decisions\n\nCode wrote this.\n", 1, (3, 3)),
    ],
)
def test_a_revision_is_scored_by_the_lines_that_it_had_no_call_to_change(after, made, kept):
    scores = Scores("writer")
    score_revision(BEFORE, after, ASKED, scores)
    assert scores.tally("Revisions made") == (made, 1)
    assert scores.tally("Other lines left alone") == kept


def test_the_figures_that_the_writers_own_check_marks_are_the_ones_that_fail():
    brief = WritingBrief(
        artifact_type="prd", title="Alerts", project="Alerts", instructions="Keep it 45 days."
    )
    written = (
        "# Alerts\n\n1. FR-1: History is kept for 45 days.\n2. FR-2: Alerts go by push.\n"
        "3. Uptime is 99.9%.\n4. It costs 300 euros. [Assumption: a guess]\n"
    )
    scores, script = Scores("writer"), Script(title="", turns=[], questions=[], revision=ASKED)
    score_draft(Evidence(brief).marked(written)[0], script, [], scores)
    assert [(each.about[:2], each.passed) for each in scores.checks] == [
        ("1.", True),
        ("3.", False),
    ]
