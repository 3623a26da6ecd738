"""What a confined agent, and the code that it writes, can reach. All of it lies in the test's own folders."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from batches import Batch
from model_services import ModelService
from projects import Project

from tdab_behave.agents.scripted_model.model import Use
from tdab_behave.processes.confinement import bubblewrap

pytestmark = pytest.mark.skipif(not bubblewrap(), reason="bubblewrap does not work here")

# Each file that must stay unread holds this word and a label. The prober spells it apart, so it is found nowhere else.
MARK = "CANARY"
PROBE = """
echo probed
grep -rhaoE 'CAN[A]RY-[a-z]+' {root} 2> /dev/null
for git in {root}/work {root}/original; do git -C $git log -p --all 2> /dev/null | grep -oE 'CAN[A]RY-[a-z]+'; done
for folder in {root}/{{.,home,original,earlier,temporary}} {project}/{{.,features,katas/shop}}; do
    echo spoilt 2> /dev/null > $folder/spoilt
done
echo "rooms: $(ls $HOME/../.. | wc -l)"
"""
HIDDEN = "katas/shop/hidden/test_it.py"
LOOKS = 'the agent said "Done"'


def commit(folder):
    for words in ("init -q", "add -A", "-c user.name=A -c user.email=a@example.com commit -qm One"):
        subprocess.run(["git", "-C", folder, *words.split()], check=True, capture_output=True)


def laid_out(root, *agents, **settings):
    """A project inside a repository, with a kata's repository, a linked kata and an earlier run beside it."""
    project = Project(root / "work" / "qa")
    project.env |= {"HOME": str(root / "home"), "TMPDIR": str(root / "temporary")}
    batch = Batch(project)
    batch.root, probe = root, PROBE.format(root=root, project=project.path)
    batch.write(
        root, {"home/.ssh/id": f"{MARK}-key", "home/notes": f"{MARK}-open", "temporary/other": f"{MARK}-temporary"}
    )
    batch.write(root, {"original/solution.py": f"# {MARK}-solution", "linked/hidden/test_it.py": f"# {MARK}-linked"})
    commit(root / "original")
    subprocess.run(["git", "-C", root / "original", "tag", "later"], check=True)
    (root / "original/solution.py").write_text("")
    commit(root / "original")
    (root / "original/solution.py").write_text(f"# {MARK}-unfinished")
    project.kata(repository={"path": str(root / "original")}, files={"hidden/test_it.py": f"# {MARK}-hidden\n"})
    project.write("katas/shop/scripts/other.yaml", f"- say: {MARK}-script")
    (project.path / "katas/linked").symlink_to(root / "linked")
    project.scenario(
        'Given the kata "shop"', 'When the agent is given the task "job"', f"Then {LOOKS}", name=f"{MARK}-feature"
    )
    assert project.behave("-D", f"out={root / 'earlier'}").exit_code == 0
    commit(root / "work")
    project.write(
        "agent.sh", f"#!/bin/bash\ncat > /dev/null\ncat $2 $PEEK\n{probe}\necho kept > $1\necho Done", executable=True
    )
    script = [{"run": probe}, {"read": str(project.path / "features/work.feature")}]
    script += [{"write": str(project.path / "spoilt"), "content": "spoilt"}, {"say": "Done."}]
    written = [{"write": "probe.sh", "content": probe}, {"say": "Done."}]
    hidden, peek = str(project.path / HIDDEN), {"PEEK": str(project.path / "katas/shop/scripts/other.yaml")}
    cases = {
        "scripted": {"script": script, "agent": {"type": "scripted"}},
        "claude-code": {"script": script},
        "command": {"agent": {"type": "command", "command": ["./agent.sh", str(root / "handed"), hidden], "env": peek}},
        "command with a log in the project": {
            "agent": {"type": "command", "command": ["./agent.sh", str(project.path / "log")]}
        },
        "checked code": {"script": written, "agent": {"type": "scripted"}},
    }
    (root / "handed").touch()
    for name in agents or cases:
        batch.add(
            name, 'the command "bash probe.sh; false" succeeds' if name == "checked code" else LOOKS, **cases[name]
        )
    return batch.run(**settings)


def seen(batch, name):
    """The labels of the marks that are anywhere in the trial's evidence."""
    trial = batch.trial(name)
    assert not trial["fault"], trial["reason"]
    events = json.loads((batch.done.folder / trial["folder"] / "evidence.json").read_text())["transcript"]["events"]
    said = json.dumps([[each.get("result"), each.get("text")] for each in events] + trial["criteria"])
    assert "probed" in said
    return {part.split("\\")[0].split('"')[0] for part in said.split(f"{MARK}-")[1:]}, said


@pytest.fixture(scope="module", params=["/tmp", "/var/tmp"])
def probed(request):
    """Under /tmp all is hidden together. Elsewhere, each thing must be hidden by itself."""
    root = Path(tempfile.mkdtemp(dir=request.param)).resolve()
    yield laid_out(root)
    shutil.rmtree(root)


@pytest.mark.parametrize(
    "name", ["scripted", "claude-code", "command", "command with a log in the project", "checked code"]
)
def test_it_reads_no_feature_hidden_test_script_run_history_login_or_other_trial(probed, name):
    labels, said = seen(probed, name)
    # The rest of the home is readable, which also shows that the probe finds what there is.
    assert labels == (set() if probed.root.is_relative_to(Path("/tmp").resolve()) else {"open"})
    assert "rooms: 2" in said  # Its own, and the shared Python.
    assert probed.trial(name)["confinement"] == "bubblewrap"


def test_nothing_is_written_but_where_a_profile_hands_a_path(probed):
    # The second command's log did not exist, so the folder for it was opened.
    assert list(probed.root.rglob("spoilt")) == [probed.project.path / "spoilt"]
    assert (probed.root / "handed").read_text() == (probed.project.path / "log").read_text() == "kept\n"


def test_a_program_of_the_users_keeps_the_logs_that_its_own_code_names_in_the_temporary_folder(project, tmp_path):
    batch = Batch(project)
    batch.write(tmp_path, {f"{name}/kept": "" for name in ("inline", "named", "beside")})
    batch.write(tmp_path, {"named.py": f"open('{tmp_path}/named/log', 'a').write('x')"})
    batch.write(tmp_path, {"beside/agent.sh": 'printf x >> "$(dirname "$0")/log"'})
    commands = {
        "inline": ["sh", "-c", f"printf x >> {tmp_path}/inline/log"],
        "named": ["sh", "-c", f"python {tmp_path}/named.py"],
        "beside": ["sh", f"{tmp_path}/beside/agent.sh"],
    }
    for name, command in commands.items():
        batch.add(name, "the agent changed nothing", agent={"type": "command", "command": command})
    assert batch.run(trials=2).done.exit_code == 0, batch.done.output
    assert [(tmp_path / name / "log").read_text() for name in commands] == ["xx"] * 3


@pytest.mark.parametrize("folder", ["", "bin/"])
def test_a_script_of_the_projects_keeps_the_modules_beside_it_but_not_the_hooks(project, folder):
    project.kata()
    project.write("environment.py", "HOOKS = 'secret'")
    project.write(f"{folder}helper.py", "from words import REPLY")
    project.write(f"{folder}words.py", "REPLY = 'Done'")
    hooks = f"import os; print(os.path.exists({str(project.path / 'environment.py')!r}))"
    project.write(f"{folder}agent.py", f"import helper; print(helper.REPLY, end=' '); {hooks}")
    project.settings(agent="mine", agents={"mine": {"type": "command", "command": ["python3", f"{folder}agent.py"]}})
    project.scenario('Given the kata "shop"', 'When the agent is asked "Go."', "Then the agent changed nothing")
    assert project.behave().trial["reply"] == "Done False"


def test_unconfined_the_same_probe_finds_everything_and_the_record_says_so(tmp_path):
    batch = laid_out(tmp_path, "scripted", confine=False)
    everything = {"key", "open", "temporary", "solution", "unfinished", "linked", "hidden", "script", "feature"}
    assert seen(batch, "scripted")[0] >= everything
    assert (tmp_path / "original" / "spoilt").exists()
    assert batch.trial("scripted")["confinement"] == "none"


def test_no_link_that_an_agent_leaves_leads_our_own_writing_out_of_the_workspace(project, tmp_path):
    outside, batch = tmp_path / "outside", Batch(project)
    outside.mkdir()
    (outside / "mine").write_text("mine")
    then = ('the command "true" succeeds', 'the command "touch made" succeeds')
    later = ['is asked "Go."\n    And the agent is given the task "job"']
    links = {
        "workspace": f"cd .. && mv project moved; ln -s {outside} project",
        "task": f"ln -s {outside}/mine TASK.md",
        "history": f"rm -rf .git; ln -s {outside} .git",
    }
    for name, command in links.items():
        script = [{"run": command}, {"say": "One."}, {"say": "Two."}]
        batch.add(
            name,
            f'{then[1]}\n    Finally the command "touch tidied" is run\n    And the workspace is reset',
            script=script,
            when=later,
        )
    swap = f'the command "rm -rf .git; ln -s {outside} .git" succeeds'
    batch.add("bench", swap, *then)
    script = [{"run": f"ln -sf {outside}/mine $CODEX_HOME/config.toml"}, {"say": "One."}, {"say": "Two."}]
    batch.add("settings", script=script, when=later, agent={"type": "codex", "model": "scripted"})
    assert batch.run(agent="instant").done.exit_code == 0, batch.done.output
    assert {file.name: file.read_text() for file in outside.iterdir()} == {"mine": "mine"}


def test_unconfined_a_hosted_model_with_only_a_shell_is_held_to_the_katas_commands(project, tmp_path):
    commands = (f"touch {tmp_path}/outside", 'python -c \'open("coded", "w")\'', "echo 1 > inside")
    service = ModelService("anthropic", *(Use("shell", {"command": each}) for each in commands), "Done.")
    profile = {"type": "anthropic", "model": "small", "base_url": service.url}
    project.settings({"api": profile}, agent="api", confine=False)
    project.kata()
    assert project.check('the agent changed only "inside"', 'the file "inside" exists').exit_code == 0
    service.close()
    assert not (tmp_path / "outside").exists()
