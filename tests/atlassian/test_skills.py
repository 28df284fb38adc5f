import pytest
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse

from tests.support.sandbox import Sandbox
from whyledger.atlassian import issue_skills, page_skills
from whyledger.atlassian.access import check_access
from whyledger.atlassian.connection import Connection
from whyledger.atlassian.handlers import confluence_skills, jira_skills
from whyledger.errors import Misconfigured
from whyledger.local.loopback import listen, serve, url_of
from whyledger.settings import Settings

FIELDS = {"project": {"key": "DEMO"}, "issuetype": {"id": "10002"}, "summary": "One"}
NEW = issue_skills.NewIssue(fields=FIELDS, marker="m")
PROJECT = issue_skills.ProjectQuery(key="DEMO")


@pytest.fixture(scope="module")
def server():
    with Sandbox().running() as running:
        yield running


@pytest.fixture
def sandbox(server):
    server.empty()
    server.behave(search_lag_seconds=0)
    return server


def call(settings, skill, request):
    offered = (jira_skills if skill.child == "jira" else confluence_skills)(
        Connection.of_installation(settings)
    )
    return offered[skill](request).result


@pytest.mark.parametrize(
    ("fault", "outcome"),
    [
        ({"kind": "status", "status": 429, "retry_after": 7}, "resend"),
        ({"kind": "status", "status": 400}, "refused"),
        ({"kind": "status", "status": 403}, "refused"),
        ({"kind": "status", "status": 500}, "unknown"),
        ({"kind": "status", "status": 503, "retry_after": 7}, "unknown"),
        ({"kind": "lose_response"}, "unknown"),
    ],
)
def test_a_create_is_sent_once_and_its_failure_says_whether_to_resend(sandbox, fault, outcome):
    sandbox.fault(path="/issue", **fault)
    failure = call(sandbox.settings(), issue_skills.CREATE_ISSUE, NEW)
    assert (failure.outcome, failure.retry_after) == (outcome, fault.get("retry_after"))
    assert len(sandbox.writes) == 1


def test_a_refused_connection_may_be_resent(sandbox):
    with listen() as listener:
        closed = url_of(listener)
    failure = call(sandbox.settings(atlassian_site=closed), issue_skills.CREATE_ISSUE, NEW)
    assert (failure.outcome, failure.code) == ("resend", "unreachable")


def test_a_read_that_got_no_answer_may_be_resent(sandbox):
    sandbox.fault("lose_response", "/myself", method="GET")
    assert call(sandbox.settings(), issue_skills.CHECK_PROJECT, PROJECT).outcome == "resend"


def test_a_refusal_carries_jiras_own_reason(sandbox):
    new = issue_skills.NewIssue(fields=FIELDS | {"labels": ["a b"]}, marker="m")
    assert "labels: Labels must" in call(sandbox.settings(), issue_skills.CREATE_ISSUE, new).cause


@pytest.mark.parametrize(
    "answer", [HTMLResponse("Sign in"), JSONResponse([1]), RedirectResponse("/login")]
)
def test_an_answer_that_is_not_atlassians_is_never_a_success(sandbox, answer):
    async def app(scope, receive, send):
        if scope["type"] == "http":
            await answer(scope, receive, send)

    with serve(app) as url:
        settings = sandbox.settings(atlassian_site=url)
        assert call(settings, issue_skills.CREATE_ISSUE, NEW).outcome == "unknown"
        assert (
            "WHYLEDGER_ATLASSIAN_SITE" in call(settings, issue_skills.CHECK_PROJECT, PROJECT).cause
        )


def test_an_empty_search_on_an_expired_token_is_not_believed(sandbox):
    query = issue_skills.MarkerQuery(project="DEMO", marker="m", labelled=False, within_minutes=5)
    assert (
        call(sandbox.settings("expired"), issue_skills.FIND_ISSUE, query).code == "bad_credentials"
    )
    read = call(
        sandbox.settings("expired"), issue_skills.READ_ISSUE, issue_skills.IssueQuery(key="DEMO-1")
    )
    assert read.code == "bad_credentials"


def test_every_list_is_read_to_its_last_page(sandbox):
    sandbox.behave(page_size=1)
    settings = sandbox.settings()
    assert len(call(settings, issue_skills.CHECK_PROJECT, PROJECT).issue_types) == 4
    screen = call(
        settings,
        issue_skills.READ_SCREEN,
        issue_skills.ScreenQuery(project="DEMO", type_id="10002"),
    )
    assert [choice.label for choice in screen.fields[-1].choices] == ["Platform", "Growth"]

    sandbox.add_issue("Earlier")
    created = call(settings, issue_skills.CREATE_ISSUE, NEW)
    query = issue_skills.MarkerQuery(project="DEMO", marker="m", labelled=False, within_minutes=5)
    assert call(settings, issue_skills.FIND_ISSUE, query).found == created

    page_id = sandbox.control("pages", title="Plan")["id"]
    for words in ("a < b", "second"):
        sandbox.control(f"pages/{page_id}/comments", text=words)
    page = call(settings, page_skills.READ_PAGE, page_skills.PageQuery(page_id=page_id)).found
    assert [comment.text for comment in page.open_comments] == ["a < b", "second"]


def test_a_clone_that_carries_our_label_is_not_ours(sandbox):
    sandbox.add_issue("CLONE - One", labels=["m"])
    query = issue_skills.MarkerQuery(project="DEMO", marker="m", labelled=True, within_minutes=5)
    assert call(sandbox.settings(), issue_skills.FIND_ISSUE, query).found is None


def test_a_scoped_token_calls_the_api_base_and_links_to_the_site(sandbox):
    site = "https://site.invalid"
    settings = sandbox.settings(
        atlassian_site=site, jira_api_url=sandbox.url, confluence_api_url=sandbox.url
    )
    assert call(settings, issue_skills.CREATE_ISSUE, NEW).url == f"{site}/browse/DEMO-1"
    new = page_skills.NewPage(space_id="65537", parent_page_id=None, title="Plan", body="<p/>")
    assert call(settings, page_skills.CREATE_PAGE, new).url.startswith(f"{site}/wiki/spaces/DEMO/")


def test_a_scoped_token_is_told_what_it_lacks(sandbox):
    sandbox.behave(scope_missing=True)
    with pytest.raises(Misconfigured, match=r"read:page:confluence.*write:jira-work"):
        check_access(sandbox.settings())


def test_confluence_can_have_a_token_of_its_own(sandbox):
    with pytest.raises(Misconfigured, match=r"CONFLUENCE_TOKEN.*Jira knows you"):
        check_access(sandbox.settings(confluence_token="expired"))


def test_with_no_site_a_writer_refuses():
    assert call(Settings(), issue_skills.CREATE_ISSUE, NEW).code == "no_site"


def test_the_access_check_names_the_user_or_what_to_mend(sandbox):
    assert check_access(sandbox.settings()).count("knows you as Sandbox user") == 2
    assert "sandbox" in check_access(Settings())
    with pytest.raises(Misconfigured, match=r"Atlassian did not.*ATLASSIAN_TOKEN"):
        check_access(sandbox.settings("expired"))
