import pytest

from tests.services.sources.reading import draft, reading, record

SPEC_KIT = """# Feature Specification: Carts

### User Story 1 - Come back later (Priority: P1)

As a buyer, I want my cart kept.

**Acceptance Scenarios**:

1. **Given** a cart, **When** I return,
   **Then** it is there

### Edge Cases

- What must happen when a product is gone?

## Requirements

- **FR-001**: System MUST keep a cart
  for a week, as [decided](../../docs/0001-queue.md)
- ~~**FR-002**: System MUST fax it~~
- **Cart**: a list of products

```
- **FR-999**: an example
```
"""
KIRO = """# Requirements Document

### Requirement {}: Carts
#### Acceptance Criteria
1. WHEN I return THEN the shop SHALL show my cart

### Requirement {}
**User Story:** As a buyer, I want receipts
"""
OPENSPEC = """# carts Specification
## {}Requirements
### Requirement: Expiry
A cart SHALL expire.
#### Scenario: A week passes
- **WHEN** it does
- **THEN** it is gone
"""


def test_spec_kit_gives_stories_and_labelled_items():
    story, kept, faxed = reading(SPEC_KIT, "specs/001-carts/spec.md").drafts
    assert (story.title, story.attributes["priority"]) == ("Come back later", "P1")
    assert story.attributes["acceptance_criteria"] == [
        "Given a cart, When I return, Then it is there"
    ]
    assert (kept.ref, kept.title) == ("FR-001", "System MUST keep a cart for a week, as decided")
    assert [citation.target for citation in kept.citations] == ["docs/0001-queue.md"]
    assert (faxed.ref, faxed.status) == ("FR-002", "dropped")


def test_kiro_requirements_outlast_their_numbers():
    first, second = (
        reading(KIRO.format(*n), ".kiro/specs/a/requirements.md") for n in ("12", "34")
    )
    assert [d.title for d in first.drafts] == ["Carts", "As a buyer, I want receipts"]
    assert first.drafts == second.drafts


def test_an_openspec_change_is_not_current():
    current = draft(OPENSPEC.format(""), "openspec/specs/carts/spec.md")
    assert current.attributes["acceptance_criteria"] == [
        "A week passes: WHEN it does THEN it is gone"
    ]
    change = reading(OPENSPEC.format("MODIFIED "), "openspec/changes/a/specs/carts/spec.md")
    assert not change.drafts and "OpenSpec change" in change.passed_over


@pytest.mark.parametrize(
    "body",
    [
        "## Functional requirements\n\n- Keep carts\n- Send receipts\n\n"
        "## Non-goals\n\n- We must not fax",
        "Intro.\n\nThe shop must:\n\n1. Keep carts\n2. Send receipts",
        "## CART-1: Keep carts\n\nFor a week.\n\n## CART-2: Send receipts\n\nBy mail.",
        "| ID | Description |\n|---|---|\n| A1 | Keep carts |\n| A2 | Send receipts |",
        "REQ-1: Keep carts\nREQ-2: Send receipts",
        "- **REQ-1: Keep carts** for a week\n- [ ] [REQ-2] Send receipts",
    ],
)
def test_a_document_written_by_hand_gives_one_note_a_requirement(body):
    carts, receipts = reading(f"# Shop requirements\n\n{body}\n", "docs/shop.md").drafts
    assert "Keep carts" in carts.title and "Send receipts" in receipts.title
    assert {carts.kind, receipts.kind} == {"requirement"}


@pytest.mark.parametrize(
    ("text", "path", "kinds"),
    [
        (
            record(title="Meet requirements") + "\n- REQ-1: It must be quick",
            "adr/0002-a.md",
            ["decision"],
        ),
        ("# Shop\n\n## Requirements\n\n- Python must be installed", "README.md", ["fact"]),
        ("# Cart design\n\n- FR-1: It must be quick", "docs/cart.md", ["fact"]),
        ("# Wire specification\n\n- A client MUST greet first", "docs/wire.md", ["fact"]),
        ("# System requirements\n\n- The disk must have 2 GB free", "docs/install.md", ["fact"]),
    ],
)
def test_other_documents_stay_what_they_are(text, path, kinds):
    assert [note.kind for note in reading(text, path).drafts] == kinds


def test_gherkin_gives_a_note_for_each_rule_in_any_language():
    text = "# language: fr\n@SHOP-7\nFonctionnalité: Panier\n Règle: Gardé\n  Scénario: Retour\n"
    text += '   Soit un panier\n    """\n    Règle: non\n    """\n Règle: Vidé\n'
    kept, emptied = reading(text, "src/test/resources/panier.feature").drafts
    assert (kept.title, emptied.title) == ("Gardé", "Vidé")
    assert kept.attributes["acceptance_criteria"] == ["Retour: Soit un panier"]
    assert kept.citations[0].target == "SHOP-7"


def test_doorstop_and_strictdoc_items_cite_their_parents():
    item = "active: true\nlinks:\n- SYS001: abc\nnormative: {}\ntext: |\n  Carts **shall** last.\n"
    door = draft(item.format("true"), "reqs/REQ002.yml")
    assert (door.ref, door.title, door.citations[0].target) == (
        "REQ002",
        "Carts shall last.",
        "SYS001",
    )
    assert not reading(item.format("false"), "reqs/REQ001.yml").drafts
    text = "[GRAMMAR]\nELEMENTS:\n- TAG: REQUIREMENT\n\n[REQUIREMENT]\nUID: S-2\nSTATEMENT: >>>\n"
    text += "Carts last.\n[REQUIREMENT]\n<<<\nRELATIONS:\n- TYPE: Parent\n  VALUE: S-1\n"
    strict = draft(text, "shop.sdoc")
    assert (strict.ref, strict.citations[0].target) == ("S-2", "S-1")


@pytest.mark.parametrize("active", ["true", "false"])
@pytest.mark.parametrize("header", ["", "Decision record template"])
def test_a_doorstop_item_is_the_same_in_markdown_and_yaml(active, header):
    fields, text = f"active: {active}\nlinks:\n- SYS001: null\nnormative: true\n", "Weigh parcels."
    page = f"---\n{fields}---\n\n{header and f'# {header}'}\n\n{text}\n"
    (item,) = reading(page, "reqs/REQ001.md").drafts
    assert [item] == reading(f"{fields}header: {header}\ntext: {text}\n", "reqs/REQ001.yml").drafts
    assert (item.ref, item.status == "dropped") == ("REQ001", active == "false")
    assert not reading(page.replace("normative: true", "normative: false"), "reqs/R1.md").drafts


@pytest.mark.parametrize(
    "body",
    [
        "## FR-1 Carts\n\nStatus: Binned\n",
        "| ID | Requirement | Status |\n|-|-|-|\n| R1 | Carts | Binned |",
    ],
)
def test_a_status_that_is_not_known_is_reported(body):
    (doubt,) = reading(f"# Requirements\n\n{body}", "requirements.md").doubts
    assert "'Binned'" in doubt
