"""Logs and metrics. Neither holds a note's text, a query or a token."""

import json
import logging
import time
from datetime import UTC, datetime

from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    generate_latest,
)
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fourfold.admin.hosting import queues
from fourfold.errors import AccessError
from fourfold_services.server.callers import STATE, get_caller

_log = logging.getLogger("fourfold.requests")

_REQUESTS = Counter("fourfold_requests", "Requests answered.", ["route", "status"])
_SECONDS = Histogram("fourfold_request_seconds", "Time to answer a request.", ["route"])
#: A probe or a scraper calls these every few seconds, so only their failures are logged.
_ROUTINE = ("/healthz", "/metrics")


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            fields["exception"] = self.formatException(record.exc_info)
        return json.dumps(fields)


def log_as_json() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonFormatter())
    logging.basicConfig(handlers=[handler])
    _log.setLevel(logging.INFO)


class MonitoringMiddleware:
    """Counts, times and logs every request."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        began, status = time.perf_counter(), 500

        async def send_and_keep_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, send_and_keep_status)
        finally:
            _record_request(scope, status, time.perf_counter() - began)


def metrics(request: Request) -> Response:
    sender = get_caller(request)
    if sender.is_limited:
        raise AccessError("metrics need a token that is limited to no domains or subjects")
    registry = CollectorRegistry()
    jobs = Gauge(
        "fourfold_jobs", "Jobs in the caller's project.", ["stage", "state"], registry=registry
    )
    for queue in queues(sender.memory(create=True)):
        jobs.labels(queue.stage, "waiting").set(queue.waiting - queue.failed)
        jobs.labels(queue.stage, "failed").set(queue.failed)
    return Response(generate_latest() + generate_latest(registry), media_type=CONTENT_TYPE_LATEST)


def _record_request(scope: Scope, status: int, seconds: float) -> None:
    # Label by the route's pattern. With the path, anybody could create labels without limit.
    matched = (one.path for one in scope["app"].routes if one.endpoint is scope.get("endpoint"))
    route = next(matched, "other")
    _REQUESTS.labels(route, status).inc()
    _SECONDS.labels(route).observe(seconds)
    if route not in _ROUTINE or status >= 400:
        grant = getattr(scope.get(STATE), "grant", None)
        who = {"token": grant.id, "caller": grant.name, "project": grant.project} if grant else {}
        fields = {"method": scope["method"], "path": scope["path"][:200], "status": status}
        _log.info("request", extra={"fields": fields | {"ms": round(1000 * seconds, 1)} | who})
