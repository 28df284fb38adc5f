"""The part of JQL that the sandbox understands: comparisons joined by AND, and an order."""

import re
import time
from collections.abc import Callable

from whyledger.local.sandbox.screens import TYPES
from whyledger.local.sandbox.site import CATEGORIES, PROJECTS, Issue, Refusal

_VALUE = r""""(?:[^"\\]|\\.)*"|'[^']*'|[\w.@-]+(?:\(\))?"""
_OPERATOR = r">=|!=|=|~|\bnot in\b|\bin\b|\bis not\b|\bis\b"
_CLAUSE = re.compile(
    rf"\s*(\w+)\s*({_OPERATOR})\s*({_VALUE}|\([^()]*\))\s*(?:and\b|$)",
    re.IGNORECASE,
)
_ORDER = re.compile(r"\border by (?:created|updated|key|id|rank)(?: (asc|desc))?$", re.IGNORECASE)
_ALIASES = {"id": "key", "issue": "key", "issuekey": "key", "type": "issuetype"}
_SECONDS = {"m": 60, "h": 3_600, "d": 86_400, "w": 604_800}


def select(jql: str, issues: list[Issue], account: str) -> list[Issue]:
    query = " ".join(jql.split())
    order = _ORDER.search(query)
    query = query[: order.start()].strip() if order else query
    if not query:
        raise Refusal(400, "Unbounded JQL queries are not allowed here. Add a search restriction.")
    position = 0
    while position < len(query):
        clause = _CLAUSE.match(query, position)
        if clause is None:
            raise Refusal(400, f"Error in the JQL Query at character {position + 1}.")
        wanted = {value.strip("\"'").lower() for value in re.findall(_VALUE, clause[3])}
        issues = _narrowed(issues, clause[1].lower(), clause[2].lower(), wanted, account)
        position = clause.end()
    oldest_first = order is not None and (order[1] or "").lower() == "asc"
    return issues if oldest_first else issues[::-1]


def _narrowed(
    issues: list[Issue], field: str, operator: str, wanted: set[str], account: str
) -> list[Issue]:
    if field == "created":
        ago = re.fullmatch(r"-(\d{1,9})([mhdw])", "".join(wanted))
        if operator != ">=" or not ago:
            raise Refusal(400, 'The sandbox compares dates only as in: created >= "-15m".')
        since = time.time() - int(ago[1]) * _SECONDS[ago[2]]
        return [issue for issue in issues if issue.created >= since]
    field = _ALIASES.get(field, field)
    if field not in _SEARCHABLE:
        raise Refusal(400, f"Field '{field}' does not exist or cannot be searched.")
    wanted = {account if value == "currentuser()" else value for value in wanted}
    return [
        issue
        for issue in issues
        if (operator in ("!=", "not in", "is not"))
        != any(
            value in held.lower() if operator == "~" else value == held.lower()
            for held in _SEARCHABLE[field](issue) or ["empty"]
            for value in wanted
        )
    ]


_SEARCHABLE: dict[str, Callable[[Issue], list[str]]] = {
    "project": lambda issue: list(PROJECTS[issue.project].values()),
    "key": lambda issue: issue.names,
    "labels": lambda issue: issue.fields.get("labels") or [],
    "summary": lambda issue: [issue.fields["summary"]],
    "parent": lambda issue: list((issue.fields.get("parent") or {}).values()),
    "issuetype": lambda issue: [issue.type_id, TYPES[issue.type_id]],
    "status": lambda issue: [issue.status],
    "statuscategory": lambda issue: [
        name for name, key in CATEGORIES.items() if key == CATEGORIES[issue.status]
    ],
    "assignee": lambda issue: [issue.assignee] if issue.assignee else [],
    "creator": lambda issue: [issue.author],
    "reporter": lambda issue: [issue.author],
}
