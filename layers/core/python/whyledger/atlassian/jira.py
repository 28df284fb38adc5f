"""Jira Cloud's REST API, version 3."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from whyledger.atlassian import issue_skills
from whyledger.atlassian.connection import Connection
from whyledger.atlassian.issue_skills import (
    Choice,
    Done,
    Issue,
    IssueLink,
    IssueQuery,
    IssueRef,
    IssueType,
    IssueUpdate,
    MarkerQuery,
    NewIssue,
    Project,
    ProjectQuery,
    Screen,
    ScreenField,
    ScreenQuery,
)
from whyledger.atlassian.skills import Lookup, SiteError
from whyledger.atlassian.transport import Transport
from whyledger.delegation.skills import Offered

API = "/rest/api/3"
_MYSELF = f"{API}/myself"
MARKER_PROPERTY = "whyledger"


class Jira:
    def __init__(self, connection: Connection) -> None:
        self.http = Transport("Jira", _MYSELF, connection, connection.jira_api_url)

    def calls(self) -> Offered:
        return {
            issue_skills.CHECK_PROJECT: self.check_project,
            issue_skills.READ_SCREEN: self.read_screen,
            issue_skills.FIND_ISSUE: self.find_issue,
            issue_skills.READ_ISSUE: self.read_issue,
            issue_skills.CREATE_ISSUE: self.create_issue,
            issue_skills.UPDATE_ISSUE: self.update_issue,
            issue_skills.LINK_ISSUE: self.link_issue,
        }

    def myself(self) -> dict[str, Any]:
        """The one call that is sure to fail on a bad token; others answer as if to a visitor."""
        user: dict[str, Any] | None = self.http.find(_MYSELF)
        if user is None:
            raise self.http.not_understood("refused")
        return user

    def check_project(self, query: ProjectQuery) -> Project:
        account_id = self.myself()["accountId"]
        try:
            types = list(self.each(_createmeta(query.key), "issueTypes", "createMetaIssueType"))
        except SiteError as error:
            if error.code not in ("not_found", "refused"):
                raise
            types = []
        if not types:
            raise SiteError(
                "refused",
                "no_such_project",
                f"Jira has no project with the key {query.key} in which this account may create "
                "issues. The key is the part before the dash in an issue's key.",
            )
        issue_types = [
            IssueType(
                type_id=kind["id"],
                name=kind["name"],
                untranslated_name=kind.get("untranslatedName", kind["name"]),
                level=kind.get("hierarchyLevel", int(kind["name"] == "Epic")),
            )
            for kind in types
            if not kind.get("subtask")
        ]
        return Project(account_id=account_id, issue_types=issue_types, sandbox=self.http.sandbox)

    def read_screen(self, query: ScreenQuery) -> Screen:
        path = f"{_createmeta(query.project)}/{quote(query.type_id, safe='')}"
        return Screen(fields=[_field(field) for field in self.each(path, "fields", "results")])

    def find_issue(self, query: MarkerQuery) -> Lookup[IssueRef]:
        """Finding nothing proves nothing: search lags writes."""
        self.myself()
        # JQL cannot filter on a property, so without a label every recent issue is looked at.
        narrowed = (
            f"labels = {_quoted(query.marker)}"
            if query.labelled
            else f'created >= "-{query.within_minutes}m"'
        )
        params: dict[str, Any] = {
            "jql": f"project = {_quoted(query.project)} AND {narrowed} ORDER BY created ASC",
            "fields": "labels",
            "properties": MARKER_PROPERTY,
            "maxResults": 100,
        }
        while True:
            batch = self.http.get(f"{API}/search/jql", params)
            for issue in batch["issues"]:
                # The property decides, because cloning an issue copies its labels.
                if issue.get("properties", {}).get(MARKER_PROPERTY) == {"marker": query.marker}:
                    return Lookup[IssueRef](found=self._ref(issue))
            if not batch.get("nextPageToken"):
                return Lookup[IssueRef](found=None)
            params["nextPageToken"] = batch["nextPageToken"]

    def read_issue(self, query: IssueQuery) -> Lookup[Issue]:
        wanted = ",".join([*query.field_ids, "status", "issuetype"])
        issue = self.http.find(issue_path(query.key), {"fields": wanted})
        if issue is None:
            self.myself()
            return Lookup[Issue](found=None)
        fields = issue["fields"]
        status = fields.get("status", {})
        category = status.get("statusCategory", {}).get("key")
        return Lookup[Issue](
            found=Issue(
                **self._ref(issue).model_dump(),
                level=fields.get("issuetype", {}).get("hierarchyLevel"),
                status=status.get("name", ""),
                started=category in ("indeterminate", "done"),
                done=category == "done",
                fields={field_id: fields.get(field_id) for field_id in query.field_ids},
            )
        )

    def create_issue(self, new: NewIssue) -> IssueRef:
        properties = [{"key": MARKER_PROPERTY, "value": {"marker": new.marker}}]
        body = {"fields": new.fields, "properties": properties}
        return self._ref(self.http.send("POST", f"{API}/issue", body))

    def update_issue(self, update: IssueUpdate) -> Done:
        """Labels are added and removed one by one, which leaves other people's alone."""
        labels = [{"add": each} for each in update.add_labels]
        labels += [{"remove": each} for each in update.remove_labels]
        body = {"update": {"labels": labels}} if labels else {"fields": update.fields}
        self.http.send("PUT", issue_path(update.key), body)
        return Done()

    def link_issue(self, link: IssueLink) -> Done:
        """Safe to repeat: Jira replaces the link that has the same `globalId`."""
        body = {
            "globalId": "whyledger-prd",
            "relationship": "Specified in",
            "object": {"url": link.url, "title": link.title},
        }
        self.http.send("POST", f"{issue_path(link.key)}/remotelink", body)
        return Done()

    def each(self, path: str, name: str, other_name: str) -> Iterator[Any]:
        """Jira's description gives each of these lists two names."""
        start = 0
        while True:
            batch = self.http.get(path, {"startAt": start, "maxResults": 200})
            values = batch.get(name) or batch.get(other_name) or []
            yield from values
            start += len(values)
            if not values or start >= batch["total"]:
                return

    def _ref(self, issue: Any) -> IssueRef:
        key = issue["key"]
        return IssueRef(issue_id=issue["id"], key=key, url=f"{self.http.site}/browse/{key}")


def issue_path(key: str) -> str:
    return f"{API}/issue/{quote(key, safe='')}"


def _createmeta(project: str) -> str:
    return f"{API}/issue/createmeta/{quote(project, safe='')}/issuetypes"


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _field(field: Any) -> ScreenField:
    schema, default = field["schema"], field.get("defaultValue")
    custom_type = schema.get("custom", "").rpartition(":")[2] or None
    if custom_type == "gh-sprint":  # described as a list, but written as one sprint's id
        schema = {"type": "number"}
    return ScreenField(
        field_id=field["fieldId"],
        name=field["name"],
        required=field["required"] and not field.get("hasDefaultValue"),
        value_type=schema.get("items", schema["type"]),
        many=schema["type"] == "array",
        custom_type=custom_type,
        default=default.get("name") if isinstance(default, dict) else None,
        choices=[
            Choice(choice_id=str(value["id"]), label=value.get("value") or value.get("name", ""))
            for value in field.get("allowedValues", [])
            if isinstance(value, dict) and "id" in value
        ],
    )
