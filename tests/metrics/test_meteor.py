import os
from contextlib import closing

import numpy as np
import pytest
from pycocoevalcap.meteor.meteor import Meteor as CocoMeteor

from cxrgen.errors import CxrgenError
from cxrgen.metrics.language.meteor import Meteor
from cxrgen.metrics.resampling import bootstrap_weights
from cxrgen.metrics.scorer import Scorer

# The last two pairs match whole, which the jar counts in a way of its own.
REFERENCES = ["the heart is big", "small left effusions remain", "", "a café sign", ""]
GENERATED = ["the heart is large", "left effusion is small", "clear", "café", ""]
REFERENCES += ["both lungs are clear", "no effusions"]
GENERATED += ["both lungs are clear", "no effusion"]
WEIGHTS = np.vstack([bootstrap_weights(7, 10, seed=0), [0, 0, 0, 0, 0, 4, 3]])


@pytest.fixture(scope="module")
def expected(java):
    """pycocoevalcap's corpus score of the pairs that each row of WEIGHTS draws."""
    coco, scores = CocoMeteor(), []
    for weights in WEIGHTS:
        drawn = list(enumerate(np.repeat(np.arange(7), weights.astype(int))))
        sides = ({i: [texts[row]] for i, row in drawn} for texts in (REFERENCES, GENERATED))
        scores.append(coco.compute_score(*sides)[0])
    return scores


def score(meteor, references, generated):
    (value,) = meteor.score(meteor.counts(references, generated).sum(axis=0, keepdims=True))
    return value


def test_each_resample_equals_pycocoevalcaps_despite_locale_bars_and_breaks(expected, monkeypatch):
    monkeypatch.setenv("_JAVA_OPTIONS", "-Duser.language=de -Duser.country=DE")
    with closing(Meteor()) as meteor:
        assert list(meteor.score(WEIGHTS @ meteor.counts(REFERENCES, GENERATED))) == pytest.approx(
            expected
        )
        for mark in (" ||| ", "||||", "\n", "\r"):
            marked = [[t.replace(" ", mark) for t in texts] for texts in (REFERENCES, GENERATED)]
            assert score(meteor, *marked) == pytest.approx(expected[0])
        assert score(meteor, [""], [""]) == 0
    assert 0.1 < expected[0] < 0.9
    assert len(set(expected)) > 5


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("echo 'no heap' >&2; exit 3", r"status 3 \(no heap\)"),
        ("read request; echo 1 1 1 0 0; read request; exit 4", "status 4"),
        ("read request; echo 0,5; sleep 600", "answered '0,5'"),
    ],
)
def test_a_failing_process_is_an_error_every_time(fake_java, script, message):
    fake_java(script)
    with closing(Meteor()) as meteor:
        with pytest.raises(CxrgenError, match=message):
            score(meteor, ["clear"], ["clear"])
        with pytest.raises(CxrgenError):
            score(meteor, ["clear"], ["clear"])


@pytest.mark.parametrize("words", [1, 100_000], ids=["reading", "writing"])
def test_a_hanging_process_times_out(fake_java, words):
    fake_java("sleep 600")
    with closing(Meteor(timeout=0.2)) as meteor, pytest.raises(CxrgenError, match="no answer"):
        score(meteor, ["clear " * words], ["clear"])


def test_a_scorer_starts_one_process_for_all_systems_and_ends_it(fake_java, tmp_path):
    fake_java(f"""
        [ "$1" = -version ] && exit
        echo $$ >> '{tmp_path}/started'
        while read kind rest; do
            if [ $kind = EVAL ]; then echo 0.25; echo 0.9; else echo 1 1 1 0 0; fi
        done
    """)
    labels = np.zeros((1, 14), dtype=bool)
    with Scorer("r2gen") as scorer:
        for report in ("clear", "hazy"):
            scores = scorer.measure(["clear"], [report], labels, labels).scores()
            assert scores.set_index("metric").loc["meteor", "value"] == 0.25
    (pid,) = (tmp_path / "started").read_text().split()
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid), 0)
