import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def test_the_quick_start_ends_in_a_caveat_and_a_conflict(tmp_path):
    blocks = re.findall(r"```sh\n(.*?)```", (CHECKOUT / "docs/quick-start.md").read_text(), re.S)
    (block,) = [block for block in blocks if "fourfold add" in block]
    environment = {name: value for name, value in os.environ.items() if "FOURFOLD" not in name}
    environment.pop("CLAUDE_PROJECT_DIR", None)
    *_, added, why, findings = (
        " ".join(
            subprocess.run(
                [Path(sys.executable).with_name("fourfold"), *shlex.split(line)[1:]],
                cwd=tmp_path,
                env=environment,
                capture_output=True,
                text=True,
                check=True,
            ).stdout.split()
        )
        for line in block.splitlines()
    )
    for output in (added, findings):
        assert all(words in output for words in ("CONFLICT", "200 MB", "over 10 MB"))
    assert "Caveat (2025-03-02)" in why
    assert "upload a photo of a damaged parcel" in why


def test_every_file_that_the_docs_name_exists():
    for page in [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md")]:
        text = page.read_text()
        prose = re.sub("`[^`\n]*`", "", text)
        named = [page.parent / link for link in re.findall(r"\]\(([\w./-]+)[#)]", prose)]
        named += [CHECKOUT / p for p in re.findall(r"`((?:tests|benchmarks)/[\w./]+)", text)]
        assert [path for path in named if not path.exists()] == [], page
