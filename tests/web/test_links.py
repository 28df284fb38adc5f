"""A link opens with one click in the browser that is signed in, and in no other."""

import pytest
from playwright.sync_api import expect


@pytest.fixture
def published(app):
    pm = app.pm
    artifact = pm.artifact(pm.session(), "Secret plan.", title=f"Plan of {pm.user_id}")
    return pm.publish(pm.approve(artifact))


def test_from_the_page_and_on_within_the_sandbox(app, published):
    app.open(f"/documents/{published['artifact_id']}")
    with app.context.expect_page() as opened:
        app.page.locator(f"a[href='{published['external_url']}']").first.click()
    tab = opened.value
    expect(tab.get_by_role("article").get_by_text("Secret plan.")).to_be_visible()
    tab.get_by_role("link", name="WhyLedger sandbox").click()
    expect(tab.get_by_role("link", name=published["title"])).to_be_visible()
    tab.go_back()
    expect(tab.get_by_role("article").get_by_text("Secret plan.")).to_be_visible()
    assert app.context.cookies() == []


def test_the_link_that_up_gives_to_the_browser_signs_in_once(app, stack, new_app):
    assert stack.tokens.issue("pm") not in stack.single_use_link
    app.page.goto(stack.single_use_link)
    expect(app.page.get_by_role("navigation").first).to_be_visible()
    other = new_app(stack)
    other.page.goto(stack.single_use_link)
    other.sees("Sign in to WhyLedger")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_from_a_terminal_only_once_signed_in(app, published, host):
    tab = app.context.new_page()
    tab.goto(f"{published['external_url']}#part", wait_until="commit")
    expect(tab.get_by_text("Sign in to read the sandbox")).to_be_visible()
    app.url = app.url.replace("127.0.0.1", host)
    app.open()
    expect(app.page.get_by_role("navigation").first).to_be_visible()
    tab.reload(wait_until="commit")
    expect(tab.get_by_role("article").get_by_text("Secret plan.")).to_be_visible()
    assert tab.url.endswith("#part")
