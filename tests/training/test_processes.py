import os
import socket
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file

# The processes meet through a file, and then talk over the loopback interface alone.
PROGRAM = """
import os, sys, torch
from pathlib import Path
from accelerate import Accelerator
from tellwise.training import loop

out, rank = Path(sys.argv[1]), int(os.environ["RANK"])
torch.distributed.init_process_group("gloo", (out / "meet").as_uri(), rank=rank, world_size=2)

class Distance(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.place = torch.nn.Parameter(torch.zeros(1))

    def forward(self, target):
        return (self.place - target).square().sum() / 2

model = Distance()
job = loop.Task(
    model,
    torch.optim.SGD(model.parameters(), 0.5),
    batch=lambda number: number,
    export=lambda: (out / f"exported-by-{rank}").touch(),
    fingerprint="",
    validation=lambda: [0],
    rate=lambda step, spent: 1,
    clip=99,
)
accelerator = Accelerator(cpu=True)
loop.run(job, loop.Budget(3), out / "checkpoint.safetensors", accelerator)
print(accelerator.num_processes, model.place.item())
torch.distributed.destroy_process_group()
"""


def test_two_processes_share_the_batches_and_agree(tmp_path):
    loopback = next((name for _, name in socket.if_nameindex() if name in ("lo", "lo0")), None)
    if not loopback:
        pytest.skip("no loopback interface to hold the processes to")
    shared = {"WORLD_SIZE": "2", "GLOO_SOCKET_IFNAME": loopback, "MASTER_ADDR": "127.0.0.1"}
    processes = [
        subprocess.Popen(
            [sys.executable, "-c", PROGRAM, str(tmp_path)],
            env=os.environ | shared | {"RANK": rank, "LOCAL_RANK": rank, "OMP_NUM_THREADS": "1"},
            stdout=subprocess.PIPE,
            text=True,
        )
        for rank in "01"
    ]
    try:
        said = [process.communicate(timeout=300)[0].split()[-2:] for process in processes]
    finally:
        for process in processes:
            process.kill()
    # Halfway to the mean of batches 0 and 1, then of 2 and 3, then of 4 and 5.
    assert said == [["2", "2.9375"]] * 2
    saved = load_file(tmp_path / "checkpoint.safetensors")
    assert torch.equal(saved["place/weight"], torch.tensor([2.9375]))
    assert [path.name for path in tmp_path.glob("exported-*")] == ["exported-by-0"]
    assert len(list((tmp_path / "logs" / "checkpoint").iterdir())) == 1
