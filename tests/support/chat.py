"""A stand-in for an OpenAI-compatible endpoint, on loopback.

Its replies follow the API's `CreateChatCompletionResponse` and error object, and it refuses a request that
`CreateChatCompletionRequest` does not allow.
"""

import json
import re
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from math import log
from typing import NamedTuple

VERSION = "stand-in-2026-01-15"
PARAMETERS = {"model", "messages", "temperature", "max_tokens", "max_completion_tokens", "logprobs", "top_logprobs"}
PARAMETERS |= {"top_p", "frequency_penalty", "presence_penalty", "stream"}
IMAGE = re.compile(r"data:image/(png|jpeg|webp);base64,[\w+/]+=*")


class Raw(NamedTuple):
    """A response as it is sent. With no status, the connection is dropped."""

    status: int | None
    body: object = None
    headers: dict | None = None


def error(status, message, *, type="invalid_request_error", code=None, param=None, headers=None):
    return Raw(status, {"error": {"message": message, "type": type, "param": param, "code": code}}, headers)


def completion(text, *, refusal=None, finish_reason="stop", chances=None):
    """`chances` gives the probability of each first token."""
    logprobs = None
    if chances:
        top = [{"token": token, "logprob": log(chance), "bytes": None} for token, chance in chances.items()]
        own = next(each for each in top if each["token"] == text)
        logprobs = {"content": [{**own, "top_logprobs": top}], "refusal": None}
    message = {"role": "assistant", "content": text, "refusal": refusal}
    body = {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": int(time.time()),
        "model": VERSION,
        "system_fingerprint": "fp_1",
        "choices": [{"index": 0, "message": message, "logprobs": logprobs, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 1, "total_tokens": 101},
    }
    return Raw(200, body)


def text_of(message):
    content = message["content"]
    return content if isinstance(content, str) else "\n\n".join(part.get("text", "") for part in content)


def first_option(body):
    """The first option that the last prompt lists, or the least number, or else 1."""
    prompt = text_of(body["messages"][-1])
    listed = re.search(r"Reply with only .*:\n(.*)", prompt) or re.search(r"a number from (\S+) up to", prompt)
    return listed[1] if listed else "1"


def _objection(body):
    unknown = set(body) - PARAMETERS
    if unknown:
        return f"Unrecognized request argument supplied: {', '.join(unknown)}"
    if not body.get("model") or not body.get("messages"):
        return "Missing required parameter: 'model' or 'messages'."
    if body.get("top_logprobs") is not None and not (body.get("logprobs") and 0 <= body["top_logprobs"] <= 20):
        return "Invalid value for 'top_logprobs'."
    for message in body["messages"]:
        if message["role"] not in ("system", "developer", "user", "assistant"):
            return "Invalid value for 'role'."
        for part in message["content"] if isinstance(message["content"], list) else []:
            if part["type"] == "image_url" and not IMAGE.fullmatch(part["image_url"]["url"]):
                return "You uploaded an unsupported image."
    return None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_GET(self):
        models = {"object": "list", "data": [{"id": "stand-in", "object": "model", "created": 0, "owned_by": "test"}]}
        self._send(Raw(200, models) if self.path == "/v1/models" else error(404, "Invalid URL"))

    def do_POST(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path != "/v1/chat/completions":
            return self._send(error(404, f"Invalid URL (POST {self.path})"))
        self._send(self.server.respond(json.loads(content), self.headers.get("Authorization")))

    def _send(self, raw):
        if raw.status is None:
            self.close_connection = True
            return
        content = raw.body if isinstance(raw.body, bytes) else json.dumps(raw.body).encode()
        self.send_response(raw.status)
        headers = {"Content-Type": "application/json", "Content-Length": str(len(content)), **(raw.headers or {})}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


class Chat(ThreadingHTTPServer):
    """`model(body)` gives the text of a reply, or a `Raw`. Any `faults` are sent first, one to a request."""

    request_queue_size = 1024

    def __init__(self, model=first_option):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.model = model
        self.key = None
        self.faults = []
        self.requests = []
        self.times = []
        self._lock = threading.Lock()

    def respond(self, body, authorization):
        with self._lock:
            self.requests.append(body)
            self.times.append(time.monotonic())
            if self.faults:
                return self.faults.pop(0)
        if self.key and authorization != f"Bearer {self.key}":
            return error(401, f"Incorrect API key provided: {authorization}.", code="invalid_api_key")
        objection = _objection(body)
        if objection:
            return error(400, objection)
        reply = self.model(body)
        return reply if isinstance(reply, Raw) else completion(reply)

    def handle_error(self, request, address):
        """A client may hang up at any time."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, address)

    @property
    def prompts(self):
        """The last message of each request."""
        return [text_of(body["messages"][-1]) for body in self.requests]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()
