"""The providers' wire formats: what each accepts, and how each streams."""

import json
import re
import struct
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4
from zlib import crc32

KEY = "scripted-key"


@dataclass(frozen=True)
class Call:
    name: str
    arguments: Any
    """A string is sent as it is, so that it can be broken JSON."""
    id: str = ""
    extra: dict | None = None
    """Gemini's `extra_content`."""


@dataclass(frozen=True)
class Used:
    """The input includes what was cached."""

    input: int
    output: int
    cached: int = 0


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: tuple[Call, ...] = ()
    shape: dict | None = None
    ending: str = "done"
    status: int = 200
    code: str | None = None
    headers: dict = field(default_factory=dict)
    used: Used | None = None
    """By default, a token for every four characters. `Used(0, 0)` sends no count."""


@dataclass
class Message:
    role: str
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    results: dict[str, str] = field(default_factory=dict)
    """Each tool result's text, by the id of its call."""


@dataclass
class Request:
    """A request, the same whichever provider it was meant for."""

    system: str
    messages: list[Message]
    tools: dict[str, dict]
    """Each tool's `description` and `schema`, by name."""
    body: dict
    native_shape: str | None = None
    headers: Any = None

    @property
    def prompt(self):
        """The last thing that the user said."""
        return next(m.text for m in reversed(self.messages) if m.role == "user" and m.text)

    @property
    def results(self):
        """The tool results that this request brings; none at the start of a turn."""
        return list(self.messages[-1].results.values())

    @property
    def text(self):
        """All that the model was given, but the tools."""
        said = [part for m in self.messages for part in (m.text, *m.results.values())]
        return "\n".join([self.system, *filter(None, said)])

    @property
    def shape(self):
        """The name of the class that `ask_for` wants, if any."""
        named = (n for n, tool in self.tools.items() if "StructuredOutput" in tool["description"])
        return self.native_shape or next(named, None)


class Refused(Exception):
    def __init__(self, message, status=400):
        self.message, self.status = message, status


def require(condition, message, status=400):
    if not condition:
        raise Refused(message, status)


def checked(request, *, starts_with_user):
    messages = request.messages
    require(messages, "messages must not be empty")
    require(not starts_with_user or messages[0].role == "user", "the first message is the user's")
    waiting = set()
    for message in messages:
        require(set(message.results) <= waiting, "a tool result has no call just before it")
        require(waiting <= set(message.results), "a tool call must be followed by its result")
        waiting = {call.id for call in message.calls}
    require(not waiting, "a tool call must be followed by its result")
    for name, tool in request.tools.items():
        require(re.fullmatch(r"[\w-]{1,64}", name, re.ASCII), f"invalid tool name {name}")
        require(tool["schema"].get("type") == "object", f"the schema of {name} is not an object")
    return request


def words(content):
    if isinstance(content, str):
        return content
    texts = (json.dumps(p["json"]) if "json" in p else p.get("text") for p in content or [])
    return "\n".join(filter(None, texts))


def pieces(value):
    """Text, or a call's arguments, in up to four chunks."""
    text = value if isinstance(value, str) else json.dumps(value)
    size = len(text) // 4 + 1
    return [text[at : at + size] for at in range(0, len(text), size)]


def stop_reason(reply, done, tool, cut):
    return cut if reply.ending == "cut_off" else tool if reply.calls else done


class OpenAI:
    content_type = "text/event-stream"

    def read(self, path, headers, body):
        require(path == "/v1/chat/completions", "unknown path", 404)
        require(headers["Authorization"] == f"Bearer {KEY}", "Incorrect API key provided", 401)
        require(body.get("model") and body.get("stream"), "give a model, and stream")
        require(body.get("tools") != [], "`tools` must not be an empty array")  # as on vLLM
        system, messages = [], []
        for each in body["messages"]:
            text = words(each.get("content"))
            if each["role"] in ("system", "developer"):
                system.append(text)
            elif each["role"] == "tool":
                if not (messages and messages[-1].results):
                    messages.append(Message("user"))
                messages[-1].results[each["tool_call_id"]] = text
            else:
                made = [
                    Call(c["function"]["name"], json.loads(c["function"]["arguments"]), c["id"])
                    for c in each.get("tool_calls", [])
                ]
                require(text or made, "a message needs content or tool calls")
                messages.append(Message(each["role"], text, made))
        tools = {
            f["name"]: {"description": f["description"], "schema": f["parameters"]}
            for f in (tool["function"] for tool in body.get("tools", []))
        }
        native = body.get("response_format", {}).get("json_schema", {}).get("name")
        request = Request("\n".join(system), messages, tools, body, native)
        return checked(request, starts_with_user=False)

    def error(self, status, message, code=None):
        kind = "server_error" if status >= 500 else "invalid_request_error"
        code = code or ("rate_limit_exceeded" if status == 429 else None)
        return {}, {"error": {"message": message, "type": kind, "param": None, "code": code}}

    def stream(self, reply):
        def event(**fields):
            head = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1}
            return f"data: {json.dumps(head | {'model': 'scripted'} | fields)}\n\n".encode()

        def delta(finish=None, **fields):
            return event(choices=[{"index": 0, "delta": fields, "finish_reason": finish}])

        yield delta(role="assistant", content="")
        yield from (delta(content=piece) for piece in pieces(reply.text))
        for index, call in enumerate(reply.calls):
            opening = {"index": index, "id": f"call_{uuid4().hex}", "type": "function"}
            opening |= {"extra_content": call.extra} if call.extra else {}
            yield delta(tool_calls=[opening | {"function": {"name": call.name, "arguments": ""}}])
            for piece in pieces(call.arguments):
                yield delta(tool_calls=[{"index": index, "function": {"arguments": piece}}])
        if reply.ending == "break_off":
            yield f"data: {json.dumps(self.error(500, 'It broke.')[1])}\n\n".encode()
        elif reply.ending != "drop":
            yield delta(stop_reason(reply, "stop", "tool_calls", "length"))
            if (used := reply.used).input:
                usage = {
                    "prompt_tokens": used.input,
                    "prompt_tokens_details": {"cached_tokens": used.cached},
                    "completion_tokens": used.output,
                    "total_tokens": used.input + used.output,
                }
                yield event(choices=[], usage=usage)
            yield b"data: [DONE]\n\n"


class Responses(OpenAI):
    """OpenAI's own service, with a model that reasons."""

    def read(self, path, headers, body):
        refusal = "Function tools with reasoning_effort are not supported in /v1/chat/completions."
        require(path == "/v1/responses" or not body.get("tools"), refusal)
        require(path == "/v1/responses", "unknown path", 404)
        require(headers["Authorization"] == f"Bearer {KEY}", "Incorrect API key provided", 401)
        require(body.get("model") and body.get("stream"), "give a model, and stream")
        for name in ("max_tokens", "max_completion_tokens", "messages"):
            require(name not in body, f"Unknown parameter: '{name}'.")
        system, messages = [body.get("instructions", "")], []
        for each in body["input"]:
            if each.get("type") == "function_call":
                if not messages or messages[-1].role != "assistant":
                    messages.append(Message("assistant"))
                made = Call(each["name"], json.loads(each["arguments"]), each["call_id"])
                messages[-1].calls.append(made)
            elif each.get("type") == "function_call_output":
                if not (messages and messages[-1].results):
                    messages.append(Message("user"))
                messages[-1].results[each["call_id"]] = words(each["output"])
            elif each["role"] in ("system", "developer"):
                system.append(words(each["content"]))
            else:
                messages.append(Message(each["role"], words(each["content"])))
        tools = {
            tool["name"]: {"description": tool["description"], "schema": tool["parameters"]}
            for tool in body.get("tools", [])
        }
        request = Request("\n".join(filter(None, system)), messages, tools, body)
        return checked(request, starts_with_user=False)

    def stream(self, reply):
        def event(kind, **fields):
            kind = f"response.{kind}"
            return f"event: {kind}\ndata: {json.dumps({'type': kind} | fields)}\n\n".encode()

        response = {"id": "resp_1", "object": "response", "model": "scripted", "output": []}
        yield event("created", response=response)
        for piece in pieces(reply.text):
            yield event("output_text.delta", item_id="msg_1", output_index=0, delta=piece)
        for index, call in enumerate(reply.calls, 1):
            item = {"type": "function_call", "id": f"fc_{index}", "call_id": f"call_{uuid4().hex}"}
            item |= {"name": call.name, "arguments": ""}
            yield event("output_item.added", output_index=index, item=item)
            for piece in pieces(call.arguments):
                yield event("function_call_arguments.delta", item_id=item["id"], delta=piece)
        response["usage"] = {
            "input_tokens": reply.used.input,
            "input_tokens_details": {"cached_tokens": reply.used.cached},
            "output_tokens": reply.used.output,
            "total_tokens": reply.used.input + reply.used.output,
        }
        if reply.ending == "break_off":
            error = {"code": "server_error", "message": "It broke."}
            yield event("failed", response=response | {"error": error})
        elif reply.ending == "cut_off":
            why = {"incomplete_details": {"reason": "max_output_tokens"}}
            yield event("incomplete", response=response | why)
        elif reply.ending != "drop":
            yield event("completed", response=response)


class Anthropic:
    content_type = "text/event-stream"

    def read(self, path, headers, body):
        require(path.partition("?")[0] == "/v1/messages", "unknown path", 404)
        key = headers["x-api-key"] or headers.get("Authorization", "").removeprefix("Bearer ")
        require(key == KEY, "invalid x-api-key", 401)
        require(headers["anthropic-version"], "anthropic-version: header is required")
        require(body.get("max_tokens") and body.get("stream"), "give max_tokens, and stream")
        messages = []
        for each in body["messages"]:
            parts = each["content"]
            require(parts, "a message must have content")
            require(all(p.get("text", "-").strip() for p in parts), "text must not be blank")
            made = [Call(p["name"], p["input"], p["id"]) for p in parts if p["type"] == "tool_use"]
            results = {p["tool_use_id"]: words(p["content"]) for p in parts if "tool_use_id" in p}
            messages.append(Message(each["role"], words(parts), made, results))
        tools = {
            tool["name"]: {"description": tool["description"], "schema": tool["input_schema"]}
            for tool in body.get("tools", [])
        }
        native = body.get("output_config", {}).get("format", {}).get("schema", {}).get("title")
        request = Request(words(body.get("system")), messages, tools, body, native)
        return checked(request, starts_with_user=True)

    def error(self, status, message, code=None):
        kinds = {401: "authentication", 404: "not_found", 429: "rate_limit", 529: "overloaded"}
        kind = kinds.get(status, "api" if status >= 500 else "invalid_request")
        return {}, {"type": "error", "error": {"type": f"{kind}_error", "message": message}}

    def stream(self, reply):
        def event(kind, **fields):
            return f"event: {kind}\ndata: {json.dumps({'type': kind} | fields)}\n\n".encode()

        usage = {
            "input_tokens": reply.used.input - reply.used.cached,
            "cache_read_input_tokens": reply.used.cached,
            "output_tokens": reply.used.output,
        }
        message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "scripted"}
        yield event("message_start", message=message | {"content": [], "usage": usage})
        blocks = [({"type": "text", "text": ""}, "text_delta", "text", reply.text)] * bool(
            reply.text
        )
        for call in reply.calls:
            use = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": call.name, "input": {}}
            blocks.append((use, "input_json_delta", "partial_json", call.arguments))
        for index, (start, kind, key, value) in enumerate(blocks):
            yield event("content_block_start", index=index, content_block=start)
            for piece in pieces(value):
                yield event("content_block_delta", index=index, delta={"type": kind, key: piece})
            yield event("content_block_stop", index=index)
        if reply.ending == "break_off":
            yield event("error", **self.error(500, "It broke.")[1])
        elif reply.ending != "drop":
            stop = stop_reason(reply, "end_turn", "tool_use", "max_tokens")
            yield event("message_delta", delta={"stop_reason": stop}, usage=usage)
            yield event("message_stop")


class Bedrock:
    content_type = "application/vnd.amazon.eventstream"

    def read(self, path, headers, body):
        require(re.fullmatch(r"/model/[^/]+/converse-stream", path), "unknown path", 404)
        require("/bedrock/aws4_request" in headers.get("Authorization", ""), "not signed", 403)
        messages = []
        for each in body["messages"]:
            parts = each["content"]
            require(parts, "The content field is empty")
            require(all(p.get("text", "-").strip() for p in parts), "The text field is blank")
            require(not messages or messages[-1].role != each["role"], "Roles must alternate")
            uses = [p["toolUse"] for p in parts if "toolUse" in p]
            results = [p["toolResult"] for p in parts if "toolResult" in p]
            require("toolConfig" in body or not uses, "The toolConfig field must be defined")
            made = [Call(use["name"], use["input"], use["toolUseId"]) for use in uses]
            answered = {result["toolUseId"]: words(result["content"]) for result in results}
            messages.append(Message(each["role"], words(parts), made, answered))
        specs = [
            t["toolSpec"] for t in body.get("toolConfig", {}).get("tools", []) if "toolSpec" in t
        ]
        tools = {
            spec["name"]: {
                "description": spec["description"],
                "schema": spec["inputSchema"]["json"],
            }
            for spec in specs
        }
        structure = body.get("outputConfig", {}).get("textFormat", {}).get("structure", {})
        native = structure.get("jsonSchema", {}).get("name")
        request = Request(words(body.get("system")), messages, tools, body, native)
        return checked(request, starts_with_user=True)

    def error(self, status, message, code=None):
        kinds = {
            401: "AccessDenied",
            403: "AccessDenied",
            404: "ResourceNotFound",
            429: "Throttling",
        }
        kind = kinds.get(status, "InternalServer" if status >= 500 else "Validation")
        return {"x-amzn-ErrorType": f"{kind}Exception"}, {"message": message}

    def stream(self, reply):
        yield self.event("messageStart", role="assistant")
        blocks = [reply.text] * bool(reply.text) + list(reply.calls)
        for index, block in enumerate(blocks):
            if isinstance(block, Call):
                start = {"toolUse": {"toolUseId": f"tooluse_{uuid4().hex}", "name": block.name}}
                yield self.event("contentBlockStart", contentBlockIndex=index, start=start)
                deltas = [{"toolUse": {"input": piece}} for piece in pieces(block.arguments)]
            else:
                deltas = [{"text": piece} for piece in pieces(block)]
            for delta in deltas:
                yield self.event("contentBlockDelta", contentBlockIndex=index, delta=delta)
            yield self.event("contentBlockStop", contentBlockIndex=index)
        if reply.ending == "break_off":
            yield self.event("modelStreamErrorException", "exception", message="It broke.")
        elif reply.ending != "drop":
            stop = stop_reason(reply, "end_turn", "tool_use", "max_tokens")
            yield self.event("messageStop", stopReason=stop)
            usage = {
                "inputTokens": reply.used.input - reply.used.cached,
                "cacheReadInputTokens": reply.used.cached,
                "outputTokens": reply.used.output,
                "totalTokens": reply.used.input + reply.used.output,
            }
            yield self.event("metadata", usage=usage, metrics={"latencyMs": 1})

    def event(self, kind, form="event", **fields):
        """One frame of AWS's binary event stream."""
        named = {f":{form}-type": kind, ":content-type": "application/json", ":message-type": form}
        headers = b"".join(
            bytes([len(name)]) + name.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
            for name, value in named.items()
        )
        payload = json.dumps(fields).encode()
        prelude = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
        frame = prelude + struct.pack(">I", crc32(prelude)) + headers + payload
        return frame + struct.pack(">I", crc32(frame))


FORMATS = {
    "openai": OpenAI(),
    "anthropic": Anthropic(),
    "bedrock": Bedrock(),
    "responses": Responses(),
}
