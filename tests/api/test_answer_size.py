"""A page that would be too large is cut short, and the next one goes on from there."""

import json
from uuid import uuid4

import pytest

from whyledger import limits
from whyledger.api.answer_size import fitted
from whyledger.errors import TooLarge

FIXED = {"/api/templates", "/api/connections", "/api/decisions/{decision_id}/resembling"}


def test_lists_of_every_kind_of_cursor_are_cut_and_lose_nothing(pm, monkeypatch):
    project = uuid4().hex
    for n in range(6):
        pm.post("/api/decisions", 201, project=project, summary=f"{n} " + '"é' * 900)
        pm.post("/api/questions", 201, project=project, text=f"{n} " + '"é' * 900)
    monkeypatch.setattr(limits, "ANSWER_BYTES", 15_000)
    for path, kind in (("decisions", "D"), ("questions", "Q")):
        pages = [pm.get(f"/api/{path}?project={project}")]
        while cursor := pages[-1]["next"]:
            pages.append(pm.get(f"/api/{path}?project={project}&cursor={cursor}"))
        assert len(pages) > 2
        assert [x["ref"] for page in pages for x in page["items"]] == [
            f"{kind}-{n}" for n in range(1, 7)
        ]


def test_every_list_that_can_grow_takes_a_limit_and_a_cursor(pm):
    described = pm.get("/api/openapi.json")
    lists = {}
    for path, methods in described["paths"].items():
        answer = methods.get("get", {}).get("responses", {}).get("200", {}).get("content", {})
        name = answer.get("application/json", {}).get("schema", {}).get("$ref", "").split("/")[-1]
        if "next" in described["components"]["schemas"].get(name, {}).get("properties", {}):
            lists[path] = {each["name"] for each in methods["get"].get("parameters", [])}
    assert {path for path, names in lists.items() if not {"limit", "cursor"} <= names} == FIXED


def test_a_write_is_done_once_and_says_what_its_answer_leaves_out():
    calls = []

    def answer(event):
        calls.append(event)
        return {"body": json.dumps({"items": ["x" * 100_000] * 60, "next": None})}

    body = fitted({"httpMethod": "POST"}, answer)["body"]
    page = json.loads(body)
    assert len(body) <= limits.ANSWER_BYTES
    assert (len(calls), len(page["items"]) + page["left_out"]) == (1, 60)


@pytest.mark.parametrize("body", [{"content": '"' * 1_300_000}, {"items": ["x" * 3_000_000] * 2}])
def test_what_cannot_be_cut_is_refused_by_its_size_in_a_lambda(body):
    with pytest.raises(TooLarge, match="5 MB"):
        fitted({"httpMethod": "GET"}, lambda _: {"body": json.dumps(body)})
