"""What the three stand-in trackers share: a loopback server, faults, and a made-up history."""

import json
import random
import threading
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.library.notes import sha

TOKEN = "ticket-to-ride"
_THINGS = ("gate", "ramp", "cabin", "ticket", "scanner", "deck", "galley", "tide", "fare", "queue")
_VERBS = ("blocks", "delays", "needs", "hides", "confuses", "replaces", "follows", "doubles")


def minute(number):
    return f"{datetime(2025, 3, 3, tzinfo=UTC) + timedelta(minutes=number):%Y-%m-%dT%H:%M:%SZ}"


def moment(text):
    return datetime.fromisoformat(text)


@dataclass
class Remark:
    id: int
    text: str
    at: int
    path: str = ""
    restricted: bool = False


@dataclass
class Item:
    """An issue, or a request if it has an `outcome`: open, merged or closed. Times are minutes."""

    number: int
    title: str
    body: str = ""
    outcome: str = ""
    updated: int = 0
    labels: tuple = ()
    remarks: list = field(default_factory=list)
    restricted: bool = False
    merge: str = ""
    commits: list = field(default_factory=list)
    """Each is a sha, a subject and the author's date, oldest first."""
    base: str = "main"


def history(size, seed=0):
    """Items of every sort, each with up to five remarks. Several share one time of change."""
    dice = random.Random(seed)

    def sentence():
        things = [f"{dice.choice(_THINGS)}{dice.randrange(size)}" for _ in range(2)]
        return f"The {things[0]} {dice.choice(_VERBS)} the {things[1]}."

    items = []
    for number in range(1, size + 1):
        outcome = ("", "merged", "", "closed", "open")[(number - 1) % 5]
        item = Item(number, sentence(), sentence(), outcome, 10 * (number + dice.randrange(1, 3)))
        item.labels = ("bug",) if number % 5 == 3 else ()
        for index in range(dice.randint(1, 5)):
            path = "src/gate.py" if outcome and index % 2 else ""
            item.remarks.append(Remark(10 * number + index, sentence(), 10 * number + index, path))
        if outcome == "merged":
            item.body += f" Closes #{number - 1}."
            item.merge = sha(f"merge {number}")
        items.append(item)
    return items


class StandIn:
    """`faults` maps the number of a request, or the end of its path, to the reply that it gets."""

    page_size = 100
    authorization = f"Bearer {TOKEN}"
    prefix = ""

    def __init__(self, items=()):
        self.items = {item.number: item for item in items}
        self.requests, self.headers, self.faults = [], [], {}
        self.pushed = [sha("first")]
        """The commits of the default branch, oldest first."""
        self.before_reply = lambda: None
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.url = self.link_url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, path, query):
        """The JSON at a path, or None. A list is cut into pages."""
        raise NotImplementedError

    def render(self, path, entry):
        """The JSON of one entry of a page."""
        return entry

    def reply(self, target, headers):
        self.requests.append(target)
        self.headers.append(headers)
        self.before_reply()
        url = urlsplit(target)
        fault = next(
            (
                v
                for k, v in self.faults.items()
                if url.path.endswith(f"/{k}") and isinstance(k, str)
            ),
            None,
        )
        if fault := self.faults.get(len(self.requests), fault):
            return fault
        if headers.get("Authorization") != self.authorization:
            return 401, {"message": "Bad credentials"}, {}
        query, path = dict(parse_qsl(url.query)), url.path.removeprefix(self.prefix)
        body = self.answer(path, query) if url.path.startswith(self.prefix) else None
        if not isinstance(body, list):
            return (404, {"message": "Not Found"}, {}) if body is None else (200, body, {})
        size, page = min(int(query.get("per_page", 20)), self.page_size), int(query.get("page", 1))
        following = (
            f'<{self.link_url}{url.path}?{urlencode(query | {"page": page + 1})}>; rel="next"'
        )
        links = {"Link": following} if page * size < len(body) else {}
        return 200, [self.render(path, one) for one in body[(page - 1) * size :][:size]], links


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        status, body, headers = self.server.stand_in.reply(self.path, self.headers)
        if status is None:
            self.close_connection = True
            return
        data = body.encode() if isinstance(body, str) else json.dumps(body).encode()
        self.send_response_only(status)
        for name, value in ({"Content-Length": len(data)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
