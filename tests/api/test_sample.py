"""The sample project is the person's only one, and is kept from real sites."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from whyledger.errors import Conflict
from whyledger.projects import projects
from whyledger.publishing.writer_calls import site_in


def test_there_is_one_sample_and_a_project_with_its_name_is_left_alone(pm):
    own = pm.post("/api/projects", name="price alerts (SAMPLE)")["project_id"]
    with ThreadPoolExecutor(4) as pool:
        (made,) = set(pool.map(lambda _: pm.post("/api/sample")["project_id"], range(4)))
    assert {each["project_id"]: each["name"] for each in pm.items("/api/projects")} == {
        own: "price alerts (SAMPLE)",
        made: "Price alerts (sample 2)",
    }
    pm.put(f"/api/projects/{made}", name="Renamed")
    assert pm.post("/api/sample")["project_id"] == made


def test_with_no_sandbox_the_sample_is_not_published(pm, stack):
    made = pm.post("/api/sample")["project_id"]
    services = replace(stack.services, sandbox_url=None)
    with services.db.transaction() as tx, pytest.raises(Conflict, match="only to the sandbox"):
        site_in(services, tx, projects.find(tx, pm.user_id, made))
