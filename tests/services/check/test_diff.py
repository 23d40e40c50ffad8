from pathlib import Path

from fourfold_services.check.diff import Diff
from fourfold_services.git.hunks import Hunk


def hunks_of_last_commit():
    diff = Diff.of(Path.cwd(), "HEAD~1..HEAD")
    (file,) = diff.files()
    return diff.hunks(file)


def test_a_path_or_a_line_that_looks_like_a_diffs_header_is_read(repository):
    repository.commit("Add a query", {"x b/y z.sql": "-- old\n"})
    repository.commit("Change it", {"x b/y z.sql": "++ new\n"})
    assert hunks_of_last_commit() == [Hunk(1, ["-- old"], 1, ["++ new"])]


def test_the_headers_of_a_file_that_became_a_link_are_not_changed_lines(repository):
    repository.commit("Add a file", {"notes.txt": "text\n"})
    Path("notes.txt").unlink()
    Path("notes.txt").symlink_to("elsewhere")
    repository.commit("Make it a link", {})
    assert hunks_of_last_commit() == [Hunk(1, ["text"], 1, []), Hunk(1, [], 1, ["elsewhere"])]
