"""One job's work in several processes of one machine, each with its own GPU if there are any."""

import logging
import multiprocessing
import os
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from tempfile import TemporaryDirectory

from cxrgen.errors import CxrgenError

PROCESSES_KEY = "processes"
# As a resource, the number reaches the job without being a part of its key.
job_processes = ContextVar(PROCESSES_KEY, default=1)


def run_processes(work: Callable[[str], None], device: str) -> None:
    """Call `work` with a device in each process, set up as Accelerate expects it.

    Call it before anything uses CUDA, which does not survive a fork.
    """
    import torch
    from torch.multiprocessing.spawn import ProcessRaisedException, start_processes

    count = job_processes.get()
    on_gpu = device != "cpu" and (device != "auto" or torch.cuda.device_count() > 0)
    if on_gpu:
        _show_gpus(int(device.partition(":")[2] or 0), count, torch.cuda.device_count())
    if count == 1:
        work("cuda" if on_gpu else "cpu")
        return
    errors, threads = multiprocessing.get_context("fork").SimpleQueue(), torch.get_num_threads()

    def process(rank: int, store: str) -> None:
        places = {"RANK": rank, "LOCAL_RANK": rank, "WORLD_SIZE": count, "LOCAL_WORLD_SIZE": count}
        places["OMP_NUM_THREADS"] = max(1, threads // count)
        # The processes share a machine, so they need no other network interface.
        os.environ |= {name: str(value) for name, value in places.items()}
        os.environ |= {"GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo"}
        torch.set_num_threads(places["OMP_NUM_THREADS"])
        if rank:
            logging.getLogger("cxrgen").setLevel(logging.ERROR)
        if on_gpu:
            torch.cuda.set_device(rank)
        torch.distributed.init_process_group(
            "nccl" if on_gpu else "gloo", store, world_size=count, rank=rank
        )
        try:
            work(f"cuda:{rank}" if on_gpu else "cpu")
        except CxrgenError as error:
            errors.put(str(error))
            raise
        torch.distributed.barrier()
        torch.distributed.destroy_process_group()

    with TemporaryDirectory() as folder:
        store = Path(folder, "store").as_uri()
        try:
            start_processes(process, (store,), count, start_method="fork")
        except ProcessRaisedException as error:
            if errors.empty():
                raise
            raise CxrgenError(errors.get()) from error
    if on_gpu:  # The store records the device that this process has started.
        torch.cuda.init()


def _show_gpus(first: int, count: int, present: int) -> None:
    """A trainer would spread one process over every GPU that it sees."""
    if first + count > present:
        raise CxrgenError(
            f"The job needs a GPU for each of its {count} processes, and PyTorch sees "
            f"{max(0, present - first)} that it may use. Lower the system's `processes`, check "
            "nvidia-smi, or set device to 'cpu'."
        )
    visible = os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(map(str, range(present))))
    os.environ["CUDA_VISIBLE_DEVICES"] = ",".join(visible.split(",")[first : first + count])
