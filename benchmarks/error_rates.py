"""How often the paired tests find a difference that is not there, and one that is.

Two simulated systems are equally skilled, but for `gain`. A system's skill on a study also varies
with the patient, the seed and the fold. Skill decides which labels it gets right, for macro F1,
and a skewed score for each study, like CIDEr. docs/statistics.md has the main results.

Skill is in log-odds of stating a true finding. "Some" and "much" noise are standard deviations of
0.1 and 0.3, and power is measured at a gain of 0.4. Each trial has 400 resamples. Over 400 trials,
a rate of 5 in 100 has a standard error of 1.1.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.special import expit

from cxrgen.metrics.metric import Labels
from cxrgen.metrics.resampling import Floats, bootstrap_weights, patient_weights, ratio
from cxrgen.metrics.significance import SIGNIFICANCE, holm, over_patients, paired_test

PROPORTIONS = np.geomspace(0.01, 0.5, 14)
GAIN, LARGE_GAIN = 0.4, 0.8
SOME_NOISE, MUCH_NOISE = 0.1, 0.3
SYSTEMS = 30  # In a table of many claims. Each is tested against one more, on both scores.


@dataclass(frozen=True)
class Design:
    """Noises are standard deviations of skill."""

    studies_each: int = 1  # A patient's, on average.
    seeds: int = 1
    folds: int = 1
    run_noise: float = 0  # Of each trained model.
    seed_noise: float = 0  # Of each seed, in all folds alike.
    gain: float = 0
    studies: int = 500
    resamples: int = 400

    @cached_property
    def patients(self) -> NDArray[np.int64]:
        sizes = np.random.default_rng(0).geometric(1 / self.studies_each, self.studies)
        return np.repeat(np.arange(self.studies), sizes)[: self.studies]

    @cached_property
    def weights(self) -> Floats:
        """The resamples, then each fold left out."""
        left_out = self.patients % self.folds != np.arange(self.folds)[:, None]
        drawn = patient_weights(self.patients, self.resamples)
        return np.vstack([drawn, left_out]) if self.folds > 1 else drawn

    @cached_property
    def study_weights(self) -> Floats:
        return bootstrap_weights(self.studies, self.resamples, seed=0)

    def references(self, random: Generator) -> Labels:
        return (random.random((self.studies, 14)) < PROPORTIONS)[self.patients]

    def system(self, random: Generator, true: Labels, gain: float, weights: Floats) -> Floats:
        """[2 scores, seeds, rows of weights]."""
        skill = gain + random.normal(0, 0.6, self.studies)[self.patients]
        # A patient's films look alike, so half of the luck on them is the same.
        lasting = random.random(true.shape)[self.patients]
        runs = []
        for _ in range(self.seeds):
            ability = (
                skill + random.normal(0, self.run_noise, self.folds)[self.patients % self.folds]
            )
            ability += random.normal(0, self.seed_noise)
            luck = np.where(random.random(true.shape) < 0.5, lasting, random.random(true.shape))
            stated = luck < np.where(
                true, expit(ability)[:, None], PROPORTIONS * expit(-ability)[:, None]
            )
            skewed = np.exp(ability + random.normal(0, 0.8, self.studies))
            # One product, since the metrics' own code also gives scores that are not needed here.
            columns = [true & stated, (true * 1.0 + stated) / 2, skewed, np.ones(self.studies)]
            sums = weights @ np.column_stack(columns)
            f1 = ratio(sums[:, :14], sums[:, 14:28], undefined=0).mean(axis=1)
            runs.append([f1, sums[:, -2] / sums[:, -1]])
        return np.array(runs).swapaxes(0, 1)

    def p_values(self, random: Generator, by_study: bool = False) -> Floats:
        """[3 tests, 2 scores]: ours; patients alone; and patients with a bootstrap of the seeds."""
        true, weights = self.references(random), self.study_weights if by_study else self.weights
        ours, theirs = (self.system(random, true, gain, weights) for gain in (self.gain, 0))
        found = []
        patients = np.arange(self.studies) if by_study else self.patients
        for a, b in zip(ours, theirs, strict=True):
            drawn = (a - b)[:, : 1 + self.resamples]
            alone = over_patients(drawn.mean(axis=0))
            test = paired_test(a, b, patients, patients, self.folds if self.folds > 1 else 0)
            picked = np.take_along_axis(drawn, random.integers(self.seeds, size=drawn.shape), 0)
            found.append([test.p_value, alone.p_value, over_patients(picked.mean(axis=0)).p_value])
        return np.array(found).T

    def rates(self, trials: int, by_study: bool = False) -> Floats:
        random = np.random.default_rng(1)
        found = [self.p_values(random, by_study) < SIGNIFICANCE for _ in range(trials)]
        return np.asarray(np.mean(found, axis=0))


def many_claims(design: Design, trials: int, systems: int = SYSTEMS) -> Labels:
    """[trials, 3, claims]: significant by the raw p, by our Holm, and by Holm of the raw p."""
    random, found = np.random.default_rng(2), []
    for _ in range(trials):
        true = design.references(random)
        rival = design.system(random, true, 0, design.weights)
        tests = [
            over_patients(differences[0])
            for _ in range(systems)
            for differences in design.system(random, true, design.gain, design.weights) - rival
        ]
        raw, tails = np.array([[test.p_value, test.p_tail] for test in tests]).T
        found.append([raw, holm(raw, tails), holm(raw, raw)])
    return np.array(found) < SIGNIFICANCE


def designs() -> Iterator[tuple[str, Design]]:
    yield "One run", Design()
    yield "One run, 4 studies a patient", Design(studies_each=4)
    for noise, said in ((0, "no noise"), (SOME_NOISE, "some noise"), (MUCH_NOISE, "much noise")):
        for seeds in (2, 3, 5):
            yield f"{seeds} seeds, {said}", Design(seeds=seeds, run_noise=noise)
        yield f"5 folds, {said}", Design(folds=5, run_noise=noise)
    both = Design(studies_each=4, seeds=2, folds=5, run_noise=MUCH_NOISE)
    yield "5 folds, 2 seeds, much noise, 4 studies a patient", both
    shared = Design(seeds=2, folds=5, seed_noise=SOME_NOISE)
    yield "5 folds, 2 seeds, some noise that a seed's folds share", shared


def main(trials: int) -> None:
    def shown(rates: Floats) -> str:
        return ", ".join(f"{rate:.1%}" for rate in rates)

    print("| design | false positives | patients alone | seeds resampled | power |")
    for name, design in designs():
        power = replace(design, gain=GAIN).rates(trials // 4)[0]
        print("|", " | ".join([name, *map(shown, [*design.rates(trials), power])]), "|", flush=True)
    by_study = Design(studies_each=4).rates(trials, by_study=True)[0]
    print(f"4 studies a patient, but studies resampled: {shown(by_study)}")
    print(f"{2 * SYSTEMS} claims, by the raw p, by our Holm, and by Holm of the raw p")
    table = Design(resamples=1000)  # As by default, since this sets the least p-value.
    print("Any false one:", shown(many_claims(table, trials // 2).any(axis=2).mean(axis=0)))
    for gain in (GAIN, LARGE_GAIN):
        power = many_claims(replace(table, gain=gain), trials // 20).mean(axis=(0, 2))
        print(f"Power at a gain of {gain}:", shown(power))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=400)
    main(parser.parse_args().trials)
