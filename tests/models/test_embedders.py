import json
import math
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest

from whyledger.errors import Misconfigured, Unavailable
from whyledger.models.embedders import LocalEmbedder, embedder_for
from whyledger.settings import Settings

TITAN = "amazon.titan-embed-text-v2:0"


class Handler(BaseHTTPRequestHandler):
    """Bedrock's InvokeModel for the two families, and a model hub that has nothing."""

    def do_HEAD(self):
        self.server.calls.append(self.path)
        self.reply(403, {})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.calls.append(body)
        if self.server.answer:
            self.reply(*self.server.answer)
        elif "/bedrock/aws4_request" not in self.headers["Authorization"]:
            self.reply(403, {}, "AccessDeniedException")
        elif unquote(self.path) == f"/model/{TITAN}/invoke" and self.suits_titan(body):
            self.reply(200, {"embedding": [len(body["inputText"]), 4]})
        elif "cohere.embed" in self.path and self.suits_cohere(body):
            self.reply(200, {"embeddings": {"float": [[len(text), 4] for text in body["texts"]]}})
        else:
            self.reply(400, {}, "ValidationException")

    def suits_titan(self, body):
        return 0 < len(body["inputText"]) <= 50_000 and body["dimensions"] in (256, 512, 1024)

    def suits_cohere(self, body):
        return len(body["texts"]) <= 96 and all(0 < len(text) <= 2048 for text in body["texts"])

    def reply(self, status, body, error=""):
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("x-amzn-ErrorType", error)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls, server.answer = [], None
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", server.url)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def bedrock(model_id):
    return embedder_for(Settings(embedder=f"bedrock:{model_id}"))


def test_the_setting_chooses_the_embedder():
    assert embedder_for(Settings(embedder="none")) is None
    assert isinstance(embedder_for(Settings()), LocalEmbedder)
    with pytest.raises(Misconfigured, match="neither a Titan nor a Cohere"):
        bedrock("anthropic.claude-sonnet-4-6")


def test_titan_gives_unit_vectors_in_order_whatever_the_length_of_text(server):
    vectors = bedrock(TITAN).embed(["abc", " ", "x" * 60_000])
    assert vectors[0] == [0.6, 0.8]
    assert vectors[1][0] < vectors[0][0] < vectors[2][0]


def test_cohere_is_called_in_batches_and_told_a_query_from_a_document(server):
    embedder = bedrock("cohere.embed-multilingual-v3")
    assert len(embedder.embed(["x" * 3000] * 100)) == 100
    assert embedder.embed_query("abc") == [0.6, 0.8]
    assert [call["input_type"] for call in server.calls] == 2 * ["search_document"] + [
        "search_query"
    ]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((403, {}, "AccessDeniedException"), "AccessDeniedException"),
        ((200, {"message": "hello"}), "held no vector"),
        ((200, {"embedding": [0, 0]}), "held no vector"),
    ],
)
def test_a_failure_names_its_cause_and_bedrock_is_left_alone_for_a_while(server, answer, cause):
    embedder = bedrock(TITAN)
    server.answer = answer
    for _ in range(2):
        with pytest.raises(Unavailable, match=cause):
            embedder.embed_query("abc")
    assert len(server.calls) == 1


def test_credentials_go_to_no_other_machine_over_plain_http(server, monkeypatch):
    monkeypatch.setattr("whyledger.settings.LOOPBACK_HOSTS", ())  # the mock is now "elsewhere"
    with pytest.raises(Unavailable, match="plain http"):
        bedrock(TITAN).embed_query("abc")
    assert server.calls == []


def test_bedrock_is_tried_again_after_its_rest(server):
    embedder = bedrock(TITAN)
    embedder.rest_seconds = 0
    server.answer = (403, {}, "AccessDeniedException")
    with pytest.raises(Unavailable):
        embedder.embed_query("abc")
    server.answer = None
    assert embedder.embed_query("abc") == [0.6, 0.8]


def test_a_failed_download_is_one_sentence_and_is_not_repeated(server, tmp_path):
    # The hub's client reads its address when imported, hence another process.
    code = """if True:
        import pathlib, sys
        from whyledger.errors import Unavailable
        from whyledger.models.embedders import LocalEmbedder
        embedder = LocalEmbedder(pathlib.Path(sys.argv[1]))
        for _ in range(3):
            try:
                embedder.embed_query("abc")
            except Unavailable as error:
                print(error.detail)"""
    env = os.environ | {"HF_ENDPOINT": server.url, "HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "0"}
    said = subprocess.check_output([sys.executable, "-c", code, tmp_path], env=env, text=True)
    assert ["could not be downloaded" in line for line in said.splitlines()] == [True] * 3
    assert len(server.calls) == 1


def test_a_search_does_not_wait_out_a_slow_download_and_a_failed_one_is_tried_again(
    tmp_path, monkeypatch
):
    cut, attempts = threading.Event(), []

    def download(_repository, file, local_dir):
        attempts.append(file)
        cut.wait()
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    embedder = LocalEmbedder(tmp_path)
    embedder.download_wait_seconds = embedder.rest_seconds = 0
    for _ in range(2):
        with pytest.raises(Unavailable, match="still being downloaded"):
            embedder.embed_query("abc")
    cut.set()
    for _ in range(2):
        with pytest.raises(Unavailable, match="could not be downloaded"):
            embedder.embed(["abc"])
    assert len(attempts) >= 2


def test_a_damaged_model_says_which_folder_to_delete(tmp_path):
    folder = tmp_path / "all-MiniLM-L6-v2"
    (folder / "onnx").mkdir(parents=True)
    for file in LocalEmbedder.FILES:
        (folder / file).write_text("{}")
    with pytest.raises(Unavailable, match=f"delete {folder}"):
        LocalEmbedder(tmp_path).embed(["abc"])


def test_the_local_model_puts_a_paraphrase_nearer_than_a_stranger():
    embedder = LocalEmbedder()
    try:
        near, far = embedder.embed(["We store orders in Postgres", "Lunch is at noon " * 500])
    except Unavailable as error:
        in_ci = os.environ.get("CI") or os.environ.get("WHYLEDGER_TEST_BROWSER") == "required"
        if in_ci or "could not be downloaded" not in error.detail:
            raise
        pytest.skip(error.detail)
    query = embedder.embed_query("Which database did we choose?")
    assert math.dist(query, near) < math.dist(query, far) - 0.1
    assert math.hypot(*near) == pytest.approx(1)
    assert embedder.embed(["We store orders in Postgres"]) == [near]
