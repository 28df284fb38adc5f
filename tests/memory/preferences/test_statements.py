import pytest

from whyledger.documents import criteria_forms
from whyledger.memory.preferences.statements import Statement, replaces, resembles


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("write criteria as Given/When/Then", "Write criteria as a checklist."),
        ("write criteria as bullet points", "I like Gherkin"),
        ("write criteria as Given/When/Then", "stop using given-when-then"),
        ("write dates as 2026-01-31", "Always write dates as 31 Jan"),
        ("Keep PRDs short", "keep prds short!"),
        ("at most five criteria a story", "at most 3 criteria a story"),
        ("use emoji in titles", "Don’t use emoji in titles"),
        ("Tone: formal", "tone = friendly"),
        ("My usual sprint is two weeks", "sprint: 3 weeks"),
        ("publish to the ENG space", "Confluence space: OPS"),
        ("箇条書きで書く", "箇条書きで書く。"),
    ],
)
def test_the_wording_shows_that_the_newer_replaces_the_older(old, new):
    assert replaces(Statement(value=new), Statement(value=old))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Keep stories short", "Keep stories independent"),
        ("write criteria as Given/When/Then", "write titles as questions"),
        ("write criteria as Given/When/Then", "at most five criteria a story"),
        ("write criteria as Given/When/Then", "put each Given/When/Then step on its own line"),
        ("write criteria as Given/When/Then", "use bullets in PRDs"),
        ("avoid words such as synergy", "avoid words such as leverage"),
        ("write stories as small as possible", "write stories as tables"),
        ("For stories: keep them short", "For stories: link the mockup"),
        ("PRDs: lead with the problem", "PRDs: end with risks"),
        ("Note: I am colour-blind", "Note: I read on a phone"),
        ("Confluence space: ENG", "Jira project: ENG"),
        ("🙂", "🎉"),
    ],
)
def test_preferences_that_can_both_hold_are_both_kept(old, new):
    assert not replaces(Statement(value=new), Statement(value=old))


def test_a_name_is_replaced_only_within_its_category():
    old = Statement(category="Stories", preference="story_length", value="short")
    assert replaces(Statement(category="stories", preference="Story length", value="long"), old)
    assert not replaces(Statement(category="epics", preference="story_length", value="long"), old)
    assert not replaces(Statement(category="stories", preference="tone", value="short"), old)


def test_what_only_the_user_can_tell_is_a_resemblance():
    old, new = Statement(value="Use British English"), Statement(value="Use American English")
    assert resembles(new, old)
    assert not replaces(new, old)
    assert not resembles(Statement(value="Keep stories short"), old)


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("space: ENG", ("space", "ENG")),
        ("My usual Confluence space is ENG.", ("space", "ENG")),
        ("always publish to the ENG space", ("space", "ENG")),
        ("use Jira project PAY", ("project", "PAY")),
        ("Jira project key = `PAY`", ("project", "PAY")),
        ("never publish to the HR space", None),
        ("space: not HR", None),
        ("use white space", None),
        ("project: Checkout", None),
    ],
)
def test_only_a_plain_setting_names_a_place_to_publish(text, target):
    assert Statement(value=text).target == target


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("write criteria as Given/When/Then", "given_when_then"),
        ("ACs in given, when, then please", "given_when_then"),
        ("stories, acceptance_criteria: checklist", "checklist"),
        ("criteria as bullets instead of Gherkin", "bullets"),
        ("no Given/When/Then; criteria as check boxes", "checklist"),
        ("don't write criteria as Given/When/Then", None),
        ("don't write criteria as Given, When, Then", None),
        ("a checklist for each launch", None),
    ],
)
def test_a_form_of_criteria_is_one_that_is_named_and_not_turned_down(text, form):
    assert criteria_forms.asked_for(text) == form


def test_a_criterion_that_has_the_form_already_is_left_alone():
    scenario = "Given a cart, when I pay, then I get a receipt"
    assert criteria_forms.shaped(scenario, "given_when_then") == scenario
    assert criteria_forms.shaped("[x] Paid", "checklist") == "[x] Paid"
