"""Runs samples/slurm on a real Slurm of one node, whose daemons listen on loopback only."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from batches import (
    env_with_program,
    files_in,
    inputs_with,
    leftovers,
    mishap,
    save_numbered,
    wait_until,
)

pytestmark = pytest.mark.slurm

CONFIGURATION = """
ClusterName=imgfilter
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket={home}/munge.socket,cred_expire=5
SlurmUser=root
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/pgid
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=24
PartitionName=all Nodes=localhost Default=YES
"""


def free_ports():
    with socket.socket() as first, socket.socket() as second:
        first.bind(("127.0.0.1", 0))
        second.bind(("127.0.0.1", 0))
        return first.getsockname()[1], second.getsockname()[1]


def listening_addresses(port):
    """In the kernel's hexadecimal."""
    tables = (path.read_text() for path in Path("/proc/net").glob("tcp*"))
    rows = [line.split() for table in tables for line in table.splitlines()]
    return {row[1][:-5] for row in rows if row[1].endswith(f":{port:04X}") and row[3] == "0A"}


@contextmanager
def daemon(env, *command):
    # Slurm binds to the address of the host's name, so the daemon gets a name of its own.
    renamed = ["unshare", "--uts", "sh", "-c", 'hostname localhost && exec "$@"', "-"]
    with subprocess.Popen([*renamed, *command], env=env) as process:
        try:
            yield
        finally:
            process.terminate()


@pytest.fixture
def slurm(imgfilter, tmp_path_factory):
    """Runs a command against the cluster, and returns what it prints."""
    if os.geteuid() != 0 or not all(map(shutil.which, ["munged", "slurmctld", "slurmd"])):
        pytest.skip("needs root, slurm-wlm and munge")
    home, ports = tmp_path_factory.mktemp("slurm"), free_ports()
    (home / "slurm.conf").write_text(CONFIGURATION.format(home=home, ports=ports))
    (home / "munge.key").write_bytes(os.urandom(128))
    (home / "munge.key").chmod(0o600)
    env = {key: value for key, value in env_with_program(imgfilter).items() if "SBATCH" not in key}
    env["SLURM_CONF"] = str(home / "slurm.conf")

    def run(*command):
        words = list(map(str, command))
        return subprocess.check_output(words, cwd=imgfilter.folder, env=env, text=True).strip()

    munge_files = [f"--{kind}-file={home}/munge.{kind}" for kind in ("key", "pid", "seed")]
    with ExitStack() as running:
        munge = ("munged", "--foreground", "--force", f"--socket={home}/munge.socket")
        running.enter_context(daemon(env, *munge, *munge_files))
        wait_until((home / "munge.socket").exists)
        running.enter_context(daemon(env, "slurmctld", "-D"))
        running.enter_context(daemon(env, "slurmd", "-D"))
        wait_until(lambda: all(map(listening_addresses, ports)))
        assert [listening_addresses(port) for port in ports] == [{"0100007F"}] * 2
        yield run
        run("scancel", "--user=root")
        wait_for_empty_queue(run)


def wait_for_empty_queue(slurm):
    wait_until(lambda: not slurm("squeue", "--noheader") or time.sleep(0.5), seconds=240)


def test_a_job_array_survives_a_requeue_and_a_bad_file(imgfilter, tmp_path, slurm):
    names = save_numbered(tmp_path / "in", 240, unlucky=[200])
    chain = (mishap(imgfilter), "kind=crash")
    imgfilter("batch", *chain, "in", "-o", "right", "--table", "right/table.csv", status=1)

    submit = imgfilter.root / "samples/slurm/submit.sh"
    array, join = slurm(submit, 3, "in", "out", *chain, "pause=600").split()
    records = tmp_path / "out/.imgfilter/1-of-3.resume"
    wait_until(lambda: records.exists() and ".png" in records.read_text())
    slurm("scontrol", "requeue", f"{array}_1")
    wait_for_empty_queue(slurm)

    assert "Restarts=1" in slurm("scontrol", "show", "job", f"{array}_1")
    assert "JobState=COMPLETED" in slurm("scontrol", "show", "job", join)
    resumed = inputs_with("skipped", tmp_path / "out/parts/1.jsonl")
    assert set() < set(resumed) < set(names[80:160])
    assert inputs_with("failed", tmp_path / "out/parts/2.jsonl") == [names[200]]
    shutil.rmtree(tmp_path / "out/parts")
    assert files_in(tmp_path / "out") == files_in(tmp_path / "right")
    assert leftovers(tmp_path) == []
