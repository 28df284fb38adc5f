"""The sandbox's comments, issue links, transitions and board: what a team does around an issue."""

import json
import math
import time
from typing import Any

from pydantic import BaseModel, Field
from starlette.responses import JSONResponse, Response

from whyledger.local.sandbox import adf, screens
from whyledger.local.sandbox.calls import Call, Routes
from whyledger.local.sandbox.site import (
    CATEGORIES,
    KEY,
    PROJECT_ID,
    Issue,
    IssueLink,
    Refusal,
    Site,
    Status,
    timestamp,
)

API = "/rest/api/3"
AGILE = "/rest/agile/1.0"
_BOARD = 1
_MOST_LINKS = 2_000
_LINK_TYPES = [
    {"id": "10000", "name": "Blocks", "inward": "is blocked by", "outward": "blocks"},
    {"id": "10003", "name": "Relates", "inward": "relates to", "outward": "relates to"},
]
_TRANSITIONS: dict[str, Status] = {
    "11": "To Do",
    "21": "In Progress",
    "31": "Done",
    "41": "Cancelled",
}
_RESOLUTIONS = [{"id": "10000", "name": "Done"}, {"id": "10001", "name": "Won't Do"}]


class Reference(BaseModel):
    id: str | None = None
    key: str | None = None
    name: str | None = None


class NewComment(BaseModel):
    body: Any


class NewLink(BaseModel):
    type: Reference
    inward: Reference = Field(alias="inwardIssue")
    outward: Reference = Field(alias="outwardIssue")


class Move(BaseModel):
    transition: Reference
    fields: dict[str, Reference] = {}


class Estimate(BaseModel):
    value: str | None


def issue_of(call: Call) -> Issue:
    """To a caller with a bad token, an issue is not there."""
    issue = call.site.content.issue(call.path["key"] if call.account else "")
    if call.method in ("POST", "PUT"):
        issue.require_editable()
    return issue


def status_of(status: Status) -> dict[str, Any]:
    return {"name": status, "statusCategory": {"key": CATEGORIES[status]}}


def links_of(site: Site, issue: Issue) -> list[dict[str, Any]]:
    """Each end of a link shows only the other end."""
    shown = []
    for link in issue.issue_links:
        outgoing = link.inward == issue.id
        other = site.content.issue(link.outward if outgoing else link.inward)
        kind = next(each for each in _LINK_TYPES if each["name"] == link.type)
        end = "outwardIssue" if outgoing else "inwardIssue"
        shown.append({"id": link.id, "type": kind, end: {"id": other.id, "key": other.key}})
    return shown


def unlink(site: Site, link: IssueLink) -> None:
    for end in (link.inward, link.outward):
        site.content.issue(end).issue_links.remove(link)


def _comments(call: Call) -> Any:
    comments = issue_of(call).comments
    newest_first = call.query.get("orderBy") == "-created"
    return call.paged("comments", comments[::-1] if newest_first else comments)


def _comment(call: Call) -> Any:
    issue, body = issue_of(call), call.body(NewComment).body
    if not (adf.is_document(body) and body["content"]):
        raise Refusal(400, fields={"comment": "Comment body is not valid!"})
    if len(json.dumps(body, ensure_ascii=False, separators=(",", ":"))) > 32_767:
        raise Refusal(400, fields={"comment": "CONTENT_LIMIT_EXCEEDED"})
    made = {"id": call.site.content.new_id(), "created": timestamp(time.time()), "body": body}
    issue.comments.append(made | {"author": {"accountId": call.account}})
    return JSONResponse(issue.comments[-1], 201)


def _link_types(call: Call) -> Any:
    call.signed_in()
    if not call.site.behaviour.issue_linking:
        raise Refusal(404, "Issue linking is currently disabled.")
    return {"issueLinkTypes": _LINK_TYPES}


def _link(call: Call) -> Response:
    _link_types(call)
    new, content = call.body(NewLink), call.site.content
    inward, outward = (content.issue(end.id or end.key or "") for end in (new.inward, new.outward))
    named = (x for x in _LINK_TYPES if new.type.id == x["id"] or new.type.name == x["name"])
    if (kind := next(named, None)) is None:
        raise Refusal(404, "No issue link type with that name or id was found.")
    if inward is outward:
        raise Refusal(400, "You cannot link an issue to itself.")
    if max(len(inward.issue_links), len(outward.issue_links)) >= _MOST_LINKS:
        raise Refusal(413, "The issue has reached its limit of links.")
    ends = kind["name"], inward.id, outward.id
    if all((x.type, x.inward, x.outward) != ends for x in inward.issue_links):
        link = IssueLink(id=content.new_id(), type=ends[0], inward=inward.id, outward=outward.id)
        inward.issue_links.append(link)
        outward.issue_links.append(link)
    return Response(status_code=201)


def _unlink(call: Call) -> None:
    _link_types(call)
    links = (link for issue in call.site.content.issues.values() for link in issue.issue_links)
    link = next((each for each in links if each.id == call.path["id"]), None)
    if link is None:
        raise Refusal(404, f"No issue link with id '{call.path['id']}' exists.")
    unlink(call.site, link)


def _open_transitions(site: Site, issue: Issue) -> dict[str, dict[str, Any]]:
    resolution = {
        "key": "resolution",
        "name": "Resolution",
        "required": True,
        "operations": ["set"],
        "schema": {"type": "resolution"},
        "allowedValues": _RESOLUTIONS,
    }
    return {
        transition_id: {
            "id": transition_id,
            "name": status,
            "to": status_of(status),
            "fields": {"resolution": resolution}
            if site.behaviour.asks_for_resolution and CATEGORIES[status] == "done"
            else {},
        }
        for transition_id, status in _TRANSITIONS.items()
        if status != issue.status and status in site.behaviour.transitions
    }


def _transitions(call: Call) -> Any:
    found = list(_open_transitions(call.site, issue_of(call)).values())
    for each in [] if "transitions.fields" in call.values("expand") else found:
        del each["fields"]
    return {"transitions": found}


def _transition(call: Call) -> None:
    issue, move = issue_of(call), call.body(Move)
    chosen = _open_transitions(call.site, issue).get(move.transition.id or "")
    if chosen is None:
        raise Refusal(400, f"Transition id '{move.transition.id}' is not valid for this issue.")
    if off_screen := move.fields.keys() - chosen["fields"].keys():
        raise Refusal(400, fields={each: screens.off_screen(each) for each in off_screen})
    given = move.fields.get("resolution", Reference())
    named = (x for x in _RESOLUTIONS if given.id == x["id"] or given.name == x["name"])
    resolution = next(named, None)
    if chosen["fields"] and resolution is None:
        raise Refusal(400, fields={"resolution": "Resolution is required."})
    issue.status, issue.resolution = chosen["name"], resolution


def _boards(call: Call) -> Any:
    call.signed_in()
    if call.query.get("projectKeyOrId", KEY) not in (KEY, PROJECT_ID):
        raise Refusal(400, "No project could be found with that key or id.")
    board = {"id": _BOARD, "name": f"{KEY} board", "type": "scrum"}
    boards = [] if call.site.behaviour.board == "none" else [board]
    return call.paged("values", boards) | {"isLast": True}


def _estimation_field(call: Call, board_id: str | None) -> str:
    call.signed_in()
    if call.site.behaviour.board == "none" or board_id != str(_BOARD):
        raise Refusal(404 if board_id else 400, "The board does not exist, or none was named.")
    return screens.POINTS if call.site.behaviour.board == "points" else "timeoriginalestimate"


def _configuration(call: Call) -> Any:
    field = {"fieldId": _estimation_field(call, call.path["id"])}
    return {"id": _BOARD, "type": "scrum", "estimation": {"type": "field", "field": field}}


def _estimate(call: Call) -> Any:
    """It writes the board's field, whatever is on the screens."""
    field_id = _estimation_field(call, call.query.get("boardId"))
    issue, text = issue_of(call), call.body(Estimate).value
    try:
        value = float(text) if text else None
    except ValueError:
        value = math.nan
    if not math.isfinite(value or 0):
        raise Refusal(400, "The estimation is not a number.")
    issue.fields[field_id] = value
    return {"fieldId": field_id, "value": value}


ROUTES: Routes = {
    f"GET {API}/issue/{{key}}/comment": _comments,
    f"POST {API}/issue/{{key}}/comment": _comment,
    f"GET {API}/issueLinkType": _link_types,
    f"POST {API}/issueLink": _link,
    f"DELETE {API}/issueLink/{{id}}": _unlink,
    f"GET {API}/issue/{{key}}/transitions": _transitions,
    f"POST {API}/issue/{{key}}/transitions": _transition,
    f"GET {AGILE}/board": _boards,
    f"GET {AGILE}/board/{{id}}/configuration": _configuration,
    f"PUT {AGILE}/issue/{{key}}/estimation": _estimate,
}
