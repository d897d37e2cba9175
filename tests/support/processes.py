"""Waiting for other processes, and a Dask cluster on this machine."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def dask_cluster(folder):
    """Yield an address, and a list of the scheduler and two workers. All in it end up killed."""

    def dask(program, *flags):
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", "--host", "127.0.0.1"]
        flags += ("--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", "at")
        return subprocess.Popen([*command, *flags], cwd=folder, stderr=subprocess.DEVNULL)

    processes = [dask("scheduler", "--port", "0")]
    try:
        wait_until(lambda: (folder / "at").exists() and (folder / "at").read_text().endswith("}"))
        processes += [dask("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        yield json.loads((folder / "at").read_text())["address"], processes
    finally:
        for process in processes:
            process.kill()
            process.wait()
