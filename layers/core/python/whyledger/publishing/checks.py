"""Everything that can be found wrong before the first write."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from whyledger.atlassian import issue_skills, page_skills
from whyledger.deferred import DeferredModel
from whyledger.limits import TITLE_CHARS
from whyledger.publishing import jira_forms
from whyledger.publishing.jira_forms import Form
from whyledger.publishing.problems import Blocked, PublishProblem
from whyledger.publishing.targets import ConfluenceTarget, JiraTarget, Target
from whyledger.publishing.writer_calls import Site

if TYPE_CHECKING:
    from whyledger.publishing.items import Item

DESCRIPTION_CHARS = 32_767
PAGE_BYTES = 5_000_000


class Setup(DeferredModel):
    """What the check learnt about the destination."""

    sandbox: bool
    space_id: str = ""
    account_id: str = ""
    forms: dict[str, Form] = {}
    notes: list[str] = []


def check(site: Site, items: Sequence[Item], target: Target) -> Setup:
    """A page's title is checked as it is sent, which is still before the first write."""
    if oversized := too_large(items):
        raise Blocked(PublishProblem(code="too_large", detail=" ".join(oversized)))
    if isinstance(target, ConfluenceTarget):
        query = page_skills.SpaceQuery(key=target.space, parent_page_id=target.parent_page_id)
        space = site.ask(page_skills.CHECK_SPACE, query)
        return Setup(sandbox=space.sandbox, space_id=space.space_id, account_id=space.account_id)
    return _check_project(site, items, target)


def too_large(items: Sequence[Item]) -> list[str]:
    """Measured as sent, since markup counts against both products' limits."""
    found = []
    for item in items:
        sent = json.dumps(item.body, ensure_ascii=False, separators=(",", ":"))
        if item.kind == "page":
            size, most, unit = len(sent.encode()), PAGE_BYTES, "bytes"
        else:
            size, most, unit = len(sent), DESCRIPTION_CHARS, "characters"
        if len(item.title.encode("utf-16-le")) > 2 * TITLE_CHARS:  # Atlassian counts an emoji twice
            found.append(f"The title “{item.title}” is over {TITLE_CHARS} characters; shorten it.")
        if size > most:
            found.append(
                f"With its formatting, “{item.title}” comes to {size:,} {unit}, and at most "
                f"{most:,} can be published. Shorten or split it."
            )
    return found


def _check_project(site: Site, items: Sequence[Item], target: JiraTarget) -> Setup:
    key = issue_skills.ProjectQuery(key=target.project)
    project = site.ask(issue_skills.CHECK_PROJECT, key)
    screens = {}
    for kind in sorted({str(item.kind) for item in items}):
        issue_type = jira_forms.issue_type_for(kind, project, target)
        query = issue_skills.ScreenQuery(project=target.project, type_id=issue_type.type_id)
        screens[kind] = issue_type, site.ask(issue_skills.READ_SCREEN, query).fields
    forms = jira_forms.forms_for(items, screens, project.account_id, target)
    notes = [
        f"The field {name} was not set: it is not on the create screen in {target.project}."
        for name in jira_forms.unused_fields(target, [screen for _, screen in screens.values()])
    ]
    estimated = {item.kind for item in items if item.points is not None}
    for kind in (kind for kind in estimated if not forms[kind].points_field):
        found = site.ask(issue_skills.FIND_POINTS_FIELD, key).found
        forms[kind].points_field = found.field_id if found else None
        forms[kind].points_on_screen = False
        if found is None:
            notes.append(f"Story points were not set: {target.project} has no field for them.")
    unknown = (
        (item.priority, form)
        for item in items
        if item.priority and (form := forms[item.kind]).priorities and not form.priority_for(item)
    )
    notes += dict.fromkeys(
        f"The priority “{stated}” was not set: {target.project} has {', '.join(form.priorities)}."
        for stated, form in unknown
    )
    if target.epic_key:
        _check_epic(site, target.epic_key)
        if any(item.kind == "epic" for item in items):
            notes.append(f"Only stories with no epic in the document went under {target.epic_key}.")
    return Setup(sandbox=project.sandbox, forms=forms, notes=notes)


def _check_epic(site: Site, key: str) -> None:
    epic = site.ask(issue_skills.READ_ISSUE, issue_skills.IssueQuery(key=key)).found
    if epic is None or epic.level not in (1, None):
        what = "is not an epic" if epic else "is not an issue that this account can see"
        raise Blocked(PublishProblem(code="no_such_epic", detail=f"{key} {what}. Check epic_key."))
