"""A model provider on loopback that speaks the real wire formats and follows a script.

    def script(request):
        if request.results:
            return "Recorded."
        return call("write_ledger", summary="No email in v1")

    with ScriptedModel(script) as model:       # or provider="anthropic", "bedrock", "responses"
        ask(model.settings(), "system", "hello")
        assert "hello" in model.requests[0].text

A script is a function of the request, a list of replies (the last repeats), or one reply. A reply
is a string, or made by `call`, `calls`, `shaped`, `cut_off`, `drop`, `break_off`, `hang` or
`http_error`. `model.script` can be replaced at any time. An exception in a script fails the `with`
block.
"""

import json
import os
import re
import threading
from contextlib import ExitStack, suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch

from tests.support.scripted_wire import FORMATS, KEY, Call, Refused, Reply, Request, Used
from whyledger.settings import Settings

PROVIDERS = tuple(FORMATS)


def call(tool, /, **arguments):
    return Reply(calls=(Call(tool, arguments),))


def calls(*replies, text=""):
    """Several tool calls in one message, after some text."""
    return Reply(text, tuple(each for reply in replies for each in reply.calls))


def shaped(**fields):
    """The answer to `ask_for`, in whichever way the request wants structured output."""
    return Reply(shape=fields)


def cut_off(text):
    """Text that stops at the token limit."""
    return Reply(text, ending="cut_off")


def drop(text):
    """Text whose stream ends with no stop reason."""
    return Reply(text, ending="drop")


def break_off(text):
    """Text whose stream ends with the provider's event for a fault of its own."""
    return Reply(text, ending="break_off")


def hang():
    """No answer until the server stops; give the settings a short `model_timeout_seconds`."""
    return Reply(ending="hang")


def http_error(status, message="The scripted provider failed.", code=None, headers=None):
    return Reply(message, status=status, code=code, headers=headers or {})


def passes_check(request):
    """A script that does what `models.check` asks."""
    if "report_codes" not in request.tools or request.results:
        return "Done."
    return call("report_codes", codes=" ".join(re.findall(r"\d{6}", request.text)))


class ScriptedModel:
    """With `environ`, this process's environment points at the server while it runs."""

    def __init__(self, script="OK", *, provider="openai", environ=True):
        self.script = script
        self.provider = provider
        self.requests: list[Request] = []
        self.refused: list[str] = []
        self._environ = environ
        self._errors = []
        self._lock = threading.Lock()
        self._stopping = threading.Event()

    @property
    def script(self):
        return self._script

    @script.setter
    def script(self, script):
        self._script = list(script) if isinstance(script, list) else script

    @property
    def env(self):
        """What points the product at this server, for a subprocess too."""
        name = "openai" if self.provider == "responses" else self.provider
        return {
            "openai": {"OPENAI_BASE_URL": f"{self.url}/v1", "OPENAI_API_KEY": KEY},
            "anthropic": {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": KEY},
            "bedrock": {"AWS_ENDPOINT_URL_BEDROCK_RUNTIME": self.url},
        }[name] | {"WHYLEDGER_MODEL": f"{name}:scripted"}

    def settings(self, **others):
        return Settings(model=self.env["WHYLEDGER_MODEL"], **others)

    def __enter__(self):
        server = _Server(("127.0.0.1", 0), _Handler)
        server.model = self
        self.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        self._stack = ExitStack()
        self._stack.callback(server.server_close)
        self._stack.callback(server.shutdown)
        if self.provider == "responses":  # this process takes loopback for OpenAI's own host
            hosts = patch("whyledger.models.openai_api.OPENAI_HOSTS", ("127.0.0.1",))
            self._stack.enter_context(hosts)
        if self._environ:
            self._stack.enter_context(patch.dict(os.environ, self.env))
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._stack.close()
        if self._errors:
            raise self._errors[0]

    def _reply(self, request):
        with self._lock:
            self.requests.append(request)
            reply = self._script
            if isinstance(reply, list):
                reply = reply.pop(0) if len(reply) > 1 else reply[0]
        try:
            reply = reply(request) if callable(reply) else reply
            reply = Reply(reply) if isinstance(reply, str) else reply
            if reply.shape is None:
                return reply
            assert request.shape, "the script gave `shaped` to a request that wants no shape"
        except Exception as error:
            self._errors.append(error)
            return http_error(400, f"The script raised {error!r}")
        if request.native_shape:
            return replace(reply, text=json.dumps(reply.shape))
        return replace(reply, calls=(Call(request.shape, reply.shape),))


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        model = self.server.model
        wire = FORMATS[model.provider]
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        try:
            request = replace(wire.read(self.path, self.headers, body), headers=self.headers)
            reply = model._reply(request)
            if not reply.used:
                read, written = request.text + json.dumps(request.tools), reply.text
                written += "".join(json.dumps(each.arguments) for each in reply.calls)
                reply = replace(reply, used=Used(len(read) // 4 + 1, len(written) // 4 + 1))
        except Refused as refusal:
            model.refused.append(refusal.message)
            reply = http_error(refusal.status, refusal.message)
        with suppress(ConnectionError):  # the client may have given up
            if reply.ending == "hang":
                model._stopping.wait()
            elif reply.status != 200:
                headers, problem = wire.error(reply.status, reply.text, reply.code)
                headers |= reply.headers | {"Content-Type": "application/json"}
                self._send(reply.status, headers, [json.dumps(problem).encode()])
            else:
                self._send(200, {"Content-Type": wire.content_type}, wire.stream(reply))
        self.close_connection = True

    def _send(self, status, headers, chunks):
        self.send_response(status)
        for name, value in (headers | {"Transfer-Encoding": "chunked"}).items():
            self.send_header(name, value)
        self.send_header("Connection", "close")
        self.end_headers()
        for chunk in [*chunks, b""]:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))

    def log_message(self, *_):
        pass
