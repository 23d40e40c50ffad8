"""The webhook counters of `/metrics`. No label's value comes from a sender."""

from prometheus_client import Counter

RECEIVED = Counter(
    "fourfold_webhooks_received", "Requests to /webhooks, by answer.", ("provider", "outcome")
)
READ = Counter(
    "fourfold_webhooks_read", "Stored deliveries, by what came of them.", ("provider", "outcome")
)
NOTIFICATIONS = Counter("fourfold_notifications", "Posts of new findings.", ("outcome",))
