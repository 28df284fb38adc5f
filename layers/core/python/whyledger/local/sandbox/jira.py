"""The sandbox's Jira API."""

from typing import Any, Literal

from pydantic import BaseModel, Field
from starlette.responses import JSONResponse

from whyledger.local.sandbox import jira_reads, jira_work, screens
from whyledger.local.sandbox.calls import Call, Routes
from whyledger.local.sandbox.jira_work import API, issue_of
from whyledger.local.sandbox.site import KEY, PROJECT_ID, PROJECTS, Issue, Refusal, Site

_PROJECT = PROJECTS[KEY]


class Property(BaseModel):
    key: str
    value: Any


class IssueWrite(BaseModel):
    fields: dict[str, Any] = {}
    properties: list[Property] = []


class IssueEdit(IssueWrite):
    update: dict[str, list[dict[Literal["add", "remove"], Any]]] = {}


class LinkTarget(BaseModel):
    url: str = Field(pattern=r"^https?://")
    title: str = Field(min_length=1, max_length=255)


class RemoteLink(BaseModel):
    global_id: str | None = Field(default=None, alias="globalId", max_length=255)
    relationship: str = "links to"
    object: LinkTarget


def _myself(call: Call) -> Any:
    return {"accountId": call.signed_in(), "displayName": "Sandbox user", "active": True}


def _project(call: Call) -> Any:
    if call.account is None or call.path["project"] not in (KEY, PROJECT_ID):
        raise Refusal(404, f"No project could be found with key '{call.path['project']}'.")
    return _PROJECT


def _fields(call: Call) -> Any:
    return [
        {"id": field_id, "name": name, "custom": "custom" in schema, "schema": schema}
        for field_id, (name, schema) in screens.FIELDS.items()
    ]


def _issue_types(call: Call) -> Any:
    _project(call)
    return call.paged("issueTypes", [screens.issue_type(call.site, id) for id in screens.TYPES])


def _screen(call: Call) -> Any:
    _project(call)
    if call.path["type"] not in screens.TYPES:
        raise Refusal(400, "The issue type is not valid for this project.")
    return call.paged("fields", list(screens.screen(call.site, call.path["type"]).values()))


def _named(reference: Any, candidates: list[dict[str, Any]], field_id: str) -> str:
    """Jira takes a project or an issue type by id, key or name."""
    for candidate in candidates:
        if isinstance(reference, dict) and any(
            name in reference and reference[name] == candidate.get(name, "")
            for name in ("id", "key", "name")
        ):
            return str(candidate["id"])
    raise Refusal(400, fields={field_id: f"Specify a valid {field_id}"})


def _create(call: Call) -> Any:
    author, new, site = call.signed_in(), call.body(IssueWrite), call.site
    _named(new.fields.get("project"), [_PROJECT], "project")
    types = [screens.issue_type(site, type_id) for type_id in screens.TYPES]
    type_id = _named(new.fields.get("issuetype"), types, "issuetype")
    fields = screens.checked(site, type_id, new.fields, creating=True)
    issue = Issue(
        id=site.content.new_id(),
        key=site.content.new_key(),
        type_id=type_id,
        author=author,
        fields=fields,
        properties={entry.key: entry.value for entry in new.properties},
    )
    site.content.issues[issue.key] = issue
    return JSONResponse(jira_reads.reference(call, issue), 201)


def _edit(call: Call) -> None:
    issue, edit = issue_of(call), call.body(IssueEdit)
    fields = dict(edit.fields)
    for field_id, operations in edit.update.items():
        if field_id != "labels" or field_id in fields:
            why = "The field takes no such operation, or is in both fields and update."
            raise Refusal(400, fields={field_id: why})
        labels = issue.fields.get("labels") or []
        for verb, label in (pair for each in operations for pair in each.items()):
            labels = [each for each in labels if each != label] + [label] * (verb == "add")
        fields["labels"] = labels
    issue.fields |= screens.checked(call.site, issue.type_id, fields, creating=False)
    issue.properties |= {entry.key: entry.value for entry in edit.properties}


def delete(site: Site, issue: Issue) -> None:
    for link in list(issue.issue_links):
        jira_work.unlink(site, link)
    site.content.remove(issue)
    for child in site.content.children(issue):
        child.fields["parent"] = None


def _property(call: Call) -> Any:
    issue, name = issue_of(call), call.path["name"]
    if name not in issue.properties:
        raise Refusal(404, f"The property with key '{name}' does not exist.")
    return {"key": name, "value": issue.properties[name]}


def _link(call: Call) -> Any:
    issue, link = issue_of(call), call.body(RemoteLink)
    shown = link.model_dump(by_alias=True, exclude_none=True)
    for known in issue.links:
        if link.global_id and known.get("globalId") == link.global_id:
            known.update(shown)
            return {"id": known["id"]}
    issue.links.append({"id": int(call.site.content.new_id()), **shown})
    return JSONResponse({"id": issue.links[-1]["id"]}, 201)


ROUTES: Routes = (
    jira_reads.ROUTES
    | jira_work.ROUTES
    | {
        f"GET {API}/myself": _myself,
        f"GET {API}/field": _fields,
        f"GET {API}/project/{{project}}": _project,
        f"GET {API}/issue/createmeta/{{project}}/issuetypes": _issue_types,
        f"GET {API}/issue/createmeta/{{project}}/issuetypes/{{type}}": _screen,
        f"POST {API}/issue": _create,
        f"PUT {API}/issue/{{key}}": _edit,
        f"DELETE {API}/issue/{{key}}": lambda call: delete(call.site, issue_of(call)),
        f"GET {API}/issue/{{key}}/properties/{{name}}": _property,
        f"GET {API}/issue/{{key}}/remotelink": lambda call: issue_of(call).links,
        f"POST {API}/issue/{{key}}/remotelink": _link,
    }
)
