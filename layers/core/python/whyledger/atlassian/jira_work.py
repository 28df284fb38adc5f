"""Jira's comments, issue links, transitions and estimates."""

from contextlib import suppress
from itertools import islice
from typing import Any
from urllib.parse import quote

from whyledger.atlassian import issue_skills
from whyledger.atlassian.issue_skills import (
    CommentQuery,
    Done,
    Estimate,
    LinkDeletion,
    LinkTypes,
    Move,
    NewComment,
    NewLink,
    PointsField,
    ProjectQuery,
    Transition,
    TransitionQuery,
    Transitions,
)
from whyledger.atlassian.jira import API, Jira, issue_path
from whyledger.atlassian.skills import Lookup, SiteError
from whyledger.delegation.skills import Offered

_AGILE = "/rest/agile/1.0"
_BOARDS_TRIED = 5


class JiraWork:
    def __init__(self, jira: Jira) -> None:
        self.jira, self.http = jira, jira.http

    def calls(self) -> Offered:
        return {
            issue_skills.FIND_COMMENT: self.find_comment,
            issue_skills.ADD_COMMENT: self.add_comment,
            issue_skills.READ_LINK_TYPES: self.read_link_types,
            issue_skills.ADD_LINK: self.add_link,
            issue_skills.DELETE_LINK: self.delete_link,
            issue_skills.READ_TRANSITIONS: self.read_transitions,
            issue_skills.MOVE_ISSUE: self.move_issue,
            issue_skills.FIND_POINTS_FIELD: self.find_points_field,
            issue_skills.ESTIMATE_ISSUE: self.estimate_issue,
        }

    def find_comment(self, query: CommentQuery) -> Lookup[Done]:
        """Whoever wrote it, since another member may retry. Unlike search, this does not lag."""
        self.jira.myself()
        comments = self.jira.each(f"{issue_path(query.key)}/comment", "comments", "values")
        try:
            found = any(query.marker in str(comment.get("body")) for comment in comments)
        except SiteError as error:
            if error.code != "not_found":
                raise
            found = False
        return Lookup[Done](found=Done() if found else None)

    def add_comment(self, new: NewComment) -> Done:
        self.http.send("POST", f"{issue_path(new.key)}/comment", {"body": new.body})
        return Done()

    def read_link_types(self, _: ProjectQuery) -> LinkTypes:
        """A site can rename or delete its types, or turn linking off."""
        types = (self.http.find(f"{API}/issueLinkType") or {}).get("issueLinkTypes", [])
        ids = {each[word].casefold(): each["id"] for word in ("outward", "name") for each in types}
        return LinkTypes(
            blocks=ids.get("blocks") or ids.get("blocker"),
            relates=ids.get("relates") or ids.get("relates to"),
        )

    def add_link(self, link: NewLink) -> Done:
        """Safe to repeat: Jira holds a link once. The inward issue is the one that blocks."""
        ends = {"inwardIssue": _reference(link.source), "outwardIssue": _reference(link.target)}
        self.http.send("POST", f"{API}/issueLink", {"type": {"id": link.type_id}, **ends})
        return Done()

    def delete_link(self, link: LinkDeletion) -> Done:
        self.http.send("DELETE", f"{API}/issueLink/{quote(link.link_id, safe='')}")
        return Done()

    def read_transitions(self, query: TransitionQuery) -> Transitions:
        """Those that ask for no more than a resolution."""
        path = f"{issue_path(query.key)}/transitions"
        found = [
            way
            for each in self.http.get(path, {"expand": "transitions.fields"})["transitions"]
            if (each["to"]["statusCategory"]["key"] == "done") == query.to_done
            for way in _ways(each)
        ]
        return Transitions(transitions=list({way.name: way for way in found}.values()))

    def move_issue(self, move: Move) -> Done:
        body: dict[str, Any] = {"transition": {"id": move.transition.transition_id}}
        if move.transition.resolution_id:
            body["fields"] = {"resolution": {"id": move.transition.resolution_id}}
        try:
            self.http.send("POST", f"{issue_path(move.key)}/transitions", body)
        except SiteError as error:
            if error.code != "version_conflict":
                raise
            raise SiteError("resend", error.code, error.detail) from error
        return Done()

    def find_points_field(self, query: ProjectQuery) -> Lookup[PointsField]:
        """The field that one of the project's boards estimates in, or else the one so named."""
        if on_board := self._board_field(query.key):
            return Lookup[PointsField](found=on_board)
        by_kind = {
            kind == issue_skills.TEAM_POINTS_TYPE: field["id"]
            for field in self.http.get(f"{API}/field")
            for kind in [field.get("schema", {}).get("custom", "").rpartition(":")[2]]
            if issue_skills.is_points_field(field["name"], kind)
        }
        is_team_managed = next(iter(by_kind), False)
        if len(by_kind) > 1:  # most sites have one field for each kind of project
            project = self.http.get(f"{API}/project/{quote(query.key, safe='')}")
            is_team_managed = bool(project.get("simplified"))
        field_id = by_kind.get(is_team_managed)
        return Lookup[PointsField](found=PointsField(field_id=field_id) if field_id else None)

    def _board_field(self, project: str) -> PointsField | None:
        try:
            boards = self.http.get(f"{_AGILE}/board", {"projectKeyOrId": project})["values"]
            for board in islice((x for x in boards if x["type"] != "kanban"), _BOARDS_TRIED):
                setup = self.http.get(f"{_AGILE}/board/{int(board['id'])}/configuration")
                with suppress(KeyError):
                    field_id = setup["estimation"]["field"]["fieldId"]
                    if field_id.startswith("customfield_"):  # any other is time
                        return PointsField(field_id=field_id, board_id=board["id"])
        except SiteError as error:
            # Boards have scopes of their own, and a site may have no Jira Software.
            if error.failure.outcome != "refused":
                raise
        return None

    def estimate_issue(self, estimate: Estimate) -> Done:
        path = f"{_AGILE}/issue/{quote(estimate.key, safe='')}/estimation"
        value = "" if estimate.points is None else f"{estimate.points:g}"
        self.http.send("PUT", path, {"value": value}, {"boardId": estimate.board_id})
        return Done()


def _reference(key_or_id: str) -> dict[str, str]:
    return {"id" if key_or_id.isdecimal() else "key": key_or_id}


def _ways(transition: Any) -> list[Transition]:
    fields = dict(transition.get("fields") or {})
    resolutions = fields.pop("resolution", {}).get("allowedValues") or [None]
    if any(each["required"] and not each.get("hasDefaultValue") for each in fields.values()):
        return []
    status, verb = transition["to"]["name"], transition["name"]
    name = status if verb.casefold() == status.casefold() else f"{verb} → {status}"
    return [
        Transition(
            transition_id=transition["id"],
            resolution_id=each and each["id"],
            name=f"{name} ({each['name']})" if each else name,
        )
        for each in resolutions
    ]
