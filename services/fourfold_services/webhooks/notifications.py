"""Posts new findings to a chat, in the format of Slack's incoming webhooks."""

import html
import logging
from collections.abc import Sequence

import httpx2

from fourfold.memory import MemoryAPI
from fourfold.model.records import Finding
from fourfold_services.format.wording import short_id
from fourfold_services.sources.clipping import clip
from fourfold_services.webhooks.counters import NOTIFICATIONS

_TIMEOUT_SECONDS = 4
RETRY_SECONDS = 60
#: Findings that come together share a message, which stays under Slack's 4,000 characters.
_MAX_FINDINGS, _MAX_SENTENCE = 6, 500
#: After these errors the request was never sent, so a retry cannot post it twice.
_NOT_SENT = (
    httpx2.ConnectError,
    httpx2.ConnectTimeout,
    httpx2.ProxyError,
    httpx2.UnsupportedProtocol,
    httpx2.InvalidURL,
)


def notify(memory: MemoryAPI, project: str, url: str) -> list[str]:
    """Post the findings that have not been posted yet.

    Returns notices for the operator. They never include the URL, which is a secret.
    """
    if not (findings := memory.claim_findings(project)):
        return []
    # httpx2 logs the URL of each request, and this one is a secret.
    logging.getLogger("httpx2").setLevel(logging.WARNING)
    try:
        reply = httpx2.post(url, json=slack_message(project, findings), timeout=_TIMEOUT_SECONDS)
        cause = "" if reply.is_success else f"status {reply.status_code}"
    except _NOT_SENT as error:
        cause = type(error).__name__
    except httpx2.HTTPError as error:
        NOTIFICATIONS.labels("unanswered").inc()
        return [f"notify_url did not answer ({type(error).__name__}); the post is not repeated."]
    NOTIFICATIONS.labels("refused" if cause else "posted").inc()
    if not cause:
        return []
    memory.unclaim_findings([finding.id for finding in findings], RETRY_SECONDS)
    return [f"Findings could not be posted to notify_url ({cause}), and will be tried again."]


def slack_message(project: str, findings: Sequence[Finding]) -> dict[str, object]:
    lines = [f"Fourfold, project {project}:"]
    for finding in findings[:_MAX_FINDINGS]:
        kind = finding.type.replace("_", " ").capitalize()
        lines.append(f"• {kind}: {clip(finding.sentence, _MAX_SENTENCE)} ({short_id(finding.id)})")
    if more := len(findings[_MAX_FINDINGS:]):
        lines.append(f"And {more} more: see fourfold findings.")
    # Escaping keeps a note's words from pinging the channel or posing as a link.
    text = html.escape("\n".join(lines), quote=False)
    return {"text": text, "mrkdwn": False, "unfurl_links": False}
