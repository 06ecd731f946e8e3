"""Train a system further by policy gradient."""

from pathlib import Path
from typing import TYPE_CHECKING

from cxrgen.job import optional_path
from cxrgen.systems.device import choose_device
from cxrgen.systems.folder import load_system, save_system
from cxrgen.systems.gpus import claim_device
from cxrgen.systems.settings import ReinforcedSystem
from cxrgen.training.checkpoints import Checkpoints
from cxrgen.training.policy_gradient import RewardSetup, reinforce
from cxrgen.training.settings import ReinforcementSchedule
from cxrgen.training.stored import train_once
from cxrgen.training.studies import GeneratorInputs

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def make(folder: Path, checkpoints: Checkpoints) -> None:
    setup = RewardSetup(
        ReinforcedSystem(**snakemake.params.entry),
        ReinforcementSchedule(**snakemake.params.schedule),
        optional_path(snakemake.input.discriminators),
        snakemake.params.needs["mismatched_negatives"],
        choose_device(claim_device(snakemake.config["device"], snakemake.resources)),
    )
    system = load_system(Path(snakemake.input.base), trust_code=True)
    inputs, seed = GeneratorInputs.of(snakemake.input), int(snakemake.wildcards["seed"])
    history = reinforce(system, inputs, setup, seed, checkpoints)
    save_system(system, history, folder)


train_once(snakemake, make)
