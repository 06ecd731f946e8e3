from itertools import count

import pytest

from cxrgen.runtime.code import code_digest

FILES = {
    "script.py": "from cxrgen.near import f\nimport numpy\nf()\n",
    "cxrgen/near.py": "from cxrgen.deep import far\ndef f():\n    import cxrgen.late\n",
    "cxrgen/deep/far.py": "import cxrgen.near\nraise SystemExit('This must not be imported.')\n",
    "cxrgen/late.py": "class A:\n    def f(self):\n        return 1\n",
    "cxrgen/named.py": "X = 1\n",
}


@pytest.fixture
def digest_of(tmp_path):
    """Of a copy of FILES, in a new folder each time, with some of them replaced."""
    numbers = count()

    def digest_of(changes, modules=()):
        root = tmp_path / str(next(numbers))
        for name, text in (FILES | changes).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        return code_digest(root / "script.py", modules, root)

    return digest_of


@pytest.mark.parametrize("name", [name for name in FILES if "named" not in name])
def test_change_to_the_script_or_anything_it_imports_is_seen(digest_of, name):
    assert digest_of({name: FILES[name] + "Y = 2\n"}) != digest_of({})


def test_syntax_error_names_its_file(digest_of):
    with pytest.raises(SyntaxError, match=r"late\.py"):
        digest_of({"cxrgen/late.py": "def (:"})


def test_module_that_is_not_imported_counts_only_when_named(digest_of):
    change, named = {"cxrgen/named.py": "X = 2\n"}, ["cxrgen.named"]
    assert digest_of(change) == digest_of({})
    assert digest_of(change, named) != digest_of({}, named)


def test_comments_docstrings_and_layout_are_ignored(digest_of):
    text = '"""A."""\n\nclass A:  # B\n  "C"\n  def f(self):\n    "D"\n    return (\n1)\n'
    assert digest_of({"cxrgen/late.py": text}) == digest_of({})


def test_digest_is_the_same_from_a_cache_that_is_warm_damaged_or_unwritable(
    digest_of, tmp_path, monkeypatch
):
    monkeypatch.setattr("cxrgen.runtime.code.user_cache_path", tmp_path.joinpath)
    first = digest_of({})
    notes = list(tmp_path.glob("cxrgen/code/*"))
    assert notes
    assert digest_of({}) == first
    for note in notes:
        note.write_bytes(note.read_bytes()[:9])
    assert digest_of({}) == first
    monkeypatch.setattr("cxrgen.runtime.code.user_cache_path", notes[0].joinpath)
    assert digest_of({}) == first
