"""No sequence of actions publishes a version that the PM did not approve."""

import re
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.main_job import read
from whyledger.artifacts import lifecycle
from whyledger.errors import Conflict


@settings(max_examples=300)
@given(st.lists(st.sampled_from(sorted(lifecycle.RULES)), min_size=30, max_size=200))
def test_the_state_table_reaches_publishing_only_with_the_approved_version(moves):
    status, error, version, approved = "draft", None, 0, None
    for move in moves:
        try:
            status = lifecycle.after(move, lifecycle.stage_of(status, error), version)
        except Conflict:
            continue
        error = "failed" if move.startswith("fail") else None
        version += move in ("edit", "finish_writing")
        approved = version if move == "approve" else approved
        if status in ("publishing", "published"):
            assert approved == version > 0


def test_a_refusal_names_a_status_only_in_its_details():
    for move, rule in lifecycle.RULES.items():
        for stage in {*get_args(lifecycle.Status), lifecycle.FAILED_DRAFT} - {*rule.sources}:
            with pytest.raises(Conflict, match=f"^[^_]+ Details: Its status is {stage}"):
                lifecycle.after(move, stage, 1)


STEPS = ["approve", "publish", "approve", "publish", "edit", "restore", "revise", "retry", "settle"]


@settings(max_examples=5)
@given(st.lists(st.sampled_from(STEPS), min_size=8, max_size=14))
def test_confluence_only_ever_holds_text_that_was_approved(stack, steps):
    """The PM clicks without waiting, so these race with the real state machines."""
    pm = stack.pm()
    artifact = pm.artifact(pm.session(), "Text 1.", title=f"Alerts of {pm.user_id}")
    path = f"/api/artifacts/{artifact['artifact_id']}"
    target = {"target_config": {"space": "DEMO"}}
    approved, on_page = set(), set()
    for number, step in enumerate([*steps, "settle", "edit", "approve", "publish", "settle"], 2):
        now = pm.settled(artifact) if step == "settle" else pm.get(path)
        seen = {"version": now["version"]}
        method, route, body = {
            "approve": ("POST", "/review", {"action": "approve", **seen}),
            "revise": (
                "POST",
                "/review",
                {"action": "request_revision", "feedback": "More", **seen},
            ),
            "edit": ("PUT", "", {"content": f"Text {number}.", **seen}),
            "restore": ("POST", "/versions/1/restore", {}),
            "publish": ("POST", "/publish", target),
            "retry": ("POST", "/retry-publish", target),
            "settle": ("GET", "", None),
        }[step]
        answer = pm.http.request(method, path + route, json=body)
        assert answer.status_code in (200, 202, 409), answer.text
        if step == "approve" and answer.is_success:
            approved |= set(re.findall(r"Text \d+", answer.json()["content"]))
        if now["external_url"]:
            on_page = set(re.findall(r"Text \d+", read(now["external_url"])))
            assert on_page <= approved
    assert on_page == {f"Text {number - 3}"}
