"""A project whose `command` agent counts its starts, and does at each what the test has planned."""

from projects import Project

# Each start takes the next line of the plan: pass, fail, crash, hang or vague. Past its end, it passes.
_AGENT = """
    cat > /dev/null
    start=1
    until mkdir "$1/$start" 2> /dev/null; do start=$((start + 1)); done
    move=$(sed -n "${start}p" "$1/plan")
    case $move in
        crash) echo broken >&2; exit 1 ;;
        hang) sleep 600 ;;
    esac
    echo "${move:-pass}" | tee result.txt
"""
WORK = ('Given the kata "shop"', 'When the agent is given the task "job"')
PASSES = 'Then the file "result.txt" contains "pass"'


class Counting(Project):
    def __init__(self, path, *plan, **settings):
        super().__init__(path)
        self.tally = path.parent / "tally"
        self.tally.mkdir()
        (self.tally / "plan").write_text("".join(f"{move}\n" for move in plan))
        self.own_agent(_AGENT, self.tally, **{"jobs": 1} | settings)

    @property
    def starts(self):
        return len(list(self.tally.glob("[0-9]*")))

    def feature(self, scenarios, tags="", file="work"):
        """`scenarios` is steps by name."""
        parts = (f"  Scenario: {name}\n" + "".join(f"    {s}\n" for s in steps) for name, steps in scenarios.items())
        self.write(f"features/{file}.feature", f"{tags}\nFeature: Work\n" + "".join(parts))

    def resume(self, folder, *arguments, **options):
        run = self.tdab("resume", folder, *arguments, **options)
        assert run.folder is None
        run.folder = self.runs()[-1]
        return run


def verdicts(run):
    return {name: scenario["verdict"] for name, scenario in run.scenarios.items()}


def trial_verdicts(scenario):
    return [trial["verdict"] for trial in scenario["trials"]]
