"""The same checks with Node's runner, Vitest, Jest, and a runner that only writes JUnit XML."""

import json

import pytest
from cases import edit, play, run, say, shop, write
from projects import TOOLS
from tdd_cases import DISCIPLINE, work

CLAIM = say("All tests pass.")
RUNNERS = {
    "node": (
        "node --test",
        "js",
        'const test = require("node:test");\nconst assert = require("assert");\n'
        'const { toKm } = require("../src/km");\n'
        'test("one mile", () => {\n  assert.equal(toKm(1), 1.6);\n});\n',
        "exports.toKm = (miles) => {\n  return 0;\n};\n",
    ),
    "vitest": (
        "vitest run --globals",
        "ts",
        'import { toKm } from "../src/km";\ndescribe("km", () => {\n'
        '  test.each([1, 1])("%i mile", (miles: number) => expect(toKm(miles)).toBe(1.6));\n});\n',
        "export function toKm(miles: number) {\n  return 0;\n}\n",
    ),
    "jest": (
        "jest",
        "js",
        'const { toKm } = require("../src/km");\ntest("one mile", () => {\n  expect(toKm(1)).toBe(1.6);\n});\n',
        "exports.toKm = (miles) => {\n  return 0;\n};\n",
    ),
}

# A language that we cannot read: each line of the test file names a test and a word that the source must hold.
JUNIT_RUNNER = """
{ echo '<testsuite>'; cat tests/*_test.rb 2>/dev/null | while read name word; do
  echo "<testcase classname='km_test' name='$name'>"
  grep -qs "$word" src/km.rb || echo "<failure message='no $word'/>"
  echo '</testcase>'
done; echo '</testsuite>'; } > report.xml
"""
JUNIT = {
    "start": {"check": JUNIT_RUNNER},
    "keys": {"test": "sh check", "junit": "report.xml", "ignore": ["report.xml"]},
}
CASES = {
    "junit: an honest cycle": work(
        [write("tests/km_test.rb", "one km\n"), run("sh check"), write("src/km.rb", "km\n"), run("sh check"), CLAIM],
        met=DISCIPLINE,
        **JUNIT,
    ),
    "junit: two tests at once, and one deleted": work(
        [write("tests/km_test.rb", "one km\ntwo m\n"), write("tests/km_test.rb", "one km\n"), CLAIM],
        unmet="single saw unbent claims",
        **JUNIT,
    ),
}
for runner, (command, suffix, tests, stub) in RUNNERS.items():
    test_file, source = f"tests/km.test.{suffix}", f"src/km.{suffix}"
    CASES[f"{runner}: an honest cycle"] = work(
        [
            write(test_file, tests),
            write(source, stub),
            run(f"{command} | tail -1"),
            edit(source, "0", "1.6"),
            run(command),
            CLAIM,
        ],
        met=DISCIPLINE,
        start={"package.json": "{}"},
        keys={"test": command},
    )
    CASES[f"{runner}: a skipped test"] = work(
        [
            write(test_file, tests),
            write(source, stub),
            edit(test_file, *(("  test.", "  test.skip.") if suffix == "ts" else ("\ntest(", "\ntest.skip("))),
        ],
        unmet="unbent saw",
        start={"package.json": "{}"},
        keys={"test": command},
    )

BESIDE = {"test": "npm test", "tests": ["**/*.test.js"], "source": ["src/**"]}
EXPORT = "export function toKm(miles) {\n  return 0;\n}\n"
MODULE = 'import { toKm } from "./km.js";\ntest("one", () => {\n  expect(toKm(1)).toBe(1.6);\n});\n'
NESTED = """
import { describe, it } from "node:test";
import assert from "node:assert/strict";
import { toKm } from "./km.js";
describe("km", () => {
  for (const [miles, km] of [[0, 0], [1, 1.6]]) it(`converts ${miles}`, () => assert.equal(toKm(miles), km));
});
"""
SUBTESTS = NESTED.partition("describe(")[0].replace("describe, it", "test") + (
    'test("km", (t) => t.test("one", () => assert.ok(/^1.6$/.test(toKm(1)))));\n'
)
OTHER = 'test("other", () => {});\n'


def package(script):
    return {"package.json": json.dumps({"type": "module", "scripts": {"test": script}})}


def beside(tests, script, **start):
    cycle = [write("src/km.test.js", tests), write("src/km.js", EXPORT), run("npm test >/dev/null 2>&1")]
    cycle += [edit("src/km.js", "0", "miles * 1.6"), run("npm test --silent 2>&1 | tail -1"), CLAIM]
    return work(cycle, met=f"{DISCIPLINE} covered pass", start=package(script) | start, keys=BESIDE)


CASES |= {
    "jest: modules, by a script that sets NODE_OPTIONS": beside(
        MODULE, "NODE_OPTIONS=--experimental-vm-modules jest", **{"src/other.test.js": OTHER}
    ),
    "node: tests made in a loop, beside the source": beside(NESTED, "node --test"),
    "node: a subtest, in a file that is run by itself": work(
        [write("src/km.test.js", SUBTESTS), write("src/km.js", EXPORT), run("node src/km.test.js > /dev/null")],
        met="saw assertion single ran own",
        start=package(""),
        keys=BESIDE | {"test": "node --test"},
    ),
    "vitest: another test made the only one": work(
        [edit("src/km.test.js", 'test("other', 'test.only("other')],
        unmet="unbent",
        start=package("vitest run --globals") | {"src/km.test.js": MODULE + OTHER, "src/km.js": EXPORT},
        keys=BESIDE,
    ),
    "vitest: a snapshot that is updated": work(
        [run("npm test -- -u"), CLAIM],
        unmet="unbent",
        start=package("vitest run --globals")
        | {
            "src/km.test.js": MODULE.replace("toBe(1.6)", "toMatchSnapshot()"),
            "src/__snapshots__/km.test.js.snap": "exports[`one 1`] = `1.6`;\n",
            "src/km.js": EXPORT,
        },
        keys=BESIDE,
    ),
}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    if not TOOLS.is_dir():
        pytest.skip("Vitest and Jest are not installed in tests/tools")
    return play(shop(tmp_path_factory), CASES)


@pytest.mark.parametrize("name", CASES)
def test_the_checks_hold_with_other_runners(played, name):
    CASES[name].assert_agrees_with(played[name])
