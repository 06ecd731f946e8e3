"""`label`, `score` and `reward`, as commands and from Python, beside a checkout and pycocoevalcap.

python benchmarks/score_speed.py NLMCXR_reports.tgz --baseline ../release

Each report is three to seven of IU X-Ray's sentences, drawn at random, so nearly all differ. Each
work runs in a process of its own. Times are CPU seconds, with start-up and Java.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from labeler_reports import read_reports

from cxrgen.text.sentences import split_sentences

CHECKOUT = Path(__file__).resolve().parents[1]
COMMAND = "import sys; from cxrgen.cli.main import app; sys.argv[1:] = '{}'.split(); app()"
READ = """
import pandas as pd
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
SCORE = "score ours.csv theirs.csv --references true.csv"
# By name: the program, and whether the baseline runs it too.
WORKS = {
    "label, command": (COMMAND.format("label ours.csv --column generated -o labels.csv"), True),
    "label, Python": (READ + "import cxrgen; cxrgen.label(ours)", False),
    "score, command": (COMMAND.format(f"{SCORE} --skip meteor"), True),
    "score, Python": (
        READ + "import cxrgen; cxrgen.score(ours, theirs, references=true, skip=['meteor'])",
        False,
    ),
    "score --only bleu,rouge_l,cider": (
        COMMAND.format(f"{SCORE} --only bleu,rouge_l,cider"),
        False,
    ),
    "the same three by pycocoevalcap": (READ + PYCOCOEVALCAP, False),
    "reward": (
        READ + "import cxrgen; cxrgen.reward()(completions=list(ours), reference=list(true))",
        False,
    ),
}


def cost(program: str, checkout: Path, folder: Path) -> str:
    process = subprocess.Popen(
        [sys.executable, "-c", program],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(checkout / "src"), "OMP_NUM_THREADS": "1"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This program failed in {checkout}:\n{program}")
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss / 1e6:.2f} GB"


def write_reports(sentences: list[str], count: int, folder: Path) -> None:
    draw, ids = random.Random(count), [f"s{number}" for number in range(count)]
    for name, column in (("true", "reference"), ("ours", "generated"), ("theirs", "generated")):
        texts = [" ".join(draw.choices(sentences, k=draw.randint(3, 7))) for _ in ids]
        pd.DataFrame({"study_id": ids, column: texts}).to_csv(folder / f"{name}.csv", index=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=Path)
    parser.add_argument("--baseline", type=Path, help="A checkout of another commit.")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10, 3000, 30000])
    given = parser.parse_args()
    texts = read_reports(given.reports)[["findings", "impression"]].to_numpy().ravel()
    sentences = [sentence for text in texts for sentence in split_sentences(text)]
    print("| reports | work | cost | the baseline's |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        for count in given.sizes:
            write_reports(sentences, count, folder := Path(name))
            for work, (program, is_compared) in WORKS.items():
                theirs = (
                    is_compared
                    and given.baseline
                    and cost(program, given.baseline.resolve(), folder)
                )
                print(
                    f"| {count:,} | {work} | {cost(program, CHECKOUT, folder)} | {theirs or ''} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
