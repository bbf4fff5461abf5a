"""Starts a Slurm of one node, and runs a pipeline on it. It needs namespaces of its own."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

from datatrove.executor import SlurmPipelineExecutor
from datatrove.pipeline.readers import JsonlReader

from morphpiece import Tokenizer
from morphpiece.datatrove import MorphPieceDocumentTokenizer, WordCounter

CONFIGURATION = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
StateSaveLocation={0}
SlurmdSpoolDir={0}
SlurmctldPidFile={0}/slurmctld.pid
SlurmdPidFile={0}/slurmd.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=main Nodes=localhost Default=YES State=UP
"""


def wait_until(command, expected):
    while (
        subprocess.run(command.split(), capture_output=True, text=True).stdout.strip() != expected
    ):
        time.sleep(0.5)


def main(folder, tokenizer, tasks):
    assert os.getpid() == 1, "run this through test_datatrove.py"
    socket.sethostname("localhost")
    for command in ("ip link set lo up", "ip addr add 127.0.0.2/8 dev lo"):
        subprocess.run(command.split(), check=True)
    state = Path(folder, "slurm")
    state.mkdir()
    (state / "slurm.conf").write_text(CONFIGURATION.format(state))
    os.environ["SLURM_CONF"] = str(state / "slurm.conf")
    daemons = [subprocess.Popen([name, "-D"]) for name in ("slurmctld", "slurmd")]
    wait_until("sinfo --noheader --format=%T", "idle")
    SlurmPipelineExecutor(
        [
            JsonlReader(f"{folder}/in"),
            WordCounter(f"{folder}/counts"),
            MorphPieceDocumentTokenizer(f"{folder}/out", Tokenizer.load(tokenizer)),
        ],
        tasks=int(tasks),
        time="00:05:00",
        partition="main",
        logging_dir=f"{folder}/logs",
        env_command=f'export PATH="{Path(sys.executable).parent}:$PATH"',
    ).run()
    wait_until("squeue --noheader", "")
    for daemon in daemons:
        daemon.terminate()
        daemon.wait()


if __name__ == "__main__":
    main(*sys.argv[1:])
