import difflib
import random

from tdab_behave.evidence.alignment import Alignment
from tdab_behave.evidence.changes import Change
from tdab_behave.workspace.store import Files


def change(scratch, before, after):
    return Change("a", *(Files({}, scratch.store).with_texts({"a": "\n".join(each)}) for each in (before, after)))


def versions(seed, length, kinds):
    chance = random.Random(seed)
    old = [str(chance.randrange(kinds)) for _ in range(length)]
    new = list(old)
    for _ in range(chance.randrange(20)):
        at = chance.randrange(len(new) + 1)
        new[at : at + chance.randrange(3)] = [str(chance.randrange(kinds)) for _ in range(chance.randrange(3))]
    return old, new


def test_an_alignment_turns_one_version_into_the_other():
    for seed in range(30):
        old, new = versions(seed, 500, (3, 50, 10_000)[seed % 3])
        blocks = Alignment(old, new).get_opcodes()
        assert [line for tag, a, b, c, d in blocks for line in (old[a:b] if tag == "equal" else new[c:d])] == new
        assert [line for _, a, b, _, _ in blocks for line in old[a:b]] == old


def test_a_diff_has_the_unified_format(scratch):
    for seed in range(30):
        old, new = versions(seed, 2 * seed, 50)
        assert change(scratch, old, new).diff == "\n".join(difflib.unified_diff(old, new, "a/a", "b/a", lineterm=""))


def test_only_the_edits_are_new_in_a_long_file_of_repeated_lines(scratch):
    old = [line for number in range(11_000) for line in (f"def f{number}():", "    pass  # TODO")]
    new = [line.replace("f10(", "g(").replace("f11(", "h(").replace("f9000(", "k(") for line in old]
    edited = change(scratch, old, new)
    assert edited.added_lines == [(21, "def g():"), (23, "def h():"), (18_001, "def k():")]
    assert "\n-def f9000():\n+def k():\n" in edited.diff
