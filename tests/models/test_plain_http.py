"""No key crosses a network unencrypted. Our own mock plays the other machine."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support.scripted_model import ScriptedModel
from whyledger.agents.children.mcp_servers import mcp_servers
from whyledger.errors import Misconfigured, ModelFailed
from whyledger.models.chat import chat_model
from whyledger.models.runner import ask


@pytest.fixture
def elsewhere(monkeypatch):
    """127.0.0.1 counts as another machine, and `localhost` as this one."""
    monkeypatch.setattr("whyledger.settings.LOOPBACK_HOSTS", {"localhost"})


@pytest.mark.parametrize("provider", ["openai", "anthropic", "bedrock"])
def test_a_model_on_another_machine_gets_no_key(elsewhere, provider):
    with ScriptedModel(provider=provider) as model:
        with pytest.raises(ModelFailed, match=r"_URL would send credentials over plain http"):
            ask(model.settings(), "System", "Hello")
        assert model.requests == []


def test_one_that_needs_no_key_may_be_used(elsewhere, monkeypatch):
    with ScriptedModel() as model, monkeypatch.context() as env:
        env.delenv("OPENAI_API_KEY")
        assert str(chat_model(model.settings()).client.base_url).startswith(model.url)
        env.setenv("OPENAI_BASE_URL", model.url.replace("//", "//pm:hunter2@"))
        with pytest.raises(ModelFailed, match="plain http"):
            chat_model(model.settings())


def test_a_redirect_takes_no_key_there(elsewhere, monkeypatch):
    class Redirect(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(307)
            self.send_header("Location", model.url + self.path)
            self.end_headers()

    with (
        ScriptedModel(provider="anthropic") as model,
        HTTPServer(("127.0.0.1", 0), Redirect) as server,
        monkeypatch.context() as env,
    ):
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        env.setenv("ANTHROPIC_BASE_URL", f"http://localhost:{server.server_port}")
        with pytest.raises(ModelFailed, match="plain http"):
            ask(model.settings(), "System", "Hello")
        server.shutdown()
        assert model.requests == []


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_model_on_this_machine_is_not_reached_through_a_proxy(provider, monkeypatch):
    with ScriptedModel(environ=False) as proxy, ScriptedModel(provider=provider) as model:
        for name, value in {"http_proxy": proxy.url, "no_proxy": ""}.items():
            monkeypatch.setenv(name, value)
            monkeypatch.setenv(name.upper(), value)
        assert ask(model.settings(), "System", "Hello") == "OK"
        assert len(model.requests) == 1


def read(**server):
    """Reading the setting connects to nothing."""
    return mcp_servers(json.dumps({"mcpServers": {"wiki": {"tools": ["search"], **server}}}))


@pytest.mark.parametrize(
    "server",
    [
        {"url": "http://wiki.invalid/mcp", "headers": {"X-Key": "hunter2"}},
        {"url": "HTTP://pm:hunter2@wiki.invalid/mcp"},
        {"url": "http://wiki.invalid/mcp?key=hunter2"},
        {"url": "http://wiki.invalid/${KEY}/mcp"},
        {"url": "${env:WIKI}/mcp", "headers": {"X-Key": "${KEY}"}},
    ],
)
def test_a_research_server_that_would_get_a_key_is_refused(server, monkeypatch):
    monkeypatch.setenv("WIKI", "http://wiki.invalid")
    with pytest.raises(Misconfigured, match=r"wiki: .* give an https") as refused:
        read(**server)
    assert "hunter2" not in refused.value.detail


def test_other_research_servers_are_accepted():
    assert read(url="http://wiki.invalid/mcp")
    assert read(url="https://wiki.invalid/mcp", headers={"X-Key": "k"})
    assert read(url="http://localhost:1/mcp", headers={"X-Key": "k"})
