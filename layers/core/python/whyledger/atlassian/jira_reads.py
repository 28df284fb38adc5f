"""Jira's bulk reads and search."""

from typing import Any
from urllib.parse import quote

from whyledger.atlassian import issue_read_skills as skills
from whyledger.atlassian.issue_read_skills import Category, FetchedIssue
from whyledger.atlassian.jira import API, MARKER_PROPERTY, Jira
from whyledger.atlassian.skills import SiteError
from whyledger.delegation.skills import Offered

_ALWAYS = ("summary", "parent", "status", "assignee", "issuetype", "softArchived")
_CATEGORIES: dict[str, Category] = {"indeterminate": "in_progress", "done": "done"}
_POINTS = ("story points", "story point estimate")
_MOST_PAGES = 1_000


class JiraReads:
    def __init__(self, jira: Jira) -> None:
        self.jira, self.http = jira, jira.http

    def calls(self) -> Offered:
        return {
            skills.FETCH_ISSUES: self.fetch,
            skills.SEARCH_ISSUES: self.search,
            skills.READ_FILTER: self.read_filter,
            skills.FIND_POINTS_FIELDS: self.points_fields,
        }

    def fetch(self, query: skills.IssuesQuery) -> skills.FetchedIssues:
        body = {
            "issueIdsOrKeys": query.ids_or_keys,
            "fields": list(dict.fromkeys([*_ALWAYS, *query.field_ids])),
            "properties": [MARKER_PROPERTY],
        }
        try:
            answer = self.http.send("POST", f"{API}/issue/bulkfetch", body)
        except SiteError as error:
            if error.failure.outcome != "unknown":
                raise
            # This POST only reads, so it can be sent again.
            raise SiteError(
                "resend", error.code, error.detail, error.failure.retry_after
            ) from error
        issues = [self._issue(each, query.field_ids) for each in answer["issues"]]
        if len(issues) < len(query.ids_or_keys):
            self.jira.myself()  # Jira answers a bad token as it would a visitor, with no issues.
        errors = {str(x["id"]): x.get("errorMessage", "") for x in answer.get("issueErrors") or []}
        return skills.FetchedIssues(issues=issues, errors=errors)

    def search(self, query: skills.SearchQuery) -> skills.FoundIds:
        """Only ids, of which a page holds the most. Search lags, and a fetch by id does not."""
        self.jira.myself()
        params: dict[str, Any] = {"jql": query.jql, "maxResults": query.most + 1}
        ids: dict[str, None] = {}
        tokens: set[str] = set()
        while len(tokens) < _MOST_PAGES:
            batch = self.http.get(f"{API}/search/jql", params)
            ids |= dict.fromkeys(str(issue["id"]) for issue in batch["issues"])
            token = batch.get("nextPageToken")
            if not token or token in tokens or len(ids) > query.most:
                return skills.FoundIds(ids=list(ids)[: query.most + 1])
            tokens.add(token)
            params["nextPageToken"] = token
        raise self.http.not_understood("refused")

    def read_filter(self, query: skills.FilterQuery) -> skills.Filter:
        self.jira.myself()
        try:
            found = self.http.get(f"{API}/filter/{quote(query.filter_id, safe='')}")
        except SiteError as error:
            if error.code not in ("not_found", "refused"):
                raise
            cause = f"Jira has no filter {query.filter_id} that this account can see."
            raise SiteError("refused", "no_such_filter", cause) from error
        return skills.Filter(name=found["name"], jql=found["jql"])

    def points_fields(self, _: skills.Nothing) -> skills.FieldIds:
        """A site usually has two: one for each kind of project."""
        ids = [
            field["id"]
            for field in self.http.get(f"{API}/field")
            if field["name"].casefold() in _POINTS
            or (field.get("schema") or {}).get("custom", "").endswith(":jsw-story-points")
        ]
        return skills.FieldIds(ids=ids)

    def _issue(self, issue: Any, field_ids: list[str]) -> FetchedIssue:
        fields = issue["fields"]
        status, kind = fields.get("status") or {}, fields.get("issuetype") or {}
        assignee = fields.get("assignee")
        marked = (issue.get("properties") or {}).get(MARKER_PROPERTY)
        level = -1 if kind.get("subtask") else int(kind.get("name") == "Epic")
        return FetchedIssue(
            issue_id=str(issue["id"]),
            key=issue["key"],
            url=f"{self.http.site}/browse/{issue['key']}",
            level=kind.get("hierarchyLevel", level),
            status=status.get("name", ""),
            category=_CATEGORIES.get(status.get("statusCategory", {}).get("key"), "not_started"),
            assignee=(assignee.get("displayName") or "Someone") if assignee else None,
            archived=bool(fields.get("softArchived")),
            marker=marked.get("marker") if isinstance(marked, dict) else None,
            fields={name: fields.get(name) for name in ("summary", "parent", *field_ids)},
        )
