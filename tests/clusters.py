"""A real Dask scheduler and worker processes on loopback. Each worker has its own folders and environment.

Run as a script, this module is one of those processes.
"""

import asyncio
import subprocess
import sys

import psutil

# Every Python process of a test gets this, the product's too. What it stops, it also writes down.
GUARD = """
import os, sys

def guard(event, arguments):
    if event in ("socket.connect", "socket.bind", "socket.sendto") and isinstance(arguments[1], tuple):
        wrong = arguments[1][0] not in ("127.0.0.1", "::1")
    elif event in ("open", "os.scandir", "os.listdir") and "FOREIGN_DISK" in os.environ:
        wrong = str(arguments[0]).startswith(os.environ["FOREIGN_DISK"])
    else:
        return
    if wrong:
        with open({log!r}, "a") as log:
            print(event, arguments, sys.argv, file=log)
        raise PermissionError(f"the test forbids {{event}} {{arguments}}")

sys.addaudithook(guard)
"""

# Dask's profiler and monitors would otherwise take more time than the tests do.
QUIET = {
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "1s",
    "DASK_DISTRIBUTED__ADMIN__SYSTEM_MONITOR__INTERVAL": "1h",
    "DASK_DISTRIBUTED__SCHEDULER__HTTP__ROUTES": "[]",
    "DASK_DISTRIBUTED__WORKER__HTTP__ROUTES": "[]",
}


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Node:
    def __init__(self, folder, env, *arguments):
        self.folder, self.temporary = folder, folder / "tmp"
        self.temporary.mkdir(parents=True)
        env = env | {"HOME": str(folder), "TMPDIR": str(self.temporary)}
        with (folder / "log").open("w") as log:
            argv = [sys.executable, "-P", __file__, *map(str, arguments)]
            self.process = subprocess.Popen(argv, cwd=folder, env=env, stdout=log, stderr=log, stdin=subprocess.DEVNULL)

    @property
    def address(self):
        """Known once it is ready."""
        from watching import eventually  # Not at the top: run as a script, this module cannot see its neighbours.

        eventually(lambda: (self.folder / "address").exists() or self.process.poll() is not None)
        assert (self.folder / "address").exists(), (self.folder / "log").read_text()
        return (self.folder / "address").read_text()

    @property
    def descendants(self):
        return list(filter(is_alive, psutil.Process(self.process.pid).children(recursive=True)))

    def kill(self):
        self.process.kill()
        self.process.wait()


class Cluster:
    def __init__(self, folder, env, foreign_disk, protocol="tcp"):
        """No worker may read `foreign_disk`, where the coordinator's files are."""
        self.folder, self._foreign_disk = folder, str(foreign_disk)
        (folder / "guard").mkdir(parents=True)
        self._violations = folder / "violations"
        (folder / "guard/sitecustomize.py").write_text(GUARD.format(log=str(self._violations)))
        self.guard = {"PYTHONPATH": str(folder / "guard")}
        self._env = env | self.guard | QUIET
        self.scheduler = Node(folder / "scheduler", self._env, protocol)
        self.workers = []

    def add_worker(self, threads=2, **env):
        env = self._env | {"FOREIGN_DISK": self._foreign_disk} | env
        self.workers.append(Node(self.folder / f"node{len(self.workers)}", env, self.scheduler.address, threads))
        return self.workers[-1]

    def arguments(self):
        """For `behave`, once every worker is ready."""
        assert all(worker.address for worker in self.workers)
        return ["-D", f"cluster={self.scheduler.address}"]

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for node in (*self.workers, self.scheduler):
            node.kill()
        assert not self._violations.exists(), self._violations.read_text()


async def _serve(where, threads=None):
    import os
    from pathlib import Path

    from distributed import Scheduler, Worker

    if version := os.environ.get("PRETEND_VERSION"):
        import tdab_behave

        tdab_behave.__version__ = version
    # Left to itself, Dask finds its address by way of a public one, and serves HTTP on every interface.
    loopback = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    if threads is None:
        node = Scheduler(protocol=where, port=0, **loopback)
    else:
        node = Worker(where, nthreads=int(threads), memory_limit=0, **loopback)
    async with node:
        Path("address.partial").write_text(node.address)
        Path("address.partial").rename("address")
        await node.finished()


if __name__ == "__main__":
    asyncio.run(_serve(*sys.argv[1:]))
