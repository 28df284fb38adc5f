"""Embedders turn text into unit vectors: an ONNX model on this machine, or Amazon Bedrock."""

import json
import logging
import math
import os
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import platformdirs

from whyledger.errors import Misconfigured, Unavailable
from whyledger.settings import Settings, is_private

if TYPE_CHECKING:
    from fastembed import TextEmbedding
    from mypy_boto3_bedrock_runtime import BedrockRuntimeClient

logger = logging.getLogger(__name__)

Vector = list[float]


class Embedder(ABC):
    """Vectors are comparable only if their embedders have the same `name`."""

    name: str
    # How much of a text it reads, and how long it is left alone after a failure.
    max_chars = 2_000
    rest_seconds: float

    _failure = ""
    _rests_until = 0.0

    def prepare(self, *, wait: bool) -> None:
        """Get ready, or raise `Unavailable`. `wait` is for callers that nobody is waiting on."""
        if time.monotonic() < self._rests_until:
            raise _unavailable(self._failure)

    def embed(self, texts: Sequence[str]) -> list[Vector]:
        self.prepare(wait=True)
        return self._embed([self._opening(text) for text in texts], query=False)

    def embed_query(self, text: str) -> Vector:
        self.prepare(wait=False)
        return self._embed([self._opening(text)], query=True)[0]

    def _opening(self, text: str) -> str:
        return text.strip()[: self.max_chars] or "."

    def _failed(self, cause: str) -> Unavailable:
        logger.warning(cause)
        self._failure, self._rests_until = cause, time.monotonic() + self.rest_seconds
        return _unavailable(cause)

    @abstractmethod
    def _embed(self, texts: list[str], *, query: bool) -> list[Vector]: ...


class LocalEmbedder(Embedder):
    """all-MiniLM-L6-v2, downloaded once per machine when it is first needed."""

    REPOSITORY = "Xenova/all-MiniLM-L6-v2"
    WEIGHTS = "onnx/model_quantized.onnx"
    FILES = (
        "config.json",
        "tokenizer.json",
        "tokenizer_config.json",
        "special_tokens_map.json",
        WEIGHTS,
    )

    name = "local:all-MiniLM-L6-v2-int8"
    rest_seconds = 300
    # Searches wait this long for a download, between them, and then go on by keywords.
    download_wait_seconds = 5.0

    def __init__(self, cache: Path | None = None) -> None:
        self._folder = (cache or platformdirs.user_cache_path("whyledger")) / "all-MiniLM-L6-v2"
        self._model: Future[TextEmbedding] = Future()
        self._asked_at: float | None = None
        self._lock = threading.Lock()

    def prepare(self, *, wait: bool) -> None:
        with self._lock:
            super().prepare(wait=wait)
            if self._asked_at is None or (self._model.done() and self._model.exception()):
                self._asked_at = self._asked_at or time.monotonic()
                self._model = Future()
                threading.Thread(target=self._load, args=(self._model,), daemon=True).start()
            model = self._model
            left = self._asked_at + self.download_wait_seconds - time.monotonic()
        try:
            model.result(None if wait or model.done() or not self._missing() else max(left, 0))
        except TimeoutError:
            raise _unavailable("The embedding model is still being downloaded") from None

    def _embed(self, texts: list[str], *, query: bool) -> list[Vector]:
        # The model quantises per batch, so in company a text's vector would depend on the others.
        return [vector.tolist() for vector in self._model.result().embed(texts, batch_size=1)]

    def _missing(self) -> list[str]:
        return [file for file in self.FILES if not (self._folder / file).exists()]

    def _load(self, model: "Future[TextEmbedding]") -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        fault = "downloaded from Hugging Face"
        remedy = "check the connection, or set WHYLEDGER_EMBEDDER=none"
        try:
            from huggingface_hub import hf_hub_download

            for file in self._missing():
                hf_hub_download(self.REPOSITORY, file, local_dir=self._folder)
            fault, remedy = "loaded", f"delete {self._folder} to have it downloaded again"
            model.set_result(self._open())
        except Exception as error:  # the hub, ONNX Runtime and the tokenizer share no other root
            cause = f"The embedding model could not be {fault} ({type(error).__name__}): {remedy}"
            model.set_exception(self._failed(cause))

    def _open(self) -> "TextEmbedding":
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType

        if all(each["model"] != self.name for each in TextEmbedding.list_supported_models()):
            TextEmbedding.add_custom_model(
                self.name,
                pooling=PoolingType.MEAN,
                normalization=True,
                sources=ModelSource(hf=self.REPOSITORY),
                dim=384,
                model_file=self.WEIGHTS,
            )
        folder = str(self._folder)
        # One thread, so that indexing in the background leaves the other cores to the PM.
        return TextEmbedding(self.name, cache_dir=folder, specific_model_path=folder, threads=1)


class BedrockEmbedder(Embedder):
    """Amazon Titan Text Embeddings or Cohere Embed, by model id or inference profile."""

    rest_seconds = 15

    def __init__(self, model_id: str) -> None:
        if "titan-embed" not in model_id and "cohere.embed" not in model_id:
            raise Misconfigured(
                f"WHYLEDGER_EMBEDDER: {model_id} is neither a Titan nor a Cohere embedding model; "
                "try bedrock:amazon.titan-embed-text-v2:0"
            )
        self.name = f"bedrock:{model_id}"
        self._model_id = model_id

    @cached_property
    def _client(self) -> "BedrockRuntimeClient":
        import boto3
        from botocore.config import Config

        # A search must give up on it in good time to answer from keywords.
        config = Config(
            connect_timeout=2, read_timeout=5, retries={"mode": "standard", "total_max_attempts": 2}
        )
        session = boto3.Session()
        region = session.region_name or os.environ.get("AWS_REGION")  # as the chat model finds it
        client = session.client("bedrock-runtime", region_name=region, config=config)
        if not is_private(client.meta.endpoint_url):
            raise self._failed(
                "AWS_ENDPOINT_URL would send credentials over plain http to another machine: "
                "give an https:// URL"
            )
        return client

    def _embed(self, texts: list[str], *, query: bool) -> list[Vector]:
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            client = self._client
            if "cohere.embed" in self._model_id:
                vectors = self._cohere(client, texts, query=query)
            else:
                vectors = self._titan(client, texts)
            return [_unit(vector) for vector, _ in zip(vectors, texts, strict=True)]
        except ClientError as error:
            cause = error.response["Error"]["Code"]
        except BotoCoreError as error:
            cause = type(error).__name__
        except (ValueError, LookupError, TypeError):
            cause = "its answer held no vector"
        raise self._failed(
            f"Bedrock did not embed with {self._model_id} ({cause}): "
            "check the region, the credentials and their access to that model"
        )

    def _titan(self, client: "BedrockRuntimeClient", texts: list[str]) -> list[Vector]:
        size = {"dimensions": 512} if "text-v2" in self._model_id else {}
        with ThreadPoolExecutor(4) as pool:  # Titan takes one text a call
            answers = pool.map(lambda text: self._invoke(client, inputText=text, **size), texts)
            return [answer["embedding"] for answer in answers]

    def _cohere(
        self, client: "BedrockRuntimeClient", texts: list[str], *, query: bool
    ) -> list[Vector]:
        vectors = []
        for start in range(0, len(texts), 96):
            answer = self._invoke(
                client,
                texts=texts[start : start + 96],
                input_type="search_query" if query else "search_document",
                embedding_types=["float"],
            )
            vectors += answer["embeddings"]["float"]
        return vectors

    def _invoke(self, client: "BedrockRuntimeClient", **body: object) -> Any:
        answer = client.invoke_model(
            modelId=self._model_id, contentType="application/json", body=json.dumps(body)
        )
        return json.load(answer["body"])


def embedder_for(settings: Settings) -> Embedder | None:
    """The configured embedder. Nothing is loaded or called until it is first used."""
    if settings.embedder == "none":
        return None
    if settings.embedder == "local":
        return LocalEmbedder()
    return BedrockEmbedder(settings.embedder.removeprefix("bedrock:"))


def _unit(vector: Vector) -> Vector:
    length = math.hypot(*vector)
    if not 0 < length < math.inf:
        raise ValueError("the vector has no direction")
    return [value / length for value in vector]


def _unavailable(cause: str) -> Unavailable:
    return Unavailable(f"{cause}; meanwhile search uses keywords.", code="embedder_unavailable")
