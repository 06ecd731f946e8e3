import json

import hub_models
import pandas as pd
import pytest
import yaml
from workflows import cxrgen

COHORT = "results/cohorts/demo"


@pytest.mark.slow
def test_fetch_language_model_serves_gpt2_and_another_decoding_retrains_nothing(tmp_path):
    hub_models.write_gpt2(tmp_path / "gpt2", ["The heart is normal. The lungs are clear."])
    hub_models.write_vision_model(tmp_path / "vit", "vit")
    generator = {
        "backbone": {"name": "./vit", "pretrained": True, "frozen": True},
        "language_model": {"name": "./gpt2"},
        "max_sentences": 2,
        "max_words": 6,
        "training": {"max_epochs": 1},
    }
    cohort = {"systems": ["gpt2"], "generator": generator, "selection": {"min_mesh_count": 2}}
    reports, model = f"{COHORT}/reports/gpt2/seed0.parquet", tmp_path / COHORT / "models/gpt2/seed0"

    def run(**decoding):
        settings = {
            "sources": {"phantom": {"studies": 80}},
            "cohorts": {"demo": cohort | {"decoding": decoding}},
        }
        (tmp_path / "config.yaml").write_text(yaml.safe_dump(settings))
        result = cxrgen(tmp_path, "run", reports, "--cores", 1)
        assert result.returncode == 0, result.stdout
        trained = json.loads((model / "provenance.json").read_text())["id"]
        return trained, list(pd.read_parquet(tmp_path / reports)["generated"])

    greedy, searched = run(), run(beam=3, no_repeat=1, length_penalty=1)
    assert greedy[0] == searched[0]
    assert greedy[1] != searched[1]
    assert json.loads((model / "decoding.json").read_text())["beam"] == 3
    assert not list((tmp_path / COHORT).glob("embeddings*"))
