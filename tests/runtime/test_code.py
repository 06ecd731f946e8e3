"""Which edits change a digest of code, and which do not."""

from itertools import count

import pytest

from cxrgen.runtime.code import code_digest, key_code

LOSS = """
import logging
from math import floor as rounded

from cxrgen.deep import sizes
from cxrgen.runtime.store import keep

logger = logging.getLogger(__name__)
WEIGHT, _UNUSED = 2, 3
_WAY_OUT = "Lower it."
SCALES = {}
SCALES["word"] = 5


def loss(value: float, mode="mean") -> float:
    from cxrgen.late import Layer

    assert value is not None, "it is checked"
    advice = "Raise it." if value < 0 else f"{value} is high."
    if value > 9:
        raise ValueError(f"Too high. {_WAY_OUT} {advice}")
    logger.info("The loss is %f", value)
    if MeanSquaredError(True)(value):
        raise BrokenReportError("no findings")
    label = "sum"
    keep(label)
    return rounded(Layer().forward(value) * WEIGHT / sizes.WIDTH)


def other():
    return 7
"""
MODEL = """
class Fitted(Model):
    def __init__(self):
        self.start = 1

    def rate(self):
        return self._base()

    def _base(self):
        return 2

    def save(self):
        return 3

    def generate(self):
        return self._words()

    def _words(self):
        return 4


def fit():
    return Fitted().rate()
"""
FILES = {
    "script.py": "from cxrgen.near import loss\nimport numpy\nloss(numpy.e)\n"
    "scale = 1\nscale *= 2\nrate = scale\n",
    "cxrgen/near.py": LOSS,
    "cxrgen/deep/sizes.py": "WIDTH = 8\nHEIGHT = 6\nraise SystemExit('It must not be imported.')\n",
    "cxrgen/late.py": "class Layer:\n    def forward(self, value):\n        return value + 1\n",
    "cxrgen/runtime/store.py": "def keep(label):\n    return 1\n",
    "cxrgen/named.py": MODEL,
}


@pytest.fixture
def digest_of(tmp_path):
    """Of a new copy of FILES, with some of them replaced, and then with one edit."""
    numbers = count()

    def digest_of(old="", new="", files=(), parts=(), digest=code_digest):
        root, texts = tmp_path / str(next(numbers)), FILES | dict(files)
        assert any(old in text for text in texts.values())
        for name, text in texts.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text.replace(old, new))
        return digest(root / "script.py", parts, root)

    return digest_of


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("numpy.e", "numpy.pi"),
        ("* WEIGHT", "+ WEIGHT"),
        ("= 2, 3", "= 4, 3"),
        ("WIDTH = 8", "WIDTH = 9"),
        ("value + 1", "value + 2"),
        ("floor as", "ceil as"),
        ('"mean"', '"sum"'),
        ('label = "sum"', 'label = "mean"'),
        ("value > 9", "value > 8"),
        ("ValueError", "KeyError"),
        ("MeanSquaredError(True)", "MeanSquaredError(False)"),
        ("no findings", "no text"),
        ("scale = 1\nscale *= 2\nrate = scale", "scale = 1\nrate = scale\nscale *= 2"),
        ('["word"] = 5', '["word"] = 6'),
        ("def other():", "def loss():"),
        ("def other():", "rounded = abs\ndef other():"),
    ],
)
def test_edit_of_what_the_script_computes_is_seen(digest_of, old, new):
    assert digest_of(old, new) != digest_of()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Too high.", "That is too {mode}."),
        ("Lower it.", "Make it smaller."),
        ("Raise it.", "Make it larger."),
        ("it is checked", "it is known"),
        ("The loss is", "Loss:"),
        ("    keep(label)", "    logger.warning('Kept')\n    keep(label)"),
        ("value: float", "value: int"),
        ("-> float:", "-> int:  # A comment.\n    'A docstring.'"),
        ("return 7", "return 8"),
        ("HEIGHT = 6", "HEIGHT = 7\nDEPTH = 1"),
        ("label):\n    return 1", "label):\n    return 2"),
        ("import logging", "import logging\nimport os"),
    ],
)
def test_words_unused_code_and_the_runtime_are_not(digest_of, old, new):
    assert digest_of(old, new) == digest_of()


def test_moving_a_definition_to_another_file_is_not_seen(digest_of):
    moved = {"cxrgen/elsewhere.py": FILES["cxrgen/late.py"], "cxrgen/late.py": ""}
    assert digest_of("cxrgen.late", "cxrgen.elsewhere", moved) == digest_of()


def test_taking_a_namesake_from_another_file_is_seen_though_both_are_used(digest_of):
    files = {
        "script.py": "from cxrgen.a import f\nfrom cxrgen.b import f as g\nf(g)\n",
        "cxrgen/a.py": "def f(x): return 1",
        "cxrgen/b.py": "def f(x): return 2",
    }
    swapped = files | {"cxrgen/a.py": files["cxrgen/b.py"], "cxrgen/b.py": files["cxrgen/a.py"]}
    assert digest_of(files=files) != digest_of(files=swapped)


@pytest.mark.parametrize(
    "script",
    [
        "from cxrgen.near import *\nother()",
        "import cxrgen.near\ncxrgen.near.other()",
        "import cxrgen.near as near\ngetattr(near, 'other')()",
        "from cxrgen import near\nnear.other()",
        "from cxrgen.relay import other as another\nanother()",
    ],
)
def test_every_way_of_importing_is_followed(digest_of, script):
    files = {"script.py": script, "cxrgen/relay.py": "from cxrgen.near import other"}
    assert digest_of("return 7", "return 8", files) != digest_of(files=files)


def test_syntax_error_names_its_file(digest_of):
    with pytest.raises(SyntaxError, match=r"late\.py"):
        digest_of("class Layer:", "def (:")


def test_definition_that_is_not_imported_counts_only_when_named(digest_of):
    edit, named = ("return 4", "return 5"), ["cxrgen.named:fit"]
    assert digest_of(*edit) == digest_of()
    assert digest_of(*edit, parts=named) != digest_of(parts=named)


@pytest.mark.parametrize(
    ("old", "counts"),
    [("start = 1", True), ("return 2", True), ("return 3", True), ("return 4", False)],
)
def test_key_holds_only_the_methods_of_a_model_that_fitting_calls(digest_of, old, counts):
    options = {"parts": ["cxrgen.named:fit"], "digest": key_code}
    assert (digest_of(old, f"{old}0", **options) != digest_of(**options)) == counts


def test_digest_is_the_same_from_a_cache_that_is_warm_damaged_or_unwritable(
    digest_of, tmp_path, monkeypatch
):
    monkeypatch.setattr("cxrgen.runtime.definitions.user_cache_path", tmp_path.joinpath)
    first = digest_of()
    notes = list(tmp_path.glob("cxrgen/code/*"))
    assert notes
    assert digest_of() == first
    for note in notes:
        note.write_bytes(note.read_bytes()[:9])
    assert digest_of() == first
    monkeypatch.setattr("cxrgen.runtime.definitions.user_cache_path", notes[0].joinpath)
    assert digest_of() == first
