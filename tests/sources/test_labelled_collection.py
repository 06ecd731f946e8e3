"""A collection with labels and no reports, through the rules up to its reference labels."""

import pandas as pd
import yaml
from PIL import Image
from workflows import cxrgen

from cxrgen.cohorts.schemas import EXCLUDED, FUNNEL, SELECTED
from cxrgen.labels.observations import OBSERVATION_LABELS
from cxrgen.metrics.schemas import REPORTS

RULES = ["parse_manifest", "decide_views", "label_observations", "tag_mesh", "select_studies"]
SETTINGS = {
    "run": ["own"],
    "sources": {
        "own": {"reader": "manifest", "file": "films.csv", "label_names": {"Wet": "Edema"}}
    },
    "cohorts": {"own": {"source": "own"}},
}


def test_collections_own_labels_select_its_studies_and_are_their_references(tmp_path):
    rows = ["study,patient,image,labels"]
    for number, labels in enumerate(["Wet|Effusion", "No Finding", "Hernia", ""]):
        Image.linear_gradient("L").save(tmp_path / f"{number}.png")
        rows.append(f"{number},{number},{number}.png,{labels}")
    (tmp_path / "films.csv").write_text("\n".join(rows))
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(SETTINGS))
    cohort = tmp_path / "results/cohorts/own"
    reports = pd.DataFrame({"study_id": ["2", "0"], "reference": "", "generated": "Mild edema."})
    REPORTS.write(
        reports.reindex(columns=list(REPORTS.columns)).astype(object),
        cohort / "reports/constant/seed0.parquet",
    )

    targets = ["selected.parquet", "report_labels/constant/seed0/reference.parquet"]
    options = ["--cores", 1, "--allowed-rules", *RULES, "label_reports"]
    result = cxrgen(
        tmp_path, "run", *(f"results/cohorts/own/{target}" for target in targets), *options
    )
    assert result.returncode == 0, result.stdout

    selected, reference = (
        SELECTED.read(cohort / targets[0]),
        OBSERVATION_LABELS.read(cohort / targets[1]),
    )
    assert selected["findings"].tolist() == [""] * 3
    assert selected["Fracture"].isna().all()
    assert EXCLUDED.read(cohort / "excluded.parquet").to_numpy().tolist() == [["3", "labels"]]
    assert "Hernia (1)" in FUNNEL.notes(cohort / "funnel.parquet")[-1]
    assert reference.dropna(axis=1, how="all").to_dict("list") == {
        "study_id": ["2", "0"],
        "No Finding": [0, 0],
        "Edema": [0, 1],
        "Pleural Effusion": [0, 1],
    }
