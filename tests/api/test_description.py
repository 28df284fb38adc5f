"""The OpenAPI description, and the API under generated input."""

import json
import os
import re
from uuid import uuid4

import pytest
import schemathesis
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from whyledger import limits

EXAMPLES = int(os.environ.get("WHYLEDGER_TEST_EXAMPLES", "3"))


@pytest.fixture(scope="module")
def user(stack):
    return stack.pm()


def test_no_generated_request_gives_a_500_or_an_undescribed_answer(stack, user):
    schema = schemathesis.openapi.from_dict(user.get("/api/openapi.json"))
    schema.validate()
    checks = [schemathesis.checks.response_schema_conformance]
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) > 60
    for operation in operations:
        if operation.path.startswith("/api/connections/"):  # a generated host must not be called
            continue
        # Real ids, so that requests get past the 404.
        session, known = user.session(), {"number": 1}
        names = set(re.findall(r"\{(\w+)\}", operation.path))
        known["session_id"] = session
        if "decision_id" in names:
            known["decision_id"] = user.decide(session, "Push only")["decision_id"]
        if "artifact_id" in names:
            known["artifact_id"] = user.artifact(session, "Text", title=uuid4().hex)["artifact_id"]

        @settings(max_examples=EXAMPLES, phases=[Phase.generate])
        @given(
            st.one_of(
                [
                    operation.as_strategy(generation_mode=mode)
                    for mode in schemathesis.GenerationMode
                ]
            )
        )
        def holds(case):
            case.path_parameters |= {name: known[name] for name in names & known.keys()}  # noqa: B023
            token = {"Authorization": user.http.headers["Authorization"]}
            response = case.call(base_url=stack.url, headers=token)
            assert response.status_code != 500, (
                f"{case.method} {case.path} {case.query} {case.body!r}"
            )
            case.validate_response(response, checks=checks)

        holds()


TURN = {"conversation": "c", "speaker": "PM", "text": "t", "timestamp": "2026-03-02T10:00:00Z"}
STORIES = "".join(f"- As a PM, I want thing {n}.\n" for n in range(limits.BACKLOG_STORIES + 1))
BACKLOG = {"artifact_type": "user_stories", "title": "Many", "publish_target": "jira"}


@pytest.mark.parametrize(
    ("route", "body", "limit"),
    [
        ("{session}/decisions", {"summary": "x" * (limits.SUMMARY_CHARS + 1)}, "2000"),
        ("{session}/artifacts", BACKLOG | {"content": STORIES}, "500"),
        ("/api/memory/search", {"query": "push", "top_k": limits.TOP_K + 1}, "50"),
        (
            "/api/memory/turns",
            {
                "project": "P",
                "turns": [TURN | {"external_id": str(n)} for n in range(limits.IMPORT_TURNS + 1)],
            },
            "1000",
        ),
        (
            "{session}/artifacts",
            BACKLOG | {"target_config": json.loads('{"a":' * 300 + "1" + "}" * 300)},
            "recursion",
        ),
    ],
    ids=["summary", "stories", "top_k", "turns", "nesting"],
)
def test_input_past_a_limit_is_refused_and_names_it(pm, route, body, limit):
    path = route.format(session=f"/api/sessions/{pm.session()}")
    assert limit in pm.post(path, 422, **body)["detail"].replace(",", "")
    assert pm.items("/api/artifacts") == pm.items("/api/decisions") == []
