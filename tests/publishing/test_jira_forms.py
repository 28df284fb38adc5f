import pytest

from whyledger.atlassian.issue_skills import Choice, IssueType, Project, ScreenField
from whyledger.publishing.fingerprints import fingerprints
from whyledger.publishing.items import Item
from whyledger.publishing.jira_forms import forms_for, issue_type_for
from whyledger.publishing.problems import Blocked
from whyledger.publishing.targets import JiraTarget

DOC = {"type": "doc", "version": 1, "content": []}
ITEM = Item(item_id="s", kind="story", title="One", body=DOC, points=2)
RED = [Choice(choice_id="7", label="Red")]
HI = {"type": "paragraph", "content": [{"type": "text", "text": "Hi"}]}


def kind(name, level=0):
    return IssueType(type_id=name, name=name, untranslated_name=name, level=level)


def field(field_id="extra", **more):
    plain = {"name": field_id.title(), "required": False, "value_type": "string", "many": False}
    return ScreenField(field_id=field_id, **plain | {"custom_type": None, "choices": []} | more)


def sent(*screen, **fields):
    screens = {"story": (kind("Story"), [field("summary"), field("description"), *screen])}
    form = forms_for([ITEM], screens, "me", JiraTarget(project="A", fields=fields))["story"]
    return form.new_fields("A", form.own_fields(ITEM, None), "marker", ITEM)


@pytest.mark.parametrize(
    ("names", "issue_type", "chosen"),
    [
        (["Bug", "Task", "Story"], None, "Story"),
        (["Fehler", "Aufgabe"], None, "Aufgabe"),
        (["Work"], None, "Work"),
        (["Story", "Feature"], "feature", "Feature"),
    ],
)
def test_a_storys_type_is_found_whatever_the_project_calls_it(names, issue_type, chosen):
    project = Project(account_id="me", issue_types=[kind(name) for name in names], sandbox=False)
    target = JiraTarget(project="A", issue_type=issue_type)
    assert issue_type_for("story", project, target).name == chosen


def test_a_type_is_asked_for_rather_than_guessed():
    project = Project(account_id="me", issue_types=[kind("Bug"), kind("Idea")], sandbox=False)
    with pytest.raises(Blocked, match="Bug, Idea"):
        issue_type_for("story", project, JiraTarget(project="A"))


@pytest.mark.parametrize(
    ("shape", "given", "expected"),
    [
        ({}, 12, "12"),
        ({"value_type": "number"}, "2.5", 2.5),
        ({"value_type": "user"}, "abc", {"id": "abc"}),
        ({"choices": RED}, " red", {"id": "7"}),
        ({"choices": RED, "many": True}, "Red", [{"id": "7"}]),
        ({"choices": RED}, {"value": "Blue"}, {"value": "Blue"}),
        ({"custom_type": "textarea"}, "Hi", DOC | {"content": [HI]}),
    ],
)
def test_a_typed_value_takes_the_shape_of_its_field(shape, given, expected):
    assert sent(field(**shape), Extra=given)["extra"] == expected


@pytest.mark.parametrize(
    ("screen", "fields", "why"),
    [
        ([field(choices=RED)], {"extra": "Blue"}, "one of: Red"),
        ([field(value_type="number")], {"extra": "nan"}, "a number"),
        ([field("labels", many=True)], {"labels": "two words"}, "spaces"),
        ([], {"summary": "Mine"}, "comes from the document"),
        ([field("a", required=True), field("b", required=True)], {"a": ""}, r"A \(a\), B \(b\)"),
    ],
)
def test_a_wrong_or_missing_value_is_named(screen, fields, why):
    with pytest.raises(Blocked, match=why):
        sent(*screen, **fields)


def test_what_whyledger_knows_is_not_asked_for():
    fields = sent(
        field("reporter", required=True),
        field("name", required=True, custom_type="gh-epic-label"),
        field("size", required=True, custom_type="jsw-story-points"),
        field("labels", many=True),
        labels=["mobile"],
    )
    assert (fields["reporter"], fields["name"], fields["size"]) == ({"id": "me"}, "One", 2)
    assert fields["labels"] == ["mobile", "marker"]


def described(*texts, **attrs):
    content = [{"type": "text", **text} for text in texts]
    paragraph = {"type": "paragraph", "attrs": attrs, "content": content}
    return fingerprints({"description": DOC | {"content": [paragraph]}})


def test_jiras_own_tidying_is_no_edit_but_a_changed_word_or_mark_is():
    ours = described({"text": "Ship "}, {"text": "it"})
    assert described({"text": "Ship it", "marks": []}, localId="a1") == ours
    assert described({"text": "Ship that"}) != ours
    assert described({"text": "Ship it", "marks": [{"type": "strike"}]}) != ours
    assert fingerprints({"p": 3, "e": {"key": "A-1"}, "d": DOC}) == fingerprints(
        {"p": 3.0, "e": {"id": "9", "key": "A-1"}, "d": None}
    )
