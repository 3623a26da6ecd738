"""Suites on a real Dask scheduler and worker processes."""

import json
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from importlib.util import find_spec

import psutil
import pytest
from clusters import Cluster, is_alive
from model_services import KEY, ModelService
from projects import Project
from scale_suite import ARGUMENTS, ENVIRONMENT, TOKEN, verdicts, write_suite
from watching import eventually

pytestmark = pytest.mark.skipif(not find_spec("distributed"), reason="the extra `cluster` is not installed")

WORKERS_TOKEN = {"SHOP_TOKEN": "a-token-that-only-workers-have"}
# However slow the one worker is, the other leaves it a trial to stall in.
IN_TURN = """
def before_scenario(context, scenario, stall=before_scenario):
    stall(context, scenario)
    while "AFTER" in os.environ and "stalls" in scenario.tags and not os.path.exists(os.environ["AFTER"]):
        time.sleep(0.05)
"""
ASK = ('When the agent is asked "Go."', 'Then the agent said "Done"')


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "desk" / "shop")


@pytest.fixture
def cluster(tmp_path, project):
    with Cluster(tmp_path / "farm", project.env, tmp_path / "desk") as made:
        project.env |= made.guard
        yield made


def command(script):
    return {"instant": {"type": "command", "command": ["sh", "-c", script]}}


def test_a_cluster_that_loses_a_worker_gives_the_verdicts_of_a_local_run(project, cluster):
    write_suite(project)
    project.write(".env", "DATABASE_PASSWORD=left-at-home\n")
    project.write("steps/.env", "DATABASE_PASSWORD=left-at-home\n")
    stalled = cluster.folder / "stalled"
    project.write("environment.py", ENVIRONMENT + IN_TURN)
    doomed, survivor = (cluster.add_worker(**{part: str(stalled)}, **WORKERS_TOKEN) for part in ("STALL", "AFTER"))
    local = project.behave(*ARGUMENTS, env=TOKEN)
    with ThreadPoolExecutor() as threads:
        running = threads.submit(project.behave, *ARGUMENTS, *cluster.arguments(), "-D", "retries=0")
        eventually(lambda: stalled.exists() or running.done())
        assert not running.done(), running.result().output
        orphans = doomed.descendants
        sent = [file for file in doomed.temporary.glob("*/tmp/**/shop/**/*") if file.is_file()]
        assert {"environment.py", "kata.yaml"} <= {file.name for file in sent}
        assert ".env" not in {file.name for file in sent}
        doomed.kill()
        run = running.result()

    assert {verdict for _, verdict, _ in verdicts(local)} == {"passed", "failed", "skipped"}, local.output
    assert (run.exit_code, verdicts(run)) == (local.exit_code, verdicts(local)), run.output
    assert [each["fingerprint"] for each in run.results["scenarios"]] == [
        each["fingerprint"] for each in local.results["scenarios"]
    ]
    many = run.scenarios["Many trials"]
    assert {trial["worker"] for trial in many["trials"]} == {survivor.address}
    assert {trial["abandoned"] for trial in many["abandoned"]} == {"retried"}
    assert f"the worker {doomed.address} was lost" in many["abandoned"][0]["reason"]

    assert run.scenarios["A repository at a ref"]["trials"][0]["reply"].startswith("Done with [")
    kept = [file for file in run.folder.resolve().rglob("*") if file.is_file()]
    assert not [file for file in kept if WORKERS_TOKEN["SHOP_TOKEN"].encode() in file.read_bytes()]
    rescored = project.tdab("rescore", run.folder, *ARGUMENTS, env=TOKEN)
    assert verdicts(rescored) == verdicts(local), rescored.output

    eventually(lambda: not any(map(is_alive, orphans)) and not survivor.descendants)
    for worker in (doomed, survivor):
        eventually(lambda: not list(worker.temporary.glob("tmp*")))  # noqa: B023


def test_retries_the_budget_ctrl_c_and_a_dead_coordinator_work_as_they_do_locally(project, cluster):
    marks = cluster.folder / "marks"
    marks.mkdir()
    worker = cluster.add_worker(threads=2, MARKS=str(marks), WORKERS_KEY=KEY)
    project.write(
        "steps/own.py",
        """
        import os, time
        from pathlib import Path
        from behave import given, step
        from tdab_behave.errors import Fault

        @given("a service that fails once")
        def fails_once(context):
            if not (mark := Path(os.environ["MARKS"], "failed")).exists():
                mark.touch()
                raise Fault("overloaded", transient=True)

        @given("a long wait")
        def waits(context):
            Path(os.environ["MARKS"], f"waiting {os.getpid()}").touch()
            time.sleep(600)

        @step("it is tidied")
        def tidied(context):
            Path(os.environ["MARKS"], f"tidied {os.getpid()}").touch()
        """,
    )
    with closing(ModelService("openai", "Done.")) as service:
        paid = {"type": "openai", "model": "small", "base_url": service.url, "price": {"input": 4000, "output": 0}}
        project.settings(agents={"instant": paid | {"env": {"OPENAI_API_KEY": "${WORKERS_KEY}"}}}, jobs=1)
        project.scenario("Given a service that fails once", *ASK, tags="@trials=9")
        capped = project.behave(*cluster.arguments())
    assert (capped.exit_code, capped.scenario["verdict"]) == (3, "inconclusive"), capped.output
    assert "budget" in capped.results["stopped"]
    assert [(each["abandoned"], each["reason"]) for each in capped.scenario["abandoned"]] == [("retried", "overloaded")]
    assert ([trial["usage"]["cost"] for trial in capped.scenario["trials"]], len(service.requests)) == ([4, 4], 2)

    project.settings(agents=command("echo Done"))
    project.scenario("Given a long wait", *ASK, "Finally it is tidied", tags="@trials=3")
    for number in (signal.SIGINT, signal.SIGKILL):
        for mark in marks.iterdir():
            mark.unlink()
        behave = project.start(*cluster.arguments())
        eventually(lambda: len(list(marks.glob("waiting *"))) == 2 or behave.poll() is not None)  # noqa: B023
        beside = psutil.Process(behave.pid).children(recursive=True)
        behave.send_signal(number)
        output, _ = behave.communicate(timeout=120)
        eventually(lambda: not worker.descendants and not any(map(is_alive, beside)))  # noqa: B023
        assert len(list(marks.glob("tidied *"))) == 2, output
        if number == signal.SIGINT:
            [scenario] = json.loads((project.runs()[-1] / "results.json").read_text())["scenarios"]
            assert (behave.returncode, scenario["trials"]) == (3, []), output
            assert [each["abandoned"] for each in scenario["abandoned"]] == ["interrupted"] * 3


def test_a_worker_that_joins_late_takes_over_the_arms_of_an_experiment(project, cluster):
    project.settings(agents=command("cat CLAUDE.md"))
    project.scenario('Given the guidance "rules"', *ASK, tags="@stalls")
    project.write("rules/CLAUDE.md", "Done\n")
    project.write("../draft/CLAUDE.md", "Not yet\n")
    project.write("environment.py", ENVIRONMENT)
    stalled = cluster.folder / "stalled"
    first = cluster.add_worker(STALL=str(stalled))
    with ThreadPoolExecutor() as threads:
        arms = ("--guidance", "rules", "--guidance", "../draft")
        running = threads.submit(project.tdab, "compare", *arms, *cluster.arguments())
        eventually(lambda: stalled.exists() or running.done())
        first.kill()
        late = cluster.add_worker()
        run = running.result()
    assert (run.exit_code, "worse: The work" in run.output) == (1, True), run.output
    assert {trial["worker"] for arm in run.results["scenarios"] for trial in arm["trials"]} == {late.address}


def test_a_cluster_that_cannot_run_the_suite_is_refused_before_any_trial(project, cluster):
    def refusal(*arguments):
        run = project.behave(*arguments)
        assert (run.exit_code, run.folder) == (2, None), run.output
        assert "Traceback" not in run.output
        return run.output

    project.settings(agents={"instant": {"type": "command", "command": ["shop-agent"]}})
    project.scenario(*ASK)
    assert "is no scheduler's address" in refusal("-D", "cluster=tcp://:8786")
    assert "is no scheduler's address" in refusal("-D", "cluster=inproc://x:1")
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        assert f"no Dask scheduler could be reached at {address}" in refusal("-D", f"cluster={address}")
    assert "has no workers" in refusal(*cluster.arguments())

    for version in "12":
        program = project.write(f"../../programs/{version}/shop-agent", f"#!/bin/sh\necho {version}", executable=True)
        cluster.add_worker(PATH=f"{program.parent}:{project.env['PATH']}")
    assert 'the workers differ in the version of the agent "instant"' in refusal(*cluster.arguments())

    old = cluster.add_worker(PRETEND_VERSION="0.0.1")
    assert f"the worker {old.address}: it has tdab-behave 0.0.1" in refusal(*cluster.arguments())


def test_tls_lets_in_only_a_client_with_a_certificate(project, tmp_path):
    def certificate(name):
        key, cert = tmp_path / f"{name}.key", tmp_path / f"{name}.pem"
        make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=dask"
        subprocess.run([*make.split(), "-keyout", key, "-out", cert], check=True, capture_output=True)
        return {"KEY": str(key), "CERT": str(cert)}

    def settings(role, files):
        named = {"CA_FILE": ours["CERT"]} | {f"{role}__{kind}": file for kind, file in files.items()}
        return {f"DASK_DISTRIBUTED__COMM__TLS__{name}": file for name, file in named.items()}

    ours, other = certificate("ours"), certificate("other")
    project.settings(agents=command("echo Done"))
    project.scenario(*ASK)
    project.write(
        "environment.py", "import os\n\ndef after_all(context):\n    assert 'FOREIGN_DISK' not in os.environ\n"
    )
    env = project.env | settings("SCHEDULER", ours) | settings("WORKER", ours)
    with Cluster(tmp_path / "farm", env, tmp_path / "desk", protocol="tls") as cluster:
        project.env |= cluster.guard
        worker = cluster.add_worker()
        run = project.behave(*cluster.arguments(), env=settings("CLIENT", ours))
        without = project.behave(*cluster.arguments())
        stranger = project.behave(*cluster.arguments(), env=settings("CLIENT", other))
    assert run.scenario["verdict"] == "passed", run.output
    assert run.trial["worker"] == worker.address
    assert worker.address.startswith("tls://")
    assert run.exit_code == 3
    assert f"the worker {worker.address}: the hook after_all failed: AssertionError" in run.output
    assert without.exit_code == 2
    assert "needs certificates" in without.output
    assert stranger.exit_code == 2
    assert "other certificates" in stranger.output


def test_an_ordinary_run_imports_nothing_of_dask(project):
    project.settings(agents=command("echo Done"))
    project.scenario(*ASK)
    run = project.behave(env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in run.output.splitlines() if line.startswith("import time")}
    assert run.exit_code == 0
    assert "tdab_behave.runner.scheduling.sitting" in imported
    assert not [name for name in imported if name.startswith(("dask", "distributed", "tdab_behave.runner.cluster"))]
