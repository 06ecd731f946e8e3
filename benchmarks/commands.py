"""Every command and its Python twin, on a small and a large input, beside the bare work.

python benchmarks/commands.py NLMCXR_reports.tgz results/cohorts/iu-r2gen [--only label score]

The cohort gives the films, and its `grounded` model. Each report is three to seven of IU X-Ray's
sentences, drawn at random, so nearly all reports differ while their sentences recur. `run` has the
floors alone, on one cohort of phantoms or on ten. Each work runs in a process of its own, on one
thread. Times are CPU seconds, with start-up and Java.
"""

import argparse
import os
import random
import shlex
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import yaml
from labeler_reports import read_reports
from run_cost import measure

from cxrgen.text.sentences import split_sentences

READ_REPORTS = """
import cxrgen, pandas as pd
true, ours, theirs = (pd.read_csv(f"{name}.csv").iloc[:, 1] for name in ("true", "ours", "theirs"))
"""
PYCOCOEVALCAP = """
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

def tokens(texts):
    return PTBTokenizer().tokenize({row: [{"caption": text}] for row, text in enumerate(texts)})

wanted = tokens(true)
for written in map(tokens, (ours, theirs)):
    for metric in (Bleu(), Rouge(), Cider()):
        metric.compute_score(wanted, written)
"""
DECODE = """
import pandas as pd
from PIL import Image

for film in pd.read_csv("films.csv")["image"]:
    Image.open(film).load()
"""
BACKBONES = """
import pathlib, pandas as pd, torch
from cxrgen.methods.folder import load_model

model, studies = load_model(pathlib.Path("model")), pd.read_csv("films.csv")["study"].nunique()
with torch.inference_mode():
    for films in torch.zeros(studies, 2, *[model.image_size] * 2, dtype=torch.uint8).split(8):
        for backbone, views in zip(model.backbones, model.views):
            backbone(films[:, :views])
"""
SCORE = "cxrgen score ours.csv theirs.csv --references true.csv"


class Group(NamedTuple):
    """Works that read the same input. Each is a command line or a Python program."""

    unit: str
    sizes: tuple[int, int]
    write_input: Callable[[argparse.Namespace, int, Path], None]
    works: dict[str, str]


def write_reports(given: argparse.Namespace, count: int, folder: Path) -> None:
    sections = read_reports(given.reports)[["findings", "impression"]].to_numpy().ravel()
    sentences = [sentence for text in sections for sentence in split_sentences(text)]
    draw, ids = random.Random(count), [f"s{number}" for number in range(count)]
    for name, column in (("true", "reference"), ("ours", "generated"), ("theirs", "generated")):
        texts = [" ".join(draw.choices(sentences, k=draw.randint(3, 7))) for _ in ids]
        pd.DataFrame({"study_id": ids, column: texts}).to_csv(folder / f"{name}.csv", index=False)


def write_manifest(given: argparse.Namespace, count: int, folder: Path) -> None:
    studies = pd.read_parquet(given.cohort / "samples.parquet")
    studies = studies[studies["frontal"] != studies["lateral"]].dropna(subset="lateral")[:count]
    kept = {"study_id": "study", "patient_id": "patient", "findings": "findings"}
    films = studies.melt(list(kept), ["frontal", "lateral"], "view", "image").rename(columns=kept)
    films["image"] = [(given.cohort.parents[2] / film).resolve() for film in films["image"]]
    films.to_csv(folder / "films.csv", index=False)
    (folder / "model").symlink_to((given.cohort / "models/grounded/seed0").resolve())


def write_finished_run(_: argparse.Namespace, count: int, folder: Path) -> None:
    cohort = {"source": "phantom", "systems": ["constant"], "floors": ["constant", "random"]}
    cohorts = {f"c{number}": cohort for number in range(count)}
    (folder / "config.yaml").write_text(yaml.safe_dump({"run": [*cohorts], "cohorts": cohorts}))
    cost("cxrgen run", folder)


GROUPS = {
    "run": Group(
        "cohorts",
        (1, 10),
        write_finished_run,
        {
            "`cxrgen --help`": "cxrgen --help",
            "`cxrgen settings`": "cxrgen settings",
            "`cxrgen run`, with nothing to do": "cxrgen run",
            "`cxrgen run --dry-run`, with all to do": "cxrgen run --dry-run --forceall",
        },
    ),
    "check": Group(
        "studies",
        (10, 2500),
        write_manifest,
        {
            "`cxrgen check`": "cxrgen check films.csv",
            "`cxrgen.check`": "import cxrgen; cxrgen.check('films.csv')",
            "Bare: decoding the films": DECODE,
        },
    ),
    "predict": Group(
        "studies",
        (1, 500),
        write_manifest,
        {
            "`cxrgen predict`": "cxrgen predict model films.csv --output reports.csv",
            "`cxrgen.predict`": "import cxrgen; cxrgen.predict('model', 'films.csv')",
            "Bare: the backbones": BACKBONES,
        },
    ),
    "label": Group(
        "reports",
        (10, 30_000),
        write_reports,
        {
            "`cxrgen label`": "cxrgen label ours.csv --column generated -o labels.csv",
            "`cxrgen.label`": READ_REPORTS + "cxrgen.label(ours)",
            "`cxrgen.reward`": READ_REPORTS
            + "cxrgen.reward()(completions=list(ours), reference=list(true))",
        },
    ),
    "score": Group(
        "reports",
        (10, 30_000),
        write_reports,
        {
            "`cxrgen score --skip meteor`": f"{SCORE} --skip meteor",
            "`cxrgen.score`, likewise": READ_REPORTS
            + "cxrgen.score(ours, theirs, references=true, skip=['meteor'])",
            "`cxrgen score --only bleu,rouge_l,cider`": f"{SCORE} --only bleu,rouge_l,cider",
            "Peer: those three by pycocoevalcap": READ_REPORTS + PYCOCOEVALCAP,
        },
    ),
}


def cost(work: str, folder: Path) -> str:
    command = shlex.split(work) if work.startswith("cxrgen ") else [sys.executable, "-c", work]
    with (log := folder / "output.txt").open("w") as output:
        environment = os.environ | {"OMP_NUM_THREADS": "1"}
        used = measure(command, cwd=folder, env=environment, stdout=output, stderr=output)
    # `check` fails for bad input too, and IU X-Ray has a few films that lie on their sides.
    if used.status and "Errors: 0" not in log.read_text():
        sys.exit(f"This failed:\n{work}\n{log.read_text()}")
    return f"{used.cpu_seconds:.1f} s, {used.peak_bytes / 1e9:.2f} GB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=Path)
    parser.add_argument("cohort", type=Path)
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS)
    given = parser.parse_args()
    print("| work | inputs | small | large |\n|---|---|---|---|")
    for group in map(GROUPS.get, given.only):
        costs: dict[str, list[str]] = {name: [] for name in group.works}
        for size in group.sizes:
            with tempfile.TemporaryDirectory() as folder:
                group.write_input(given, size, Path(folder))
                for name, work in group.works.items():
                    costs[name].append(cost(work, Path(folder)))
        inputs = "{:,} and {:,} {}".format(*group.sizes, group.unit)
        for name, (small, large) in costs.items():
            print(f"| {name} | {inputs} | {small} | {large} |", flush=True)


if __name__ == "__main__":
    main()
