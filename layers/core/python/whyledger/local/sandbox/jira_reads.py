"""The sandbox's Jira reads: one issue, a bulk fetch, search and filters."""

import hashlib
import time
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from whyledger.local.sandbox import jira_work, jql, screens
from whyledger.local.sandbox.calls import Call, Routes
from whyledger.local.sandbox.jira_work import API, issue_of
from whyledger.local.sandbox.site import PROJECTS, Issue, Refusal, timestamp


class _Body(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, extra="forbid")

    fields: list[str] = []
    properties: list[str] = Field(default=[], max_length=5)
    fields_by_keys: bool = False


class BulkFetch(_Body):
    issue_ids_or_keys: list[str] = Field(min_length=1, max_length=100)
    expand: list[str] = []


class Search(_Body):
    jql: str = ""
    max_results: int = Field(default=50, ge=0, le=5_000)
    next_page_token: str | None = None
    reconcile_issues: list[int] = Field(default=[], max_length=50)
    expand: str = ""


def reference(call: Call, issue: Issue) -> dict[str, Any]:
    return {"id": issue.id, "key": issue.key, "self": f"{call.base}{API}/issue/{issue.id}"}


def _read(call: Call) -> Any:
    wanted = call.values("fields") or ["*all"]
    return _shown(call, issue_of(call), wanted, call.values("properties"))


def _bulk_fetch(call: Call) -> Any:
    """What is deleted, or asked for with a bad token, is just absent."""
    asked, found = call.body(BulkFetch), {}
    for name in asked.issue_ids_or_keys if call.account else []:
        with suppress(Refusal):
            issue = call.site.content.issue(name, changing=False)
            found[int(issue.id)] = issue
    issues = [found[issue_id] for issue_id in sorted(found)]
    faulty, wanted = call.site.behaviour.unfetchable, asked.fields or ["*navigable"]
    return {
        "issues": [
            _shown(call, x, wanted, asked.properties) for x in issues if x.key not in faulty
        ],
        "issueErrors": [
            {"id": each.id, "errorMessage": "The issue could not be loaded. Try again."}
            for each in issues
            if each.key in faulty
        ],
    }


def _search_by_query(call: Call) -> Any:
    given = {
        "jql": call.query.get("jql", ""),
        "maxResults": call.number("maxResults", 50),
        "nextPageToken": call.query.get("nextPageToken"),
        **{name: call.values(name) for name in ("fields", "properties", "reconcileIssues")},
    }
    return _search(call, call.with_body(given).body(Search))


def _search(call: Call, search: Search) -> Any:
    if call.account is None:
        return {"issues": [], "isLast": True}
    found = _matches(call, search, call.account)
    query = hashlib.sha256(search.jql.encode()).hexdigest()[:8]
    of_query, _, place = (search.next_page_token or f"{query}-0").partition("-")
    if of_query != query or not place.isdecimal() or len(place) > 9:
        raise Refusal(400, "The next page token is not valid for this query.")
    start = int(place)
    end = start + min(search.max_results, call.site.behaviour.page_size)
    issues = [
        _shown(call, each, search.fields, search.properties)
        if {*search.fields, *search.properties} - {"id"}
        else {"id": each.id}
        for each in found[start:end]
    ]
    more = {"nextPageToken": f"{query}-{end}"} if end < len(found) else {}
    return {"issues": issues, "isLast": not more, **more}


def _matches(call: Call, search: Search, account: str) -> list[Issue]:
    indexed_until = time.time() - call.site.behaviour.search_lag_seconds
    indexed = [
        each
        for each in sorted(call.site.content.issues.values(), key=lambda each: int(each.id))
        if not each.archived
        and (each.created <= indexed_until or int(each.id) in search.reconcile_issues)
    ]
    return jql.select(search.jql, indexed, account)


def _count(call: Call) -> Any:
    return {"count": len(_matches(call, call.body(Search), call.account)) if call.account else 0}


def _filter(call: Call) -> Any:
    saved = call.site.content.filters.get(call.path["id"]) if call.account else None
    if saved is None:
        raise Refusal(400, "The selected filter is not available to you.")
    return {"id": call.path["id"], **saved.model_dump()}


def _removed(call: Call) -> None:
    raise Refusal(410, f"The requested API has been removed. Use {API}/search/jql.")


def _shown(call: Call, issue: Issue, wanted: list[str], properties: list[str]) -> Any:
    name = issue.assignee
    account = name and hashlib.sha256(name.encode()).hexdigest()[:24]
    fields = {
        **dict.fromkeys(("description", screens.POINTS)),
        "labels": [],
        "priority": screens.DEFAULT_PRIORITY,
        **issue.fields,
        "project": PROJECTS[issue.project],
        "issuetype": screens.issue_type(call.site, issue.type_id),
        "status": jira_work.status_of(issue.status),
        "resolution": issue.resolution,
        "issuelinks": jira_work.links_of(call.site, issue),
        "assignee": {"accountId": account, "displayName": name} if name else None,
        "creator": {"accountId": issue.author},
        "created": timestamp(issue.created),
        **({"softArchived": True} if issue.archived else {}),
    }
    shown = reference(call, issue) | {"fields": _only(fields, wanted)}
    return shown | ({"properties": _only(issue.properties, properties)} if properties else {})


def _only(values: dict[str, Any], wanted: list[str]) -> dict[str, Any]:
    everything = "*all" in wanted or "*navigable" in wanted or all(x[:1] == "-" for x in wanted)
    return {
        name: value
        for name, value in values.items()
        if wanted and (everything or name in wanted) and f"-{name}" not in wanted
    }


ROUTES: Routes = {
    f"POST {API}/issue/bulkfetch": _bulk_fetch,
    f"GET {API}/issue/{{key}}": _read,
    f"GET {API}/search/jql": _search_by_query,
    f"POST {API}/search/jql": lambda call: _search(call, call.body(Search)),
    f"POST {API}/search/approximate-count": _count,
    f"GET {API}/search": _removed,
    f"POST {API}/search": _removed,
    f"GET {API}/filter/{{id}}": _filter,
}
