"""Whether the CPU time to read a report follows its length, whatever it repeats.

python benchmarks/text_growth.py [--readers label findings]

Each text is a unit repeated up to the longest report that is accepted, and to an eighth of that.
Linear time makes the growth 8, and quadratic time 64.
"""

import argparse
import gc
import itertools
import string
import time
from collections.abc import Callable, Iterator

from cxrgen.labels.contradictions import contradictions, repeats
from cxrgen.labels.findings.reader import read_findings
from cxrgen.labels.labeler import builtin_labeler
from cxrgen.labels.mesh.tagger import MeshTagger
from cxrgen.labels.sections import MAX_REPORT_CHARACTERS
from cxrgen.text.markup import clean_report
from cxrgen.text.sentences import join_words, split_words
from cxrgen.text.tokens import original_tokens, r2gen_tokens

# "@" stands for a word that is never the same twice, so that nothing is remembered.
UNITS = (
    *string.punctuation.replace("@", ""),
    *" \n\t\rx1A\u2022",
    *("\n ", " \n", "- ", "\n- ", ": ", ", ", ". ", "1.", "1 ", "0.1 ", "dr. ", "**a", "a_", "a:"),
    *("&amp;", "&amp", "<b ", "<p a=b ", "<!--", "<style>", "</td> ", "<a>", "</a>", "<@></@>"),
    *("<think>", "</think>", "<answer>", "[INST]", "<|a|>", "<pad> ", "USER: ", "assistant\n"),
    *("model ", "Describe the ", "<s>Assistant: ", "{'role': 'user', ", '{"a": ', '["a", ', "[]"),
    *("| a ", "| a |\n", "# a", "a:\n", "a:\n- b\n", "history: a\n", "edema: 4%, ", "(a "),
    *("no effusion, ", "effusion or ", "edema has resolved ", "effusion, is not seen, "),
    *(
        "heart and mediastinum enlarged, ",
        "very possibly ",
        "tube: no ",
        "left ",
        "left no effusion ",
        "nodule no ",
        "left effusion ",
    ),
    *("left effusion, no right edema, ", "@ nodule, ", "no @ nodule, ", "possible tube ", "not "),
    *("edema? ", "- edema\n", "looked for edema and found one ", "Describe the film. Is it? "),
    "<analysis>a</analysis>",
    *("any ", "any edema, ", "usually ", "edema is a ", "too dark to see ", "looked for edema, "),
    *("fluid ", "infection in ", "is seen ", "but one ", "lungs are clear ", "not normal ", "if "),
    *("No effusion. ", "Left @ effusion. No @ effusion. ", "Effusion @. No effusion in @. "),
)
# What comes before and after the run.
FRAMES = (("Edema: no, ", " effusion (a).\nx"), ('{"a": ["No 0.5 ', "</b>"))


def readers() -> dict[str, Callable[[str], object]]:
    labeler = builtin_labeler()
    return {
        "clean": clean_report,
        "words": lambda text: (join_words(split_words(text)), r2gen_tokens(text)),
        "r2gen": original_tokens,
        "label": labeler.label,
        "findings": read_findings,
        "mesh": MeshTagger().tag,
        "contradictions": lambda text: contradictions(text, labeler),
        "repeats": lambda text: repeats(text, labeler),
    }


def repeated(unit: str, length: int) -> str:
    names = map("".join, itertools.product("bcdfgklmpqvz", repeat=4))
    count = length // len(unit.replace("@", "four"))
    if "@" not in unit:
        return unit * count
    return "".join(unit.replace("@", name) for name in itertools.islice(names, count))


def cpu_seconds(read: Callable[[str], object], text: str) -> float:
    start = time.process_time()
    read(text)
    return time.process_time() - start


def measure(read: Callable[[str], object], unit: str) -> Iterator[tuple[float, float]]:
    """The seconds for the longest text, and their growth from the shorter one."""
    lengths = (MAX_REPORT_CHARACTERS // 8, MAX_REPORT_CHARACTERS)
    for before, after in FRAMES:
        short, long = (cpu_seconds(read, before + repeated(unit, n) + after) for n in lengths)
        yield long, long / max(short, 1e-4)


def main() -> None:
    known = readers()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--readers", nargs="+", choices=known, default=list(known))
    gc.disable()  # As timeit does: one full collection would swamp a short text's time.
    for name in parser.parse_args().readers:
        known[name]("No effusion.")  # This reads the rules.
        costs = sorted((*max(measure(known[name], unit)), unit) for unit in UNITS)
        print(f"{name}: the slowest of {len(UNITS)} units")
        for seconds, growth, unit in costs[:-4:-1]:
            print(f"  {unit!r:40} {seconds:6.2f} s, growth {growth:3.0f}", flush=True)
        gc.collect()


if __name__ == "__main__":
    main()
