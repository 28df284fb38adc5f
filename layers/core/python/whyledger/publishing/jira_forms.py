"""Fit items to one project's issue types and create screens, before anything is created."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

from whyledger.atlassian.issue_skills import IssueType, Project, ScreenField, is_points_field
from whyledger.deferred import DeferredModel
from whyledger.publishing import priorities
from whyledger.publishing.fingerprints import is_points
from whyledger.publishing.problems import Blocked, PublishProblem, RequiredField
from whyledger.publishing.publications import Row
from whyledger.publishing.targets import JiraTarget

if TYPE_CHECKING:
    from whyledger.publishing.items import Item

# Jira words a type's name in the account's language.
_STORY = ("story", "user story", "historia", "história", "récit", "storia", "история", "ストーリー")
_TASK = ("task", "tarea", "tarefa", "tâche", "aufgabe", "attività", "taak", "задача", "タスク")
_FROM_THE_DOCUMENT = ("project", "issuetype", "summary", "description", "parent")


class Form(DeferredModel):
    """How one kind of item is entered in one project."""

    type_id: str
    points_field: str | None
    epic_name_field: str | None
    labelled: bool
    supplied: dict[str, Any]
    points_on_screen: bool = True
    priorities: list[str] = []
    """Empty if the create screen has no priority."""
    default_priority: str | None = None

    def points_field_of(self, row: Row) -> str | None:
        """An issue's points stay in the field that has held them."""
        held = filter(is_points, row.written.fields if row.written else ())
        return next(held, self.points_field)

    def priority_for(self, item: Item) -> str | None:
        is_set = item.priority and self.priorities
        return priorities.chosen(item.priority or "", self.priorities) if is_set else None

    def own_fields(self, item: Item, parent_key: str | None) -> dict[str, Any]:
        """The fields that follow the document, at creation and at every update."""
        fields: dict[str, Any] = {"summary": item.title, "description": item.body}
        if parent_key:
            fields["parent"] = {"key": parent_key}
        if self.points_field and self.points_on_screen and item.points is not None:
            fields[self.points_field] = item.points
        return fields

    def new_fields(
        self, project: str, own: dict[str, Any], marker: str, item: Item
    ) -> dict[str, Any]:
        fields = {self.epic_name_field: own["summary"]} if self.epic_name_field else {}
        fields |= self.supplied | own
        if self.labelled:
            fields["labels"] = list(
                dict.fromkeys([*fields.get("labels", []), *item.labels, marker])
            )
        if priority := self.priority_for(item):
            fields["priority"] = {"name": priority}
        return fields | {"project": {"key": project}, "issuetype": {"id": self.type_id}}


def issue_type_for(kind: str, project: Project, target: JiraTarget) -> IssueType:
    offered = [each for each in project.issue_types if each.level == int(kind == "epic")]
    names: Sequence[str]
    if kind == "epic":
        names = ("epic", *(each.name.casefold() for each in offered))
    elif target.issue_type:
        names = (target.issue_type.casefold(),)
    elif len(offered) == 1:
        return offered[0]
    else:
        names = _STORY + _TASK if kind == "story" else _TASK + _STORY
    for name in names:
        for each in offered:
            if name in (each.name.casefold(), each.untranslated_name.casefold()):
                return each
    choices = [each.name for each in offered]
    advice = f"Set issue_type to one of: {', '.join(choices)}." if choices else "Add one in Jira."
    detail = f"{target.project} has no issue type for {target.issue_type or kind} items. {advice}"
    raise Blocked(PublishProblem(code="no_issue_type", detail=detail, issue_types=choices))


def forms_for(
    items: Sequence[Item],
    screens: dict[str, tuple[IssueType, list[ScreenField]]],
    account_id: str,
    target: JiraTarget,
) -> dict[str, Form]:
    """A form for each kind in `screens`, or `Blocked` with every required field that is missing."""
    forms = {}
    missing: dict[str, ScreenField] = {}
    for kind, (issue_type, screen) in screens.items():
        form = forms[kind] = _form(issue_type, screen, account_id, target)
        on_screen = {field.field_id for field in screen}
        for item in (item for item in items if item.kind == kind):
            parent = "any" if item.epic_item_id or (kind != "epic" and target.epic_key) else None
            own = form.own_fields(item, parent)
            _require_on_screen(own.keys() - on_screen, issue_type, target)
            filled = form.new_fields(target.project, own, "any", item)
            missing |= {f.field_id: f for f in screen if f.required and f.field_id not in filled}
    if missing:
        raise Blocked(_missing(list(missing.values()), target))
    return forms


def unused_fields(target: JiraTarget, screens: Collection[list[ScreenField]]) -> list[str]:
    fields = [field for screen in screens for field in screen]
    return [name for name in target.fields if not any(_is_named(each, name) for each in fields)]


def _is_named(field: ScreenField, name: str) -> bool:
    return name.strip().casefold() in (field.field_id.casefold(), field.name.casefold())


def _form(
    issue_type: IssueType, screen: list[ScreenField], account_id: str, target: JiraTarget
) -> Form:
    supplied: dict[str, Any] = {}
    for field in screen:
        if field.field_id == "reporter" and field.required:
            supplied["reporter"] = {"id": account_id}
        for name, value in target.fields.items():
            if _is_named(field, name) and value not in (None, "", []):
                supplied[field.field_id] = _value(field, value)
    points = (each.field_id for each in screen if is_points_field(each.name, each.custom_type))
    epic_name = (field.field_id for field in screen if field.custom_type == "gh-epic-label")
    priority = next((field for field in screen if field.field_id == "priority"), None)
    return Form(
        type_id=issue_type.type_id,
        points_field=next(points, None),
        epic_name_field=next(epic_name, None),
        labelled=any(field.field_id == "labels" for field in screen),
        supplied=supplied,
        priorities=[choice.label for choice in priority.choices] if priority else [],
        default_priority=_default_priority(priority, supplied) if priority else None,
    )


def _default_priority(field: ScreenField, supplied: dict[str, Any]) -> str | None:
    given = (x.label for x in field.choices if supplied.get("priority") == {"id": x.choice_id})
    return next(given, field.default)


def _value(field: ScreenField, given: Any) -> Any:
    """What the PM typed, in the shape that Jira wants. An object is passed on as it is."""
    if field.field_id in _FROM_THE_DOCUMENT:
        raise _wrong(field, "comes from the document and the target; take it out of fields")
    if field.many:
        return [_single(field, each) for each in (given if isinstance(given, list) else [given])]
    return _single(field, given)


def _single(field: ScreenField, given: Any) -> Any:
    if isinstance(given, dict | list):
        return given
    text = str(given).strip()
    if field.choices:
        for choice in field.choices:
            if text.casefold() in (choice.label.casefold(), choice.choice_id):
                return {"id": choice.choice_id}
        raise _wrong(field, f"must be one of: {', '.join(c.label for c in field.choices)}")
    if field.value_type == "number" and isinstance(given, str):
        try:
            number = float(text)
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise _wrong(field, "must be a number")
        return int(number) if number.is_integer() else number
    if field.field_id == "labels" and len(text.split()) != 1:
        raise _wrong(field, "cannot hold spaces; give a list of single words")
    if field.custom_type == "textarea" or field.field_id == "environment":
        lines = filter(None, text.splitlines())
        content = [{"type": "paragraph", "content": [{"type": "text", "text": x}]} for x in lines]
        return {"type": "doc", "version": 1, "content": content}
    if field.value_type == "user":
        return {"id": text}
    return text if field.value_type == "string" else given


def _asked(field: ScreenField) -> RequiredField:
    return RequiredField(
        **field.model_dump(include={"field_id", "name", "value_type", "many"}),
        choices=[choice.label for choice in field.choices],
    )


def _wrong(field: ScreenField, why: str) -> Blocked:
    detail = f"The Jira field {field.name} {why}."
    return Blocked(
        PublishProblem(code="invalid_field", detail=detail, required_fields=[_asked(field)])
    )


def _missing(fields: list[ScreenField], target: JiraTarget) -> PublishProblem:
    names = ", ".join(f"{field.name} ({field.field_id})" for field in fields)
    detail = f"{target.project} requires {names}. Give a value for each in the target's fields."
    if any(field.field_id == "parent" for field in fields):
        detail += " For the parent, set epic_key."
    asked = [_asked(field) for field in fields if field.field_id != "parent"]
    return PublishProblem(code="required_fields", detail=detail, required_fields=asked)


def _require_on_screen(absent: set[str], issue_type: IssueType, target: JiraTarget) -> None:
    if absent:
        raise Blocked(
            PublishProblem(
                code="field_off_screen",
                detail=f"The create screen for {issue_type.name} in {target.project} lacks "
                f"{' and '.join(sorted(absent))}, so part of the document would be lost. "
                "Ask a Jira administrator to add it.",
            )
        )
