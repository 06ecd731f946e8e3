"""Time a training step of `tuned-vlm` beside a plain TRL script, on the same model and batch.

python benchmarks/vlm_step.py results/cohorts/iu-r2gen

It reads the cohort's first training studies. Both have the same adapter, number type, prompt and
parts of a batch. The first pass fills our cache, so the second is the one that is timed.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import datasets
import huggingface_hub
import torch
from peft import LoraConfig
from transformers import AutoModelForImageTextToText, AutoProcessor, TrainerCallback
from trl import SFTConfig, SFTTrainer

from cxrgen.images.packing import PixelCache
from cxrgen.methods.interface import Inputs
from cxrgen.methods.tuned.model import TunedModel
from cxrgen.methods.tuned.settings import TunedVlmSettings
from cxrgen.methods.tuned.supervised import SupervisedTuning
from cxrgen.runtime.device import set_cpu_precision
from cxrgen.training.packed import PackedStudies

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
PROCESSOR = {"do_image_splitting": False, "size": {"longest_edge": 512}}


class Stopwatch(TrainerCallback):
    def __init__(self):
        self.marks = [time.process_time()]

    def on_step_end(self, *_, **__):
        self.marks.append(time.process_time())


def step_seconds(trainer):
    trainer.add_callback(watch := Stopwatch())
    trainer.train()
    return watch.marks[-1] - watch.marks[-2]


def plain_trainer(stage, ours, folder):
    """With TRL's defaults, but without checkpointing, which would slow it."""
    columns = ("prompt", "completion", "images")
    examples = stage.examples(stage.train, list(range(len(stage.train))))
    dataset = datasets.Dataset.from_dict({"row": range(len(examples))}).with_transform(
        lambda batch: {name: [examples[row][name] for row in batch["row"]] for name in columns}
    )
    config = SFTConfig(
        folder,
        max_steps=2,
        per_device_train_batch_size=ours.args.per_device_train_batch_size,
        gradient_accumulation_steps=ours.args.gradient_accumulation_steps,
        activation_checkpointing=False,
        remove_unused_columns=False,
        use_cpu=True,
        bf16=False,
        save_strategy="no",
        disable_tqdm=True,
    )
    lora = ours.model.peft_config["default"]
    return SFTTrainer(
        AutoModelForImageTextToText.from_pretrained(MODEL, dtype=stage.model.dtype),
        config,
        train_dataset=dataset,
        processing_class=AutoProcessor.from_pretrained(MODEL, **PROCESSOR),
        peft_config=LoraConfig(r=lora.r, target_modules=lora.target_modules),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cohort", type=Path)
    parser.add_argument("--batch", type=int, default=16)
    parser.add_argument("--precision", choices=["bf16", "fp32"], default="bf16")
    arguments = parser.parse_args()
    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True
    set_cpu_precision(arguments.precision)
    table = PackedStudies.read(arguments.cohort / "samples.parquet", "train", []).table
    table = table[: arguments.batch].assign(image_row=range(arguments.batch))
    schedule = {"batch_size": arguments.batch, "max_epochs": 2}
    settings = TunedVlmSettings(
        model=MODEL, processor=PROCESSOR, prompt="Findings?", batch_size=4, training=schedule
    )
    with TemporaryDirectory() as folder:
        split = PackedStudies(table, [PixelCache(Path(folder), 1).read(table, 512)])
        stage = SupervisedTuning(TunedModel.untuned(settings), settings, split, split, Inputs())
        ours = stage.prepare("cpu", Path(folder), Path(folder))
        seconds = [step_seconds(ours), step_seconds(plain_trainer(stage, ours, folder))]
    print(f"{stage.model.dtype}, {torch.get_num_threads()} threads, {arguments.batch} studies")
    print("CPU-seconds a step: tuned-vlm {:.1f}, plain TRL {:.1f}".format(*seconds))


if __name__ == "__main__":
    main()
