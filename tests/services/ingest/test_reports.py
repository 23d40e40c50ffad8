import pytest

from fourfold import InputError
from fourfold_services.ingest import ingest
from fourfold_services.sources.measures import Coverage
from fourfold_services.sources.reports import codeowners, path_matching
from tests.services.ingest.exports import records
from tests.services.sources.reading import draft, reading

CODE = "orders/queue.py"
COBERTURA = """<?xml version="1.0"?>
<!DOCTYPE coverage SYSTEM "coverage-04.dtd">
<coverage><sources><source>C:\\ci\\orders</source></sources><packages><package><classes>
<class filename="queue.py"><lines><line number="1" hits="1"/></lines></class>
<class filename="queue.py"><lines><line number="2" hits="0"/></lines></class>
</classes></package></packages></coverage>"""
LCOV = "SF:/ci/shop/orders/queue.py\nDA:1,1\nDA:2,0\nDA:3,0\nDA:4,0\nend_of_record\n"


def attributes(memory):
    return memory.get([CODE])[0].attributes


@pytest.mark.slow
def test_a_module_has_its_figures_from_the_start(memory, shop):
    code = '"""If, or else."""\nif a and b:\n    print("for")\n'
    shop.commit("Own", {CODE: code, "coverage.xml": COBERTURA, "CODEOWNERS": "/orders/ @ada\n"})
    ingest(memory, [shop.root])
    figures = [attributes(memory)[name] for name in ("coverage", "complexity", "owners")]
    assert (figures, memory.get([CODE])[0].version) == ([0.5, 3, ["@ada"]], 1)
    shop.commit("Disown", {"CODEOWNERS": None, "coverage.xml": None})
    ingest(memory, [shop.root])
    assert "owners" not in attributes(memory) and attributes(memory)["coverage"] == 0.5


@pytest.mark.slow
@pytest.mark.parametrize("report_first", [True, False])
@pytest.mark.parametrize("named", ["shop/build/lcov.info", "shop/build", "elsewhere/lcov.info"])
def test_a_report_that_git_does_not_have_is_read_when_named(memory, shop, named, report_first):
    shop.commit("Ignore", {".gitignore": "build/\n"})
    shop.write({"build/lcov.info": LCOV, "build/copy.py": "", "../elsewhere/lcov.info": LCOV})
    runs = [shop.root, shop.root.parent / named]
    for path in reversed(runs) if report_first else runs:
        ingest(memory, [path])
    assert attributes(memory)["coverage"] == 0.25
    again = ingest(memory, [shop.root])
    assert (again.new, again.changed, again.retired) == (0, 0, 0)
    assert [n["path"] for n in records(memory, "note") if n["title"].endswith(".py")] == [CODE]


@pytest.mark.slow
def test_an_edited_module_keeps_the_latest_coverage(memory, shop):
    shop.commit("Ignore", {".gitignore": "*.xml\n*.info\n"})
    for name, text in (("lcov.info", LCOV), ("coverage.xml", COBERTURA)):
        shop.write({name: text})
        ingest(memory, [shop.root, shop.root / name])
    shop.commit("Edit", {CODE: "# Later words.\n"})
    ingest(memory, [shop.root])
    assert "Later words." in memory.get([CODE])[0].content
    assert attributes(memory)["coverage"] == 0.5


def test_a_report_names_only_the_module_that_it_must_mean():
    modules = ["index.js", "a/src/x.js", "b/src/x.js"]
    report = Coverage(
        shares={"dist/index.js": 0.1, "/ci/node_modules/m/index.js": 0.2, "src/x.js": 1}
    )
    assert path_matching.coverage_by_module(report, "lcov.info", modules) == {}
    assert path_matching.coverage_by_module(report, "b/coverage/lcov.info", modules) == {
        "b/src/x.js": 1
    }


def test_the_last_matching_line_of_each_section_owns_a_file():
    text = "* @all\ndocs/* @writers # why\n/free/\n[Data] @dba\n*.sql\n"
    owners = codeowners.owner_lookup(reading(text, ".github/CODEOWNERS").measure)
    paths = ["docs/a.py", "docs/deep/a.py", "free/a.py", "a.sql"]
    assert list(map(owners, paths)) == [["@writers"], ["@all"], [], ["@all", "@dba"]]


def test_a_junit_report_is_one_note_that_counts_the_cases_it_holds():
    text = """<testsuite name="shop" tests="9" timestamp="2025-03-02T09:00:00 UTC"><testsuite>
    <testcase name="a"/><testcase name="a"><skipped/></testcase></testsuite>
    <testcase classname="cart" name="b"><error message="no stock"/></testcase></testsuite>"""
    note = draft(text, "junit.xml")
    assert note.content == "shop: 1 failed, 1 passed, 1 skipped\n- cart b: no stock"
    assert (note.kind, note.attributes["tests"], f"{note.at:%F}") == (
        "test_result",
        3,
        "2025-03-02",
    )
    assert reading("<testsuites/>", "junit.xml").passed_over == "a test report with no test cases"
    with pytest.raises(InputError, match="entities"):
        reading('<!DOCTYPE a [<!ENTITY b "c">]><testsuite>&b;</testsuite>', "junit.xml")
