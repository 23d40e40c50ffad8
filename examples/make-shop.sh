#!/usr/bin/env bash
# Makes the small invented repository in which the manual's examples run: make-shop.sh FOLDER
set -euo pipefail
git init -q -b main "${1:?name a new folder}"
cd "$1"
export GIT_{AUTHOR,COMMITTER}_NAME=Shop GIT_{AUTHOR,COMMITTER}_EMAIL=shop@example.com

commit() {
    git add -A
    GIT_AUTHOR_DATE="$1T12:00:00Z" GIT_COMMITTER_DATE="$1T12:00:00Z" \
        git -c commit.gpgSign=false commit -q -m "$2"
}

mkdir -p docs/adr docs/postmortems src/orders
cat > docs/requirements.md <<'END'
# Requirements

- **SHOP-1**: Customers can place orders while the warehouse system is down.
END
commit 2025-01-10 "List what the shop must do"

cat > docs/adr/0001-queue.md <<'END'
# 1. Send orders through a queue

Date: 2025-01-20

## Status

Accepted

## Decision

Orders go through a queue, because the warehouse system is down every night (SHOP-1).
END
commit 2025-01-20 "Decide how orders reach the warehouse"

cat > src/orders/publish.py <<'END'
"""Publishes each order to the queue, as ADR-1 decides."""


def publish(queue, order):
    queue.put(order)
END
commit 2025-02-03 "Publish orders to the queue"

cat > docs/postmortems/2025-03-02-queue.md <<'END'
# The order queue dropped orders

Date: 2025-03-02

Severity: sev1

## Impact

The order queue of ADR-1 dropped orders above 500 orders per second.

## Root cause

The queue has one partition.
END
commit 2025-03-04 "Write up the outage"

mkdir src/payments
cat > src/payments/charge.py <<'END'
def charge(bank, card, amount):
    return bank.post(card, amount, retries=3)
END
commit 2025-03-10 "Charge cards"

cat > src/payments/charge.py <<'END'
def charge(bank, card, amount):
    return bank.post(card, amount, retries=0)
END
commit 2025-03-17 "Never retry a charge

A retry charged some cards twice, because the bank may time out after it has taken the money."
