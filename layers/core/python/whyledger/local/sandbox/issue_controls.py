"""What a colleague does to issues: by JSON for a program, and by the issue's form for a person."""

from copy import deepcopy
from typing import Any
from uuid import uuid4

from pydantic import Field
from starlette.responses import Response

from whyledger.local.sandbox import adf, jira, screens
from whyledger.local.sandbox.calls import Call, Routes
from whyledger.local.sandbox.site import (
    COLLEAGUE,
    PROJECTS,
    Content,
    Filter,
    Issue,
    Refusal,
    Status,
    Strict,
)


class IssueChange(Strict):
    """What is left out stays as it is, and null clears."""

    summary: str | None = None
    description: dict[str, Any] | None = None
    replace: dict[str, str] = Field({}, description="Words in the description, and their new form.")
    text: str = Field("", description="A paragraph to add to the description.")
    criterion: str = Field("", description="An item to add to its last list.")
    points: float | None = Field(None, allow_inf_nan=False)
    parent: str | None = None
    status: Status | None = None
    assignee: str | None = Field(None, max_length=255)


class NewIssue(IssueChange):
    summary: str
    type: str = "Story"


def _add(call: Call) -> Any:
    new, content = call.body(NewIssue), call.site.content
    type_id = next((key for key, name in screens.TYPES.items() if name == new.type), None)
    if type_id is None:
        raise Refusal(400, f"The type is one of: {', '.join(screens.TYPES.values())}.")
    issue = Issue(id="", key="", type_id=type_id, author=COLLEAGUE, fields={})
    issue.created -= call.site.behaviour.search_lag_seconds  # It is work that was there already.
    _change(call, issue, new)
    issue.id, issue.key = content.new_id(), content.new_key()
    content.issues[issue.key] = issue
    return {"id": issue.id, "key": issue.key}


def _edit(call: Call) -> None:
    _change(call, call.site.content.issue(call.path["key"]), call.body(IssueChange))


def _change(call: Call, issue: Issue, change: IssueChange) -> None:
    issue.require_editable()
    given = change.model_dump(exclude_unset=True)
    fields = {name: value for name, value in given.items() if name in ("summary", "description")}
    if "points" in given:
        fields[screens.POINTS] = change.points
    if "parent" in given:
        fields["parent"] = {"key": change.parent} if change.parent else None
    if change.replace or change.text or change.criterion:
        fields["description"] = _edited((issue.fields | fields).get("description"), change)
    issue.fields |= screens.checked(call.site, issue.type_id, fields, creating=False)
    issue.status = change.status or issue.status
    issue.assignee = (change.assignee or None) if "assignee" in given else issue.assignee


def _edited(description: Any, change: IssueChange) -> Any:
    """As Jira's editor would save it: with an id on each block."""
    document = deepcopy(description) or {"version": 1, "type": "doc", "content": []}
    for old, new in change.replace.items():
        found = [node for node in adf.texts(document) if old in node["text"]]
        if not found:
            raise Refusal(400, f"The description does not say “{old}”.")
        for node in found:
            node["text"] = node["text"].replace(old, new)
    adf.drop_empty_texts(document)
    if change.criterion:
        _add_criterion(document["content"], [{"type": "text", "text": change.criterion}])
    if change.text:
        words = [{"type": "text", "text": change.text}]
        document["content"].append({"type": "paragraph", "content": words})
    for block in document["content"]:
        block.setdefault("attrs", {}).setdefault("localId", uuid4().hex[:12])
    return document


def _add_criterion(blocks: list[Any], words: list[Any]) -> None:
    lists = [each for each in blocks if each["type"] in ("taskList", "bulletList", "orderedList")]
    if not lists:
        blocks.append({"type": "bulletList", "content": []})
    # The decisions that a story cites are listed last, each beginning with its reference.
    own = [x for x in lists if not any(t["text"].startswith("D-") for t in adf.texts(x)[:1])]
    last = (own or lists or blocks)[-1]
    if last["type"] == "taskList":
        attrs = {"localId": uuid4().hex[:12], "state": "TODO"}
        last["content"].append({"type": "taskItem", "attrs": attrs, "content": words})
    else:
        paragraph = {"type": "paragraph", "content": words}
        last["content"].append({"type": "listItem", "content": [paragraph]})


def _move(content: Content, issue: Issue) -> Any:
    """To the other project. It keeps its id, and its old key still finds it."""
    issue.require_editable()
    content.remove(issue)
    issue.former_keys.append(issue.key)
    issue.key = content.new_key(next(key for key in PROJECTS if key != issue.project))
    content.issues[issue.key] = issue
    for child in content.children(issue):
        child.fields["parent"]["key"] = issue.key
    return {"id": issue.id, "key": issue.key}


def _act(call: Call, action: str) -> Any:
    issue = call.site.content.issue(call.path["key"])
    match action:
        case "move":
            return _move(call.site.content, issue)
        case "archive" | "restore":
            issue.archived = action == "archive"
        case "delete":
            jira.delete(call.site, issue)
        case _:
            raise Refusal(404, "An issue can be edited, moved, archived, restored or deleted.")
    return None


def _submit(call: Call) -> Response:
    form = call.form()
    if (action := form.pop("action", "save")) != "save":
        _act(call, action)
        return call.back()
    issue = call.site.content.issue(call.path["key"])
    description = deepcopy(issue.fields.get("description"))
    for number, node in enumerate(adf.texts(description or {})):
        node["text"] = form.pop(f"words-{number}", node["text"]).replace("\r\n", "\n")
    given: dict[str, Any] = dict(form)
    if "points" in given:
        given["points"] = given["points"] or None
    if description != issue.fields.get("description"):
        given["description"] = adf.drop_empty_texts(description)
    _change(call, issue, call.with_body(given).body(IssueChange))
    return call.back()


def _add_filter(call: Call) -> Any:
    new, content = call.body(Filter), call.site.content
    content.filters[filter_id := content.new_id()] = new
    return {"id": filter_id}


ROUTES: Routes = {
    "POST /sandbox/issues": _add,
    "POST /sandbox/issues/{key}/edit": _edit,
    "POST /sandbox/issues/{key}/{action}": lambda call: _act(call, call.path["action"]),
    "POST /sandbox/filters": _add_filter,
    "POST /browse/{key}": _submit,
}
