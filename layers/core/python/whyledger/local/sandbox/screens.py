"""The sandbox project's issue types and screens, and the values that they take."""

import json
from typing import Any

from whyledger.local.sandbox import adf
from whyledger.local.sandbox.site import Refusal, Site

EPIC = "10001"
POINTS = "customfield_10016"
SPRINT = "customfield_10020"
TEAM = "customfield_10050"
TYPES = {EPIC: "Epic", "10002": "Story", "10003": "Task", "10004": "Bug"}
_TEAMS = [{"id": "10100", "value": "Platform"}, {"id": "10101", "value": "Growth"}]
_PRIORITIES = [
    {"id": str(rank), "name": name}
    for rank, name in enumerate(("Highest", "High", "Medium", "Low", "Lowest"), 1)
]
DEFAULT_PRIORITY = _PRIORITIES[2]
_CHOICES: dict[str, dict[str, Any]] = {
    TEAM: {"allowedValues": _TEAMS},
    "priority": {
        "allowedValues": _PRIORITIES,
        "hasDefaultValue": True,
        "defaultValue": DEFAULT_PRIORITY,
    },
}
_CUSTOM = "com.atlassian.jira.plugin.system.customfieldtypes"
_AGILE = "com.pyxis.greenhopper.jira"
FIELDS: dict[str, tuple[str, dict[str, str]]] = {
    "project": ("Project", {"type": "project"}),
    "issuetype": ("Issue Type", {"type": "issuetype"}),
    "summary": ("Summary", {"type": "string"}),
    "description": ("Description", {"type": "string"}),
    "labels": ("Labels", {"type": "array", "items": "string"}),
    "priority": ("Priority", {"type": "priority"}),
    "parent": ("Parent", {"type": "issuelink"}),
    POINTS: ("Story Points", {"type": "number", "custom": f"{_CUSTOM}:float"}),
    SPRINT: ("Sprint", {"type": "array", "items": "json", "custom": f"{_AGILE}:gh-sprint"}),
    TEAM: ("Team", {"type": "option", "custom": f"{_CUSTOM}:select"}),
}


def issue_type(site: Site, type_id: str) -> dict[str, Any]:
    names: dict[Any, str] = site.behaviour.type_names
    name = names.get(TYPES[type_id], TYPES[type_id])
    return {"id": type_id, "name": name, "subtask": False, "hierarchyLevel": int(type_id == EPIC)}


def screen(site: Site, type_id: str, *, creating: bool = True) -> dict[str, Any]:
    hidden = {*site.behaviour.off_screen, *(("parent", POINTS) if type_id == EPIC else ())}
    hidden.update(site.behaviour.off_create_screen if creating else ())
    required = {"project", "issuetype", "summary", *site.behaviour.required}
    return {
        field_id: {
            "fieldId": field_id,
            "key": field_id,
            "name": name,
            "schema": schema,
            "required": field_id in required,
            "hasDefaultValue": False,
            "operations": ["set"],
            **_CHOICES.get(field_id, {}),
        }
        for field_id, (name, schema) in FIELDS.items()
        if field_id not in hidden
    }


def off_screen(field_id: str) -> str:
    return f"Field '{field_id}' cannot be set. It is not on the appropriate screen."


def checked(site: Site, type_id: str, fields: dict[str, Any], *, creating: bool) -> dict[str, Any]:
    """The values as Jira would keep them, or a refusal that names every wrong field."""
    on_screen = screen(site, type_id, creating=creating)
    errors = {
        field_id: f"{field['name']} is required."
        for field_id, field in on_screen.items()
        if field["required"]
        and fields.get(field_id, None if creating else "kept") in (None, "", [])
    }
    kept = {}
    for field_id, value in fields.items():
        if field_id not in on_screen:
            errors[field_id] = off_screen(field_id)
        elif field_id not in ("project", "issuetype"):
            try:
                kept[field_id] = None if value is None else _value(site, field_id, value)
            except ValueError as error:
                errors[field_id] = str(error)
    if errors:
        raise Refusal(400, fields=errors)
    return kept


def _is_label(label: Any) -> bool:
    return isinstance(label, str) and label.split() == [label] and len(label) <= 255


def _value(site: Site, field_id: str, value: Any) -> Any:
    match field_id, value:
        case "summary", str() if len(value) > 255 or "\n" in value:
            raise ValueError("Summary must be one line of at most 255 characters.")
        case "summary", str():
            return value.strip()
        case "description", _ if not adf.is_document(value):
            raise ValueError("Operation value must be an Atlassian Document.")
        case "description", _:
            if len(json.dumps(value, ensure_ascii=False, separators=(",", ":"))) > 32_767:
                raise ValueError("CONTENT_LIMIT_EXCEEDED")
            return value
        case "labels", list() if all(map(_is_label, value)):
            return list(dict.fromkeys(value))
        case "labels", _:
            raise ValueError("Labels must be a list of words without spaces.")
        case "parent", {"key": str(name)} | {"id": str(name)}:
            for issue in site.content.issues.values():
                if name in issue.names and issue.type_id == EPIC:
                    return {"id": issue.id, "key": issue.key}
            raise ValueError("Given parent work item does not belong to appropriate hierarchy.")
        case _, int() | float() if field_id == POINTS:
            return float(value)
        case _, int() if field_id == SPRINT:
            return [{"id": value}]
        case _, {"id": choice} | {"value": choice} | {"name": choice} if field_id in _CHOICES:
            for allowed in _CHOICES[field_id]["allowedValues"]:
                if choice in allowed.values():
                    return allowed
    raise ValueError(f"Specify a valid value for {FIELDS[field_id][0]}.")
