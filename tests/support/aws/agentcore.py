"""AgentCore's data plane on loopback. Requests and answers must fit botocore's service model."""

import json
import re
import threading
import time
from collections import defaultdict
from contextlib import contextmanager
from urllib.parse import unquote
from uuid import uuid4

import botocore.session
import httpx
from werkzeug import Request, Response
from werkzeug.serving import WSGIRequestHandler, make_server

MEMORY_ID = "whyledger_test-0123456789"
MODEL = botocore.session.get_session().get_service_model("bedrock-agentcore")
MESSAGE_BYTES = 100_000
_TYPES = {"string": str, "integer": int, "boolean": bool, "list": list, "blob": bytes}
_TYPES |= {"structure": dict, "map": dict, "timestamp": int | float, "double": int | float}


class Refusal(Exception):
    def __init__(self, code, message=""):
        self.code, self.message = code, message


def check(shape, value, path="input"):
    """All that the model says, of which botocore itself checks only a part."""

    def require(holds, what):
        if not holds:
            raise Refusal("ValidationException", f"{path} {what}")

    rules = shape.metadata
    require(isinstance(value, _TYPES[shape.type_name]), f"is not a {shape.type_name}")
    size = value if isinstance(value, int | float) else len(value)
    require(rules.get("min", size) <= size <= rules.get("max", size), "is out of range")
    require("pattern" not in rules or re.fullmatch(rules["pattern"], value), "misses its pattern")
    require("enum" not in rules or value in rules["enum"], "is no known value")
    if shape.type_name == "structure":
        require(
            set(shape.required_members) <= set(value) <= set(shape.members), "has wrong members"
        )
        require(not rules.get("union") or len(value) == 1, "must have one member")
        for name, member in value.items():
            check(shape.members[name], member, f"{path}.{name}")
    elif shape.type_name == "list":
        for member in value:
            check(shape.member, member, f"{path}[]")
    elif shape.type_name == "map":
        for key, member in value.items():
            check(shape.key, key, f"{path} key")
            check(shape.value, member, f"{path}.{key}")


def parse(request):
    """The operation that a request names, and its parameters."""
    path = request.environ["RAW_URI"].partition("?")[0]
    for name in MODEL.operation_names:
        operation = MODEL.operation_model(name)
        route = re.sub(
            r"\{(\w+)\+?\}", r"(?P<\1>[^/]+)", operation.http["requestUri"].split("?")[0]
        )
        if operation.http["method"] == request.method and (found := re.fullmatch(route, path)):
            shape, params = operation.input_shape, {}
            for member, each in shape.members.items():
                wire = each.serialization
                if wire.get("location") == "header" and wire["name"] in request.headers:
                    params[member] = request.headers[wire["name"]]
            payload = shape.serialization.get("payload")
            params |= {payload: request.data} if payload else json.loads(request.data or "{}")
            return operation, params | {k: unquote(v) for k, v in found.groupdict().items()}
    raise LookupError(f"AgentCore has no {request.method} {path}")


class AgentCore:
    """`faults[operation]` lists what befalls its next calls: an error's name, or "lost".

    A lost call is carried out, and then answered with an error. While `lagging`, new records can
    be neither seen nor deleted until `settle`. `refuse(text)` picks the records that fail.
    """

    def __init__(self):
        self.records, self.events, self.runtimes = {}, {}, {}
        self.calls, self.invalid, self.faults = [], [], defaultdict(list)
        self.lagging, self.refuse = False, lambda text: False
        self._hidden, self._answers, self._lock = set(), {}, threading.RLock()

    def __call__(self, request):
        operation, params = parse(request)
        self.calls.append((operation.name, params))
        fault = self.faults[operation.name].pop(0) if self.faults[operation.name] else None
        try:
            check(operation.input_shape, params)
            if fault not in (None, "lost"):
                raise Refusal(fault)
            if operation.name == "InvokeAgentRuntime":
                return self._invoke(**params)
            with self._lock:
                answer = self._once(operation.name, params)
            if fault == "lost":
                raise Refusal("ServiceException")
            check(operation.output_shape, answer, "output")
        except Refusal as refusal:
            if refusal.code == "ValidationException":
                self.invalid.append(refusal.message)
            (error,) = [each for each in operation.error_shapes if each.name == refusal.code]
            body, status = {"message": refusal.message}, error.metadata["error"]["httpStatusCode"]
            return Response(json.dumps(body), status, {"x-amzn-ErrorType": refusal.code})
        return Response(json.dumps(answer), operation.http["responseCode"])

    def called(self, name):
        return [params for operation, params in self.calls if operation == name]

    def texts(self, under=""):
        with self._lock:
            held = [
                each for each in self.records.values() if each["namespaces"][0].startswith(under)
            ]
        return sorted(each["content"]["text"] for each in held)

    def said(self, actor):
        with self._lock:
            events = [each for each in self.events.values() if each["actorId"] == actor]
        return [
            "".join(p["conversational"]["content"]["text"] for p in e["payload"]) for e in events
        ]

    def put(self, namespace, text, *, score=0.36, age_days=0):
        """The live service has been seen to score about this, however well a record matches."""
        """Add a record, as a strategy does when it has learned something."""
        record_id = f"mem-{uuid4()}"
        with self._lock:
            self.records[record_id] = {
                "memoryRecordId": record_id,
                "content": {"text": text},
                "memoryStrategyId": "strategy",
                "namespaces": [namespace],
                "createdAt": time.time() - age_days * 86400,
                "score": score,
            }
            if self.lagging:
                self._hidden.add(record_id)
        return record_id

    def settle(self):
        self.lagging = False
        self._hidden.clear()

    def _once(self, name, params):
        params = dict(params)
        if params.pop("memoryId") != MEMORY_ID:
            raise Refusal("ResourceNotFoundException")
        token = params.pop("clientToken", None) or uuid4()
        if token not in self._answers:
            self._answers[token] = params, getattr(self, f"_{botocore.xform_name(name)}")(params)
        first, answer = self._answers[token]
        if first != params:
            raise Refusal("ValidationException", "a client token came again with other parameters")
        return answer

    def _batch_create_memory_records(self, params):
        answer = {"successfulRecords": [], "failedRecords": []}
        for record in reversed(params["records"]):  # no order is promised
            text, result = (
                record["content"]["text"],
                {"requestIdentifier": record["requestIdentifier"]},
            )
            if self.refuse(text):
                result |= {"memoryRecordId": f"mem-{uuid4()}", "status": "FAILED", "errorCode": 500}
                answer["failedRecords"].append(result)
            else:
                record_id = self.put(record["namespaces"][0], text)
                result |= {"memoryRecordId": record_id, "status": "SUCCEEDED"}
                answer["successfulRecords"].append(result)
        return answer

    def _batch_delete_memory_records(self, params):
        answer = {"successfulRecords": [], "failedRecords": []}
        for record in params["records"]:
            record_id = record["memoryRecordId"]
            if record_id not in self._hidden and self.records.pop(record_id, None):
                answer["successfulRecords"].append(record | {"status": "SUCCEEDED"})
            else:
                answer["failedRecords"].append(record | {"status": "FAILED", "errorCode": 404})
        return answer

    def _visible(self, params):
        return [
            record
            for record_id, record in self.records.items()
            if record["namespaces"] == [params["namespace"]] and record_id not in self._hidden
        ]

    def _list_memory_records(self, params):
        return _page("memoryRecordSummaries", self._visible(params), params)

    def _retrieve_memory_records(self, params):
        best = sorted(self._visible(params), key=lambda record: -record["score"])
        return _page("memoryRecordSummaries", best[: params["searchCriteria"]["topK"]], params)

    def _create_event(self, params):
        for part in params["payload"]:
            if len(part["conversational"]["content"]["text"].encode()) > MESSAGE_BYTES:
                raise Refusal("ValidationException", "a message is over 100 KB")
        event_id = f"{time.time_ns()}#{uuid4().hex[:8]}"
        self.events[event_id] = params | {"memoryId": MEMORY_ID, "eventId": event_id}
        return {"event": self.events[event_id]}

    def _list_events(self, params):
        events = [
            event if params.get("includePayloads", True) else event | {"payload": []}
            for event in self.events.values()
            if (event["actorId"], event["sessionId"]) == (params["actorId"], params["sessionId"])
        ]
        return _page("events", events, params)

    def _delete_event(self, params):
        if not self.events.pop(params["eventId"], None):
            raise Refusal("ResourceNotFoundException")
        return {"eventId": params["eventId"]}

    def _invoke(self, agentRuntimeArn, payload, runtimeSessionId, contentType, **_):  # noqa: N803
        if agentRuntimeArn not in self.runtimes:
            raise Refusal("ResourceNotFoundException")
        session = {"X-Amzn-Bedrock-AgentCore-Runtime-Session-Id": runtimeSessionId}
        answer = HTTP.post(
            self.runtimes[agentRuntimeArn],
            content=payload,
            headers=session | {"Content-Type": contentType},
        )
        if not answer.is_success:
            raise Refusal("RuntimeClientError", f"The runtime answered {answer.status_code}")
        return Response(answer.content, headers=session, content_type="application/json")


def _page(key, items, params):
    start = int(params.get("nextToken", 0))
    end = start + params.get("maxResults", 20)
    return {key: items[start:end]} | ({"nextToken": str(end)} if end < len(items) else {})


HTTP = httpx.Client(trust_env=False, timeout=240, limits=httpx.Limits(max_keepalive_connections=0))


class _Quiet(WSGIRequestHandler):
    disable_nagle_algorithm = True

    def log(self, *_):
        pass


@contextmanager
def serving(answer):
    """Serve a function from a request to a response, and yield its URL."""
    app = Request.application(answer)
    server = make_server("127.0.0.1", 0, app, threaded=True, request_handler=_Quiet)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()
