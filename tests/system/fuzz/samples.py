"""A small, good input for each parser."""

import json

from tests.services.webhooks import payloads as sent

_RECORD = """---
status: accepted
date: 2024-03-01
tags: [queue, orders]
---
# 7. Queue orders

* Status: Superseded by [ADR-9](0009-log.md) on 3 March 2024
* Deciders: Ada, Bob

| Date | Status |
|---|---|
| 2024-03-01 | ~~Proposed~~ **Accepted** |

## Context

Orders are lost at 200 req/s <!-- see #12 -->. See [the log][1], `queue.py` and [[Kiln|it]] #ops.

## Considered options

1. A queue
   - Good, because it is simple

## Decision

We will use a queue. This supersedes ADR-3.

```sh
run --token abc
```

[1]: https://example.com/a_(b)
"""
_POSTMORTEM = """# Post-mortem: kiosks froze

**Date:** 2024-04-10
Severity: SEV-1

## Impact

40% of requests failed for 2 hours.

## Root cause

The deploy of a1b2c3d held a lock.

## Timeline

- 10:02 UTC alert fired
"""
_SPEC = """# Feature Specification: Carts

### User Story 1 - Keep a cart (Priority: P1)

As a buyer, I want a cart, so that I can pay later.

**Acceptance Scenarios**:

1. **Given** a cart, **When** a week passes, **Then** it is there

### Requirement: Receipts
The shop SHALL send receipts.

#### Scenario: Paid
- WHEN an order is paid THEN it is sent

## Requirements

- **FR-001**: Carts MUST last a week

| ID | Requirement | Priority |
|---|---|---|
| NFR-2 | It must answer in 200 ms | High |
"""
_JIRA = {
    "key": "SHOP-1",
    "fields": {
        "summary": "Keep carts",
        "description": "h2. Acceptance criteria\n* *Lasts* a [day|http://x] {code}x{code} ||a||b||",
        "issuetype": {"name": "Story"},
        "status": {"name": "Done", "statusCategory": {"key": "done"}},
        "priority": {"name": "High"},
        "labels": ["cart"],
        "created": "2024-03-01T10:00:00.000+0000",
        "issuelinks": [{"type": {"name": "Blocks"}, "outwardIssue": {"key": "SHOP-2"}}],
        "comment": {
            "comments": [
                {
                    "id": "1",
                    "created": "2024-03-02T10:00:00.000+0000",
                    "body": {"type": "doc", "content": [{"type": "text", "text": "Yes."}]},
                }
            ]
        },
    },
}
_GITHUB = {
    "number": 7,
    "title": "Keep carts",
    "body": "## Acceptance criteria\n- [ ] a week",
    "state": "CLOSED",
    "stateReason": "NOT_PLANNED",
    "url": "https://github.com/ferry/shop/issues/7",
    "createdAt": "2024-03-01T10:00:00Z",
    "labels": [{"name": "feature"}],
    "comments": [{"body": "Yes.", "author": {"login": "ada"}, "createdAt": "2024-03-02T10:00:00Z"}],
}

FILES = {
    "docs/adr/0007-queue.md": _RECORD,
    "docs/adr/0007-queue.rst": "Queue orders\n============\n\n:Status: Accepted\n:Date: 2024-03-01"
    "\n\nContext\n-------\n\nSee `it <0003-x.rst>`_ and :doc:`y`.\n\n.. note:: Slow.\n\n"
    "Decision\n--------\n\nWe will queue.\n",
    "docs/adr/0007-queue.adoc": "= Queue orders\n:status: accepted\n\n== Context\n\nSee "
    "link:0003-x.adoc[it] and <<y,z>>.\n\n|===\n|a|b\n|===\n\n== Decision\n\nWe will queue.\n",
    "postmortems/2024-04-10-kiosks.md": _POSTMORTEM,
    "specs/001-carts/spec.md": _SPEC,
    "AGENTS.md": "# Rules\n\n## Style\n\n- Use tabs in `src/`.\n  - Always.\n\n@docs/more.md\n",
    "carts.feature": "@SHOP-1\nFeature: Carts\n  Rule: Keep\n  Scenario Outline: Day\n    Given <n>"
    ' days\n      """\n      x\n      """\n    Examples:\n      | n |\n      | 7 |\n',
    "needs.sdoc": "[DOCUMENT]\nTITLE: Shop\n\n[REQUIREMENT]\nUID: R-1\nTITLE: Carts\nSTATEMENT: >>>"
    "\nCarts shall last.\n<<<\nRELATIONS:\n- TYPE: Parent\n  VALUE: R-0\n",
    "reqs/REQ001.yml": "active: true\nderived: false\nlevel: 1.2\nlinks:\n- SYS001: abc\n"
    "normative: true\nref: ''\nreviewed: null\ntext: |\n  Carts shall last.\n",
    "requirements.csv": "ID,Title,Description,Priority,Status,Created\n"
    'R-1,Carts,"Carts must last a week, at least",High,Done,2024-03-21\n'
    "R-2,Receipts,Receipts must be sent,Low,Open,2024-03-22\n",
    "jira.json": json.dumps({"total": 1, "issues": [_JIRA]}),
    "issues.json": json.dumps([_GITHUB]),
    "junit.xml": '<testsuites><testsuite name="s" tests="2" time="1.5" timestamp="2024-03-01T10:00'
    ':00"><testcase classname="a.b" name="c" file="a/b.py" time="1"><failure message="no">trace'
    '</failure></testcase><testcase name="d"><skipped/></testcase></testsuite></testsuites>',
    "coverage.xml": '<coverage timestamp="1709287200000"><sources><source>/ci</source></sources>'
    '<packages><package><classes><class filename="a.py" line-rate="0.5"><lines><line number="1" '
    'hits="1"/></lines></class></classes></package></packages></coverage>',
    "lcov.info": "TN:\nSF:/ci/a.py\nDA:1,1\nDA:2,0\nLF:2\nLH:1\nend_of_record\n",
    "CODEOWNERS": "# Owners\n* @all\n[Docs][2] @writers\n/docs/**/*.md @ada a@example.com\n",
    "main.tf": 'variable "n" { default = 3 }\nresource "aws_db" "main" {\n  size = var.n\n  tags = '
    '{ a = "${var.n}" }\n  backup { days = [1, 2] }\n}\nmodule "m" { source = "./m" }\n',
    "compose.yml": "x-a: &a {restart: always}\nservices:\n  web:\n    <<: *a\n    image: web:1\n"
    "    ports: ['80:80']\n    environment: [A=b]\n    depends_on: [db]\n    deploy:\n"
    "      replicas: 2\n",
    "k8s/web.yaml": "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web, namespace: a}\n"
    "spec:\n  replicas: 2\n  template:\n    spec:\n      containers:\n      - name: web\n"
    "        env: [{name: A, value: b}]\n---\napiVersion: v1\nkind: Secret\nmetadata: {name: s}\n",
    ".github/workflows/ci.yml": "name: CI\non: {push: {branches: [main]}}\njobs:\n  test:\n"
    "    runs-on: linux\n    environment: prod\n    steps:\n    - uses: a/b@v1\n    - run: make\n",
    "queue.py": '"""Orders, for ADR-7."""\nclass Queue:\n    def put(self, a):  # SHOP-1\n'
    "        return 'x' if a else 1\n",
    "queue.ts": "/** Orders. */\nexport async function put(a: string) { // ADR-7\n"
    "  return a && `x${a}`; }\nexport const b = () => 1;\n",
    "Queue.java": "/* Orders. */\npublic class Queue {\n  public static List<A> put(B a) { }\n}\n",
}

MESSAGE = (
    'Revert "fix(cart)!: keep carts (#12)"\n\nThis reverts commit a1b2c3d4e5f6.\n\n* Closes SHOP-1'
    "\n\nBREAKING CHANGE: gone\nSigned-off-by: Ada <ada@example.com>\n"
)
PROSE = (
    "We are dropping LIB-1: it no longer applies, and replaces ADR 7 (see ferry/shop#12, a1b2c3d, "
    "src/a.py). The p99 must stay under 1,200.5 ms at 10x the load, 3k req/s or 2 GiB per day, "
    "99.9%. Ask @ada, e.g. Dr. Bob of retryQueue. No, never use [tabs](http://a.example/b?sig=x)."
)
SECRETS = (
    'DB_PASSWORD="hunter2hunter2" postgres://ada:s3cretpass@db/x Authorization: Bearer abc.def '
    "curl -u ada:s3cret --token abcdef123456 <password>x1y2z3</password> api_key: 'k3y' eyJa.eyJb.c"
    "\n-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n"
)
QUESTION = 'What broke in the last 3 days before deploying "ADR-1", since March 2025 OR 2024-03-01?'
JSONC = '// Ours.\n{\n  "servers": { /* none */ "a": {"args": ["x\\"", 1,],},\n  },\n}\n'
TOML = '# Ours.\nproject = "shop"\nnow = 2025-01-01\n[servers.a]\nargs = ["x", 1]\n[forgetting]\n'
DRAFTS = (
    '{"domain": "infrastructure", "kind": "incident", "ref": "INC-2", "at": "2025-01-10", '
    '"attributes": {"severity": "sev1", "service": "web", "commits": ["a1b2c3d"]}, "tags": ["a"], '
    '"content": "Down.", "citations": [{"target": "ADR-1", "type": "affects"}], "path": "a.md"}\n'
)
MEMORY_SERVER = (
    '{"type": "entity", "name": "Ada", "entityType": "person", "observations": ["Likes tabs"]}\n'
    '{"type": "relation", "from": "Ada", "to": "Kiln", "relationType": "works_on"}\n'
)
TRANSCRIPT = "\n".join(
    json.dumps({"type": by, "timestamp": "2025-01-10T10:00:00Z", "message": {"content": content}})
    for by, content in (
        ("user", "No, always use tabs in `src/a.py`. <system-reminder>x</system-reminder>\n> ```"),
        ("assistant", [{"type": "text", "text": "We decided to use a queue because it is slow."}]),
    )
)
_PIPELINE = {"id": 3, "ref": "main", "sha": sent.sha("galley"), "status": "failed"}
_DEPLOYED = {"deployment_id": 2, "status_changed_at": sent.iso(4), "short_sha": "a1b2c3d"}
EVENTS = (
    sent.push(sent.commit("gate", 1), at=1),
    sent.merge(4, sent.sha("gate"), 2, "Scan tickets", "Closes #3"),
    sent.review(4, 2, "Too slow."),
    sent.issue(3, 1, labels=["feature"]),
    sent.comment(3, 2, "We are dropping this."),
    sent.run(9, "gate", 3, "failure"),
    sent.deploy(5, "gate", 4),
    sent.gitlab("push", ref="refs/heads/main", commits=[sent.commit("galley", 1)]),
    sent.gitlab("issue", {"iid": 3, "title": "Tea", "state": "opened", "updated_at": sent.iso(1)}),
    sent.gitlab("pipeline", _PIPELINE | {"finished_at": sent.iso(3)}),
    sent.gitlab("deployment", status="success", environment="production", **_DEPLOYED),
    sent.jira("comment_created", 2, comment={"body": "Yes."}),
    sent.alert(5, 6, service="gates"),
    sent.page("triggered", 5, priority="P1"),
    sent.cdevent("service.deployed", 4, "gates", environment={"id": "production"}),
    sent.generic("deploy", service="gates", at=sent.iso(4), commits=[sent.sha("gate")]),
    sent.generic("incident", id="7", title="Down", service="gates", at=sent.iso(5)),
)
