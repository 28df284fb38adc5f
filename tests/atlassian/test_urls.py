import pytest

from whyledger.atlassian.urls import Filter, IssueAddress, PageAddress, Search, parse
from whyledger.errors import Invalid

SITE = "https://acme.atlassian.net"


@pytest.mark.parametrize(
    ("text", "address"),
    [
        (f"{SITE}/wiki/spaces/AB/pages/12/Alerts+PRD?focusedCommentId=9#Goal", PageAddress("12")),
        (f" <{SITE.upper()}:443/wiki/spaces/~me/pages/edit-v2/12/> ", PageAddress("12")),
        ("acme.atlassian.net/wiki/pages/viewpage.action?pageId=12", PageAddress("12")),
        (f"{SITE}/wiki/x/0-TJU", PageAddress("1355412691")),
        (f"{SITE}/wiki/display/AB/Caf%C3%A9+plan", PageAddress(space="AB", title="Café plan")),
        (f"{SITE}/browse/ab-7", IssueAddress("AB-7")),
        (f"{SITE}/jira/software/projects/AB/boards/1?selectedIssue=AB-7", IssueAddress("AB-7")),
        ("ab-7", IssueAddress("AB-7")),
        (f"{SITE}/issues/?jql=project%20%3D%20AB", Search("project = AB")),
        ('text ~ "https://example.com"', Search('text ~ "https://example.com"')),
        (f"{SITE}/issues/?filter=10001", Filter("10001")),
    ],
)
def test_only_an_id_is_taken_from_an_address(text, address):
    assert parse(text, SITE) == address


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("https://other.example/wiki/spaces/AB/pages/12", "other_site"),
        ("https://acme.atlassian.net.example/wiki/spaces/AB/pages/12", "other_site"),
        ("https://acme.atlassian.net@other.example/browse/AB-7", "other_site"),
        ("https://acme.atlassian.net:8443/browse/AB-7", "other_site"),
        ("https://[broken/browse/AB-7", "other_site"),
        (f"{SITE}/wiki/spaces/AB/blog/2026/01/01/12", "invalid_url"),
        ("the alerts page", "invalid_url"),
    ],
)
def test_any_other_address_is_refused(text, code):
    with pytest.raises(Invalid) as refused:
        parse(text, SITE)
    assert refused.value.code == code
