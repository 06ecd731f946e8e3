"""Which sentences were retrieved, and the system that keeps only those."""

import builders
import pytest
import torch
from builders import save_system
from stages import Stages, changed, snapshot

from cxrgen.methods.interface import Inputs
from cxrgen.methods.masked import Masked
from cxrgen.methods.report_table import report_table
from cxrgen.methods.supervised.model import NetworkModel
from cxrgen.metrics.schemas import REPORTS
from cxrgen.models.interfaces import Rollout
from cxrgen.models.parts import NetworkParts
from cxrgen.models.system import Generator
from cxrgen.models.topic_decoder import TopicDecoder
from cxrgen.text.vocabulary import SPECIAL_TOKENS, Vocabulary

HYBRID = NetworkParts(encoder="per-view", decoder="hrgr-hybrid")
TEXTS = ["Lungs clear. Tube. Heart large.", "Heart large.", "Lungs clear."]


@pytest.fixture
def stages(tmp_path):
    stages = Stages(tmp_path, builders.tiny_settings())
    history = stages.train_generator(HYBRID)
    save_system(stages.system, history, tmp_path / "hybrid")
    return stages


def decide(monkeypatch, reports, retrieved):
    rollout = Rollout(reports, None, frozenset(retrieved))
    monkeypatch.setattr(TopicDecoder, "decode", lambda *_, **__: rollout)


def stored_reports(stages, system, monkeypatch):
    decide(monkeypatch, list(map(builders.VOCABULARY.encode, TEXTS)), [(0, 0), (0, 2), (2, 0)])
    path = stages.folder / "reports.parquet"
    studies = builders.studies(stages.films, stages.packed("test").table)
    REPORTS.write(report_table(NetworkModel(system), studies), path)
    table = REPORTS.read(path)
    return list(table["generated"]), *(list(map(list, table[c])) for c in ("sentences", "origins"))


def test_sentence_is_marked_by_how_it_was_made_and_not_by_its_words(stages, monkeypatch):
    texts, sentences, origins = stored_reports(stages, stages.system, monkeypatch)
    assert texts == TEXTS
    assert sentences == [["Lungs clear.", "Tube.", "Heart large."], [TEXTS[1]], [TEXTS[2]]]
    assert origins == [["retrieved", "generated", "retrieved"], ["generated"], ["retrieved"]]


def test_hrgr_retrieval_is_the_same_network_less_its_generated_sentences(stages, monkeypatch):
    inputs = Inputs({"base": [stages.folder / "hybrid"]})
    masked = Masked().fit(None, *stages.splits, inputs).system
    assert not changed(snapshot(stages.system), masked)
    assert masked.templates == builders.TEMPLATE_VARIANTS
    texts, _, origins = stored_reports(stages, masked, monkeypatch)
    assert texts == ["Lungs clear. Heart large.", "", "Lungs clear."]
    assert origins == [["retrieved"] * 2, [], ["retrieved"]]


def test_sentence_of_punctuation_alone_is_dropped_with_its_mark(monkeypatch):
    generator = builders.system(HYBRID).generator
    generator.vocabulary = Vocabulary([*SPECIAL_TOKENS, ",", "clear"])
    decide(monkeypatch, [[[3], [4]]], [(0, 1)])
    (report,) = generator.write(builders.films(1), torch.empty(1, 0))
    assert (report.sentences, report.retrieved) == (["Clear."], [True])


@pytest.mark.parametrize(
    ("drop_repeats", "expected"),
    [(False, ["Heart large.", "Tube.", "Heart large."]), (True, ["Heart large.", "Tube."])],
)
def test_repeated_sentence_is_dropped_only_if_set(monkeypatch, drop_repeats, expected):
    architecture = builders.system(HYBRID).architecture
    settings = architecture.generator.model_copy(update={"drop_repeats": drop_repeats})
    architecture = architecture.model_copy(update={"generator": settings})
    generator = Generator(architecture, builders.VOCABULARY, builders.TEMPLATE_VARIANTS)
    decide(monkeypatch, [builders.VOCABULARY.encode("Heart large. Tube. Heart large.")], [])
    (report,) = generator.write(builders.films(1), torch.empty(1, 0))
    assert (report.sentences, report.retrieved) == (expected, [False] * len(expected))
