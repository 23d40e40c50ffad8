"""A scripted model behind the OpenAI protocol, on loopback."""

import json
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USAGE = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}


@dataclass
class Response:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


def says(text, finish="stop", usage=USAGE):
    message = {"role": "assistant", "content": text if isinstance(text, str) else json.dumps(text)}
    choice = {"index": 0, "message": message, "finish_reason": finish}
    body = {"id": "1", "object": "chat.completion", "created": 1, "choices": [choice]}
    return Response(body | {"model": "scripted"} | ({"usage": usage} if usage else {}))


def refuses(status, message, **headers):
    error = {"message": message, "type": "invalid_request_error"}
    return Response({"error": error}, status, {k.replace("_", "-"): v for k, v in headers.items()})


class Provider:
    """Unless told otherwise it has nothing to say of a note, and is unsure of every pair."""

    def __init__(self):
        self.requests = []
        self.keys = []
        self.script = deque()
        """What the next calls get: a response, or a function of the request that may give one."""
        self.always = None
        self.closing = threading.Event()
        self._notes, self._pairs = {}, {}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self))
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def describes(self, draft, **entry):
        self._notes[draft.content] = entry

    def rules(self, a, b, **entry):
        self._pairs[frozenset((a.content, b.content))] = {"sure": True} | entry

    @property
    def data(self):
        return [json.loads(request["messages"][1]["content"]) for request in self.requests]

    @property
    def pairs(self):
        """The texts of each pair that it was asked about."""
        return [_texts(data, pair) for data in self.data for pair in data.get("pairs", {}).values()]

    def answer(self, request):
        data = json.loads(request["messages"][1]["content"])
        if "pairs" in data:
            return {label: self._ruling(data, pair) for label, pair in data["pairs"].items()}
        blank = {"keywords": [], "tags": [], "context": "", "attributes": {}}
        return {k: blank | self._notes.get(note["text"], {}) for k, note in data["notes"].items()}

    def respond(self, request):
        self.requests.append(request)
        step = self.script.popleft() if self.script else self.always
        return (step(request) if callable(step) else step) or says(self.answer(request))

    def _ruling(self, data, pair):
        first, second = (data["notes"][pair[end]]["text"] for end in ("first", "second"))
        quotes = {"first_quote": first[:200], "second_quote": second[:200], "reason": "scripted"}
        unsure = {"type": "unrelated", "conflict": False, "revision": "", "sure": False}
        return quotes | unsure | self._pairs.get(_texts(data, pair), {})


def _texts(data, pair):
    return frozenset(data["notes"][pair[end]]["text"] for end in ("first", "second"))


def _handler(provider):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            provider.keys.append(self.headers["authorization"])
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            response = provider.respond(request)
            body = response.body
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
            if provider.closing.is_set():
                return
            self.send_response(response.status)
            headers = {"content-type": "application/json", "content-length": str(len(body))}
            for name, value in (headers | response.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            """The tests read `requests`."""

    return Handler
