import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fourfold_services.clients import jsonc

AWKWARD = st.text('a/*"\\,{}]: \n', max_size=4)
GAPS = st.sampled_from(["", " ", "\n  ", "/* }, */", ' // ", }\n'])


@st.composite
def files(draw):
    members = draw(st.dictionaries(AWKWARD, AWKWARD | st.lists(AWKWARD, max_size=2), max_size=3))
    tokens = [t for k, v in members.items() for t in (json.dumps(k), ":", json.dumps(v), ",")]
    tokens = [
        "{",
        '"servers"',
        ":",
        "{",
        *(tokens if draw(st.booleans()) else tokens[:-1]),
        "}",
        "}",
    ]
    return members, "".join(draw(GAPS) + token for token in tokens)


@pytest.mark.slow
@given(files(), AWKWARD)
@settings(deadline=None, database=None, suppress_health_check=list(HealthCheck))
def test_an_edit_changes_one_member_however_the_file_is_laid_out(file, name):
    members, text = file
    put = jsonc.put(text, ["servers", name], {"args": ["x"]})
    assert jsonc.read(put) == {"servers": members | {name: {"args": ["x"]}}}
    assert put.count("/* }, */") == text.count("/* }, */")
    others = {key: value for key, value in members.items() if key != name}
    assert jsonc.read(jsonc.remove(put, ["servers", name])) == {"servers": others}


def test_strict_json_stays_strict():
    text = json.dumps({"servers": {"a": 1, "b": 2, "c": 3}}, indent=2)
    for name in "abc":
        assert name not in json.loads(jsonc.remove(text, ["servers", name]))["servers"]
    assert jsonc.remove(jsonc.put(text, ["servers", "d"], 4), ["servers", "d"]) == text
