"""A scripted language model on loopback, in OpenAI's and Anthropic's wire formats. Its answers are never a result."""

import base64
import json
import re
import threading
import time
import zlib
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from balmslab.backbones.exchange import GREETING

_CHAT = re.compile(r"(/v1|/openai/v1|/openai/deployments/[\w-]+)/chat/completions(\?.*)?")
_SHOW_FRAMES = "print([f.to_csv() for f in list(globals().values()) if isinstance(f, pd.DataFrame)])"


@dataclass
class Call:
    path: str
    headers: dict
    body: dict
    time: float = field(default_factory=time.monotonic)

    @property
    def text(self):
        """Everything that the model was shown."""
        contents = [self.body.get("system", ""), *(message["content"] for message in self.body["messages"])]
        return "\n".join(c if isinstance(c, str) else "".join(part.get("text", "") for part in c) for c in contents)

    @property
    def images(self):
        """The bytes of each image that the model was shown."""
        parts = [part for m in self.body["messages"] if isinstance(m["content"], list) for part in m["content"]]
        openai = [part["image_url"]["url"].partition(",")[2] for part in parts if part["type"] == "image_url"]
        anthropic = [part["source"]["data"] for part in parts if part["type"] == "image"]
        return list(map(base64.b64decode, openai + anthropic))

    @property
    def fields(self):
        """The properties of the schema that the reply must follow."""
        openai = self.body.get("response_format", {}).get("json_schema")
        return (openai or self.body.get("output_config", {}).get("format", {})).get("schema", {}).get("properties", {})


@dataclass
class Say:
    """A completion. A script may also return a plain dict or string, which is said as it is."""

    text: str
    cut_off: bool = False
    prompt_tokens: int | None = None
    model: str | None = None
    completion_tokens: int | None = None


@dataclass
class Http:
    """A raw response."""

    status: int
    body: str = '{"error": {"message": "scripted failure"}}'
    headers: dict = field(default_factory=dict)
    after: float = 0


def follow_schema(call):
    """A valid answer that is a hash of the prompt, so that any change in the prompt may change it."""
    digest = zlib.crc32(call.text.encode())

    def value(schema):
        if "enum" in schema:
            return schema["enum"][digest % len(schema["enum"])]
        if schema.get("type") == "array":
            count = schema.get("minItems", "$ref" not in schema["items"])
            return [value(schema["items"]) + at % 3 if count > 1 else value(schema["items"]) for at in range(count)]
        plain = {"string": f"Scripted text {digest}.", "boolean": True}
        return plain.get(schema.get("type"), schema.get("minimum", 0) + digest % 2)

    answer = {name: value(schema) for name, schema in call.fields.items()}
    return answer | ({"code": _SHOW_FRAMES} if "code" in answer else {})


def keep_analysing(call):
    """As ``follow_schema``, but a code agent never finishes of its own accord."""
    return follow_schema(call) | ({"action": "run_code"} if "action" in call.fields else {})


def in_turn(*replies):
    """A script that gives these replies, and valid answers from then on."""
    waiting = list(replies)
    return lambda call: waiting.pop(0) if waiting else follow_schema(call)


def error(status, message, headers=None, **fields):
    return Http(status, json.dumps({"error": {"message": message, **fields}}), headers or {})


def completion(message, finish, **fields):
    """A 200 in OpenAI's format, with just this message and finish reason."""
    choice = {"index": 0, "message": {"role": "assistant"} | message, "finish_reason": finish}
    return Http(200, json.dumps({"model": "scripted", "choices": [choice]} | fields))


class ScriptedServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, script=follow_schema):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.calls = script, []
        self.greet, self.greetings = follow_schema, []  # a run's first short call to each model is kept apart
        self.pages = {}
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.backbone = {"model": "openai/scripted", "api_base": self.url}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that timed out or was killed has hung up, which is what some tests are about."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        call = Call(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        greeting = call.text.strip() == GREETING.text
        (self.server.greetings if greeting else self.server.calls).append(call)
        reply = (self.server.greet if greeting else self.server.script)(call)
        if not isinstance(reply, Http):
            said = reply if isinstance(reply, Say) else Say(reply if isinstance(reply, str) else json.dumps(reply))
            wire = _anthropic if self.path == "/v1/messages" else _openai if _CHAT.fullmatch(self.path) else None
            reply = Http(200, json.dumps(wire(call, said))) if wire else Http(404)
        self._send(reply)

    def do_GET(self):
        self._send(self.server.pages.get(self.path, Http(404)))

    def _send(self, reply):
        time.sleep(reply.after)
        content = reply.body.encode()
        self.send_response(reply.status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(content),
            **reply.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


def _tokens(call, said):
    read = len(call.text) // 3
    read += 4 * ((read & ~3).bit_count() == 1)  # only a script says a count that looks like a context's limit
    return said.prompt_tokens or read, said.completion_tokens or len(said.text) // 3


def _openai(call, said):
    read, written = _tokens(call, said)
    message = {"role": "assistant", "content": said.text}
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "model": said.model or call.body["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": "length" if said.cut_off else "stop"}],
        "usage": {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written},
    }


def _anthropic(call, said):
    read, written = _tokens(call, said)
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": said.model or call.body["model"],
        "content": [{"type": "text", "text": said.text}],
        "stop_reason": "max_tokens" if said.cut_off else "end_turn",
        "usage": {"input_tokens": read, "output_tokens": written},
    }
