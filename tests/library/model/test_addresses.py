import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fourfold.model import source_lines
from fourfold.model.forges import commit_url, file_url
from fourfold.model.records import Version


@pytest.mark.parametrize(
    ("repo", "path", "tail"),
    [
        ("github.com/acme/shop", "src/a b#.py", "blob/HEAD/src/a%20b%23.py#L3-L5"),
        ("github.acme.example/it/shop", "README.md", "blob/HEAD/README.md?plain=1#L3-L5"),
        ("gitlab.com/acme/web/shop", "a.go", "-/blob/HEAD/a.go#L3-5"),
        ("bitbucket.org/acme/shop", "a.go", "src/HEAD/a.go#lines-3:5"),
    ],
)
def test_a_files_lines_have_the_forges_address(repo, path, tail):
    assert file_url(repo, path, (3, 5)) == f"https://{repo}/{tail}"


@pytest.mark.parametrize("repo", [None, "shop", "git.acme.example/it/shop", 'github.com/a/"><b'])
def test_no_address_is_guessed(repo):
    assert commit_url(repo, "1234abcd") is file_url(repo, "a.py") is None


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.none() | st.integers(1, 9), min_size=1, max_size=12))
def test_each_line_of_the_content_maps_to_its_line_of_the_file(file_lines):
    attributes = {source_lines.ATTRIBUTE: source_lines.encode(file_lines)}
    version = Version.model_construct(content="x\n" * len(file_lines), attributes=attributes)
    found = [source_lines.lines_of(version, 2 * n, 2 * n + 1) for n in range(len(file_lines))]
    assert found == [line and (line, line) for line in file_lines]
