import numpy as np
import pandas as pd
import pytest
from documents import pdf_text

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.grounded.settings import CURVE, CURVE_FILE
from cxrgen.results.figures import plot_strictness, write_figure
from cxrgen.results.hou.example_figure import choose_examples, draw_examples
from cxrgen.results.hou.figures import plot_ablation, plot_discriminators, plot_sweep, plot_training
from cxrgen.results.table import Heading
from cxrgen.training.history import HISTORY, HISTORY_FILE

IDS = [f"S{number}" for number in range(8)]
STUDIES = pd.DataFrame(
    {
        "study_id": IDS,
        "findings": "The lungs are clear. There is cardiomegaly.",
        "No Finding": [True] * 4 + [False] * 4,
        "image_row": range(7, -1, -1),
    }
)
FILMS = np.arange(8, dtype=np.uint8).reshape(8, 1, 1, 1) * np.ones((2, 4, 4), np.uint8)


def curves(axes):
    return {line.get_label(): np.asarray(line.get_xydata()).tolist() for line in axes.lines}


def history(folder, kept, **metrics):
    frame = pd.DataFrame(
        {"epoch": epoch, "metric": name, "value": value, "kept": epoch == kept}
        for name, values in metrics.items()
        for epoch, value in enumerate(values)
    )
    HISTORY.write(frame, folder / HISTORY_FILE)
    return folder


def test_discriminator_figure_draws_each_ones_own_curves_and_the_epoch_kept(rule_job, tmp_path):
    kinds = ("val_{}_loss", "train_{}_loss", "val_{}_auc")
    names = [kind.format(name) for name in ("fluency", "accuracy") for kind in kinds]
    values = {name: [0, number] for number, name in enumerate([*names, "val_matched_auc"], 1)}
    files = {"history": history(tmp_path, 1, **values) / HISTORY_FILE}
    loss, area = map(curves, plot_discriminators(rule_job(files=files, seed=0)).axes)
    assert [loss[f"{name}, validation"][1][1] for name in ("fluency", "accuracy")] == [1, 4]
    assert area["accuracy: real or generated"] == [[0, 0], [1, 6]]
    assert loss["epoch kept"][0][0] == 1


def test_training_figure_goes_on_from_the_kept_epoch_and_draws_sampled_less_greedy(
    rule_job, tmp_path
):
    base = history(
        tmp_path / "base", 2, val_cider=[0, 1, 3, 2], train_loss=[4] * 4, val_loss=[5] * 4
    )
    arl = history(
        tmp_path / "arl",
        1,
        val_cider=[3, 4],
        train_sampled_reward=[1, 2],
        train_greedy_reward=[3, 1],
    )
    job = rule_job(files={"models": [base, arl]}, systems=["base", "arl"], seed=0)
    cider, _, reward = map(curves, plot_training(job).axes)
    assert cider["arl"] == [[2, 3], [3, 4]]
    assert reward["arl"] == [[0, -2], [1, 1]]


def test_ablation_bars_are_means_over_seeds(made_up, rule_job):
    values = {("ours", 0, "recall_macro"): 0.1, ("ours", 1, "recall_macro"): 0.3}
    panels = plot_ablation(rule_job(made_up(floors=["random"], seeds=[0, 1], values=values))).axes
    widths = [bar.get_width() for axes in panels for bar in axes.patches]
    assert widths == pytest.approx([0.6, 0.6, 0.2, 0.6, 0.6, 0.6])
    assert [ticks.get_xdata()[0] for ticks in panels[1].lines] == [0.1, 0.3]
    assert "mean of 2 seeds" in panels[1].get_xlabel()


def test_sweep_is_drawn_in_order_of_lambda_as_the_gain_over_its_least_score(made_up, rule_job):
    values = {("a", 0, "cider"): 0.75, ("b", 0, "cider"): 0.5, ("a", 0, "f1_macro"): 0.0}
    scores = made_up(["a", "b"], values=values)
    relative, absolute = map(curves, plot_sweep(rule_job(scores, weights={"a": 1, "b": 0})).axes)
    assert relative["CIDEr"] == [[0, 0], [1, 0.5]]
    assert absolute["CIDEr"] == [[0, 0.5], [1, 0.75]]
    assert np.isnan(relative["macro F1"])[:, 1].all()  # There is no gain over 0.


def test_examples_are_one_normal_and_three_abnormal_studies_with_their_own_films_and_reports():
    reports = pd.DataFrame({"study_id": IDS, "generated": IDS})[::-1]
    examples = choose_examples(STUDIES, FILMS, {"ours": reports}, None)
    assert [example.study_id < "S4" for example in examples] == [True, False, False, False]
    for example in examples:
        assert example.films.max() == 7 - IDS.index(example.study_id)
        assert example.columns == {
            "reference": [("The lungs are clear.", False), ("There is cardiomegaly.", True)],
            "ours": [(example.study_id, False)],
        }


def test_examples_list_the_three_likeliest_observations_in_order_and_no_mesh_term():
    likely = {"Edema": 0.6, "Fracture": 0.9, "Pneumonia": 0.2}
    probabilities = [likely.get(name, 0.1) for name in OBSERVATIONS]
    concepts = pd.DataFrame({"study_id": IDS, "unweighted": [[*probabilities, 1.0]] * 8})
    lines = choose_examples(STUDIES, FILMS, {}, concepts)[0].columns["MLC's likeliest"]
    assert [line for line, _ in lines] == ["Fracture 0.90", "Edema 0.60", "Pneumonia 0.20"]


def test_dollar_signs_in_a_report_stay_text(tmp_path):
    text = r"From $5 to $6, $\unknown{ x^2$."
    reports = pd.DataFrame({"study_id": IDS, "generated": text})
    examples = choose_examples(STUDIES, FILMS, {"ours": reports}, None)
    heading = Heading({"cohort": "own", "data": "real"})
    write_figure(lambda _: draw_examples(examples, heading), None, [tmp_path / "a.pdf"])
    printed = pdf_text(tmp_path / "a.pdf")
    assert printed.count(text) == 4
    assert "cohort: own" in printed


def test_only_strictnesses_with_room_and_a_precision_are_labelled(rule_job, tmp_path):
    curve = {
        "strictness": [0.4, 0.6, 0.8, 1, 2, 3],
        "chosen": [False, False, False, True, False, False],
        "studies": 100,
        "true": 100,
        "stated": [200, 198, 101, 100, 50, 0],
        "right": [100, 100, 90, 90, 50, 0],
    }
    CURVE.write(pd.DataFrame(curve), tmp_path / CURVE_FILE)
    drawing = plot_strictness(rule_job(files={"models": [tmp_path]}, system="grounded", seed=0))
    assert [text.get_text() for text in drawing.axes[0].texts] == ["0.4", "2"]
