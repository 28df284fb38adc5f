from concurrent.futures import ThreadPoolExecutor

from tests.support.publishing import PRD, Publisher, backlog

ANSWERS = [{"item_id": "page", "action": "overwrite"}]


def test_only_the_approved_version_is_published(pm, sandbox):
    target = {"target_config": {"space": "DEMO"}}
    prd = pm.artifact(pm.session_id, PRD)
    pm.act(prd, "publish", 409, **target)
    pm.act(prd, "check-target", 409, **target)
    prd = pm.approve(prd)
    pm.act(prd, "publish", 409, version=2, **target)
    pm.act(prd, "retry-publish", 409, **target)
    pm.act(prd, "settle", 409, answers=ANSWERS)
    assert sandbox.exchanges == []

    path = f"/api/artifacts/{prd['artifact_id']}/publish"
    with ThreadPoolExecutor(2) as pool:
        clicks = pool.map(lambda _: pm.http.post(path, json=target | {"action": "publish"}), "ab")
    assert sorted(click.status_code for click in clicks) == [202, 409]
    assert (pm.settled(prd)["published_by"], len(sandbox.writes)) == (pm.user_id, 1)


def test_a_missing_or_malformed_target_is_refused_at_once(pm):
    prd = pm.prd()
    assert pm.act(prd, "publish", 422)["code"] == "no_target"
    for config, named in [
        ({"project": "DEMO"}, "space"),
        ({"space": "DEMO/../x"}, "space"),
        ({"space": "DEMO", "parent": "1"}, "parent_page_id"),
        ({"space": "DEMO", "page_id": "https://site.invalid/pages/1"}, "after /pages/"),
    ]:
        assert named in pm.act(prd, "publish", 422, target_config=config)["detail"]
    assert pm.settled(prd)["status"] == "approved"


def test_with_no_target_publishing_marks_the_version_final(pm, sandbox):
    prd = pm.act(pm.prd(publish_target="none"), "publish", 202)
    assert (prd["status"], prd["external_url"], sandbox.exchanges) == ("published", None, [])


def test_another_users_artifact_is_unknown_on_every_route(pm, site_stack):
    prd, other = pm.artifact(pm.session_id, PRD), site_stack.pm()
    for route in ("preview", "publishing"):
        other.get(f"/api/artifacts/{prd['artifact_id']}/{route}", 404)
    for route in ("check-target", "publish", "retry-publish", "settle", "pull-comments"):
        other.act(prd, route, 404, answers=ANSWERS)


def test_ambiguous_stories_have_no_preview_and_the_line_is_named(pm):
    stories = pm.artifact(pm.session_id, backlog(1, 1), artifact_type="user_stories")
    assert "line" in pm.preview(stories, 422)["detail"].lower()


def test_the_preview_names_what_would_stop_a_publish(pm):
    decision = pm.decide(pm.session_id, "Push only")
    prd = pm.prd("## Scope\n\nWe send nothing but push (D-1).\n")
    pm.decide(pm.session_id, "Email too", supersedes=decision["decision_id"])
    assert "D-1" in pm.preview(prd)["warnings"][0]
    (marked,) = pm.preview(pm.act(prd, "refresh", action="revise"))["warnings"]
    assert marked.startswith("Line 4: text marked")


def test_with_no_site_publishing_goes_to_the_sandbox_and_says_so(stack):
    pm = Publisher(stack)
    prd = pm.publish(pm.prd(title=f"Plan of {pm.user_id}"))
    assert prd["external_url"].startswith(stack.sandbox_url)
    assert pm.publishing(prd)["site"] is None
    assert "not to a real Atlassian site" in pm.notices()[-1]
