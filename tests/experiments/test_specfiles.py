import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gymdeck.messages.base import Refused
from gymdeck.specfiles import SpecFile, to_yaml

REQUEST = {"env": "Taxi-v4", "name": "Zoë 😀", "steps": 100000, "params": {"rate": 0.001}}
YAML = "env: Taxi-v4\nname: Zoë 😀\nsteps: 100000\nparams:\n  rate: 0.001\n"
TEXT = st.text(st.characters(exclude_categories=["Cs"]), max_size=8) | st.sampled_from(
    [
        "no",
        "1e3",
        "None",
        "(1, 2)",
        "1_0",
        "~",
        "2024-01-01",
        " x",
        "a: b",
        "'q'",
        "0o7",
        "NaN",
        "a:\xa0b",
    ]
)


@pytest.mark.parametrize(
    "content",
    [
        YAML.encode("utf-8-sig"),
        YAML.encode("utf-16"),
        YAML.replace("\n", "\r\n").encode(),
        YAML.replace("0.001", "1e-3  # small").replace("100000", "1e5").encode(),
        ("# Mine\n---\n" + YAML.replace("100000", "100_000") + "\n\n---\n").encode(),
        YAML.replace(": ", ":\xa0").replace("  ", "\xa0\xa0").encode(),
        f"```yaml\n{YAML}```\n".encode(),
        json.dumps(REQUEST).encode(),
        json.dumps(REQUEST, indent="\t").replace("\n", "\r\n").encode("utf-8-sig"),
        repr(REQUEST).encode(),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(content):
    assert json.dumps(SpecFile("a", content).request) == json.dumps(REQUEST)


def test_words_are_read_as_people_mean_them():
    text = b"name: 2024\ntags: [no, 1.10]\nenv_kwargs: {a: no, b: None, c: 'no', d: 2024-01-01}"
    assert SpecFile("a", text).request == {
        "name": "2024",
        "tags": ["no", "1.10"],
        "env_kwargs": {"a": False, "b": None, "c": "no", "d": "2024-01-01"},
    }


def test_anchors_are_merged():
    file = SpecFile("a", b"variants:\n- &a {env: E, steps: 1}\n- {<<: *a, steps: 2}")
    assert (file.kind, file.request["variants"][1]) == ("experiment", {"env": "E", "steps": 2})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"env: E\nsteps: many", "a, line 2, steps: Should be a valid integer"),
        (b"variants:\n- env: E\n- sede: 1", "a, line 3, variants.1.sede: There is no setting"),
        (b"env: E\nenv: F", "a, line 2: `env` is given twice"),
        (b"params:\n\tgamma: 1", "a, line 2, column 1: YAML allows no tab"),
        (b'{"env": "E"\n "steps": 1}', "a, line 2, column 2: Cannot be read"),
        (b'{\n// mine\n"env": "E"}', "a, line 2: A comment begins with #"),
        (b"env: E\n---\nenv: F", "a, line 3: A second document"),
        (b"env: !!python/object/apply:os.getcwd []", "a, line 1: The tag"),
        ("name: Zoë x".encode("cp1252"), "Save it as plain text in UTF-8"),
        (b"env_kwargs:\n  most: .inf", "a, line 2: A number should be finite"),
        (b"", "a: Should hold settings"),
        (b"env: &a [*a]", "nested too deeply"),
        (b"env: " + b"[" * 40 + b"]" * 40, "nested too deeply"),
        (b"#" * 200_001, "limit of 200,000 bytes"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_an_error_names_the_place(content, message):
    with pytest.raises(Refused) as refusal:
        SpecFile("a", content).check()
    assert message in str(refusal.value)


@settings(deadline=None, max_examples=150, derandomize=True)
@given(
    st.lists(TEXT | st.floats(allow_nan=False, allow_infinity=False) | st.booleans(), max_size=4)
)
def test_what_is_written_is_read_back(values):
    request = {"env_kwargs": {"values": values, "none": None, "empty": {}}}
    assert SpecFile("a", to_yaml(request).encode()).request == request
