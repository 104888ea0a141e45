"""A Slurm cluster of one node. It has no authentication, so it lives in a network namespace that has only loopback."""

import os
import subprocess
import time
from contextlib import ExitStack, contextmanager

from support.programs import BUILD, program, run

CONFIGURATION = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=pmix
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
MailProg=/bin/true
TmpFS={folder}
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=localhost Default=YES
"""


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.1)


class Cluster:
    def __init__(self, folder, namespace_owner):
        self.enter = ["nsenter", "--target", str(namespace_owner), "--net", "--uts"]
        self.environment = {
            "SLURM_CONF": str(folder / "slurm.conf"),
            "PATH": os.pathsep.join([str(BUILD / "bin"), os.environ["PATH"], "/usr/sbin"]),
            "OMPI_MCA_pml": "ob1",
            "OMPI_MCA_btl": "self,vader",
        }

    def run(self, *command, **options):
        return run(*self.enter, *command, env=self.environment, **options)

    def jobs(self):
        return self.run("squeue", "--noheader", "--format=%i").stdout.split()

    def cancel_all(self):
        for job in self.jobs():
            self.run("scancel", job)
        wait_until(lambda: not self.jobs())


@contextmanager
def started(*command, **options):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def slurm_cluster(folder):
    """Needs root."""
    (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder))
    for name in ("state", "spool"):
        (folder / name).mkdir()
    # Slurm resolves no name while 127.0.0.1 is the only address.
    prepare = "ip link set lo up && ip address add 127.0.0.2/8 dev lo && hostname localhost && echo ready"
    prepare += " && exec sleep infinity"
    with ExitStack() as stack:
        owner = stack.enter_context(
            started(program("unshare"), "--net", "--uts", "sh", "-c", prepare, stdout=subprocess.PIPE)
        )
        assert owner.stdout.readline() == b"ready\n"
        cluster = Cluster(folder, owner.pid)
        for daemon in ("slurmctld", "slurmd"):
            environment = os.environ | cluster.environment
            stack.enter_context(started(*cluster.enter, daemon, "-D", env=environment, stderr=subprocess.DEVNULL))
        wait_until(lambda: cluster.run("sinfo", "--noheader", "--format=%t", status=None).stdout == "idle\n")
        stack.callback(cluster.cancel_all)
        yield cluster
