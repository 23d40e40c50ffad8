import pytest

from fourfold_services.lines.questions import mentions_in


@pytest.mark.parametrize(
    ("question", "path", "lines", "symbol"),
    [
        ("src/app.py:120", "src/app.py", (120, 120), ""),
        ("src/app.py:120:7", "src/app.py", (120, 120), ""),
        ("src/app.py#L3-L9", "src/app.py", (3, 9), ""),
        ("my docs/app.py:3-9", "my docs/app.py", (3, 9), ""),
        ("Why is `Makefile:4` here?", "Makefile", (4, 4), ""),
        ("why is line 12 of app.py like this?", "app.py", (12, 12), ""),
        ("app.py::Pool::acquire", "app.py", None, "Pool::acquire"),
        ("Why app.py:Pool.acquire()?", "app.py", None, "Pool.acquire"),
        ("Why does retry_later exist?", "", None, "retry_later"),
    ],
)
def test_a_place_is_recognised(question, path, lines, symbol):
    assert (path, lines, symbol) in [(m.path, m.lines, m.symbol) for m in mentions_in(question)]


@pytest.mark.parametrize(
    "question", ["Why is the MTU 1450?", "app.py", "8efea0c", "Why is max_age an hour for images?"]
)
def test_other_questions_name_no_place(question):
    assert mentions_in(question) == []


@pytest.mark.parametrize("question", ["Why localhost:8080?", "Why example.com:443?", "At 12:30?"])
def test_an_address_or_a_time_is_not_surely_a_file(question):
    assert not any(mention.is_certain for mention in mentions_in(question))
