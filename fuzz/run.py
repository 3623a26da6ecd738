"""Fuzz one parser: pip install atheris; python fuzz/run.py TARGET [libFuzzer's options, such as -max_total_time=60]

The targets are transcript, output, shell, judge and claims. A finding is written to the working folder.
"""

import json
import random
import re
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["tdab_behave"]):
    from seeds import SEEDS
    from targets import TARGETS

    from tdab_behave.checks.registry import all_checks
    from tdab_behave.transcripts.recordings import _readers

    all_checks(), _readers()

_ODD = (None, True, -1, 1e308, 10**30, "", " ", "/", "\0", "\ud800", "../..", [], [None], [[]], [{}], {}, {"type": "x"})


def _places(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield value, key
        yield from _places(item)


def mutate_records(data, most, seed):
    """Changing bytes mostly gives lines that are no JSON, so this changes values and the order of lines as well."""
    chance, lines = random.Random(seed), data.splitlines(keepends=True) or [b""]
    at = chance.randrange(len(lines))
    try:
        record = json.loads(lines[at])
        holder, key = chance.choice(places := list(_places(record)))
    except (ValueError, IndexError, RecursionError):
        return atheris.Mutate(data, most)
    other, its = chance.choice(places)
    match chance.randrange(8):
        case 0:
            return atheris.Mutate(data, most)
        case 1:
            lines.insert(chance.randrange(len(lines)), lines.pop(at) if chance.random() < 0.5 else lines[at])
            return b"".join(lines)[:most]
        case 2:
            del holder[key]
        case 3:
            holder[key] = json.loads(json.dumps(other[its]))
        case 4 | 5 if isinstance(holder[key], str):
            holder[key] = atheris.Mutate(holder[key].encode(errors="replace") or b" ", 2000).decode(errors="replace")
        case _:
            holder[key] = chance.choice(_ODD)
    lines[at] = json.dumps(record).encode() + b"\n"
    return b"".join(lines)[:most]


def main(name, *options):
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(SEEDS[name]):
            Path(corpus, str(number)).write_bytes(seed)
        # A regular expression gives the fuzzer no coverage to follow, so it is handed the words of the seeds.
        words = {word for seed in SEEDS[name] for word in re.findall(rb"\w{2,20}|[^\w\s]{1,4}", seed)}
        (known := Path(corpus, "words")).write_text(
            "".join('"' + "".join(f"\\x{byte:02x}" for byte in word) + '"\n' for word in sorted(words))
        )
        arguments = [sys.argv[0], f"-dict={known}", "-timeout=10", "-max_len=40000", *options, corpus]
        mutator = {"custom_mutator": mutate_records} if name == "transcript" else {}
        atheris.Setup(arguments, TARGETS[name], **mutator)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
