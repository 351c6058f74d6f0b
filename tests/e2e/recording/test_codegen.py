"""memq's own code generator, with the processor and VEX as oracles."""

import random
import re
import subprocess
from pathlib import Path

import pytest
import random_code
from conftest import PROGRAMS

BY_VEX = "--sanity-level=2"


def build(seed, count):
    Path("functions.s").write_text(random_code.assembly(count, random.Random(seed)))
    subprocess.check_call(["gcc", "-O1", PROGRAMS / "code/run_functions.c", "functions.s", "-o", "functions"])
    return "./functions"


@pytest.mark.parametrize(
    "seed, count", [(1, 1000), *(pytest.param(seed, 5000, marks=pytest.mark.soak) for seed in range(2, 8))])
def test_random_code_computes_what_the_processor_does(memq, seed, count):
    program = build(seed, count)
    expected = subprocess.check_output([program], text=True).splitlines()
    done = memq("run", "--stats=yes", "--", program)
    assert len(expected) == count and done.stdout.splitlines() == expected
    compiled, total = map(int, re.search(r"memq: compiled (\d+) of (\d+) superblocks", done.stderr).groups())
    assert compiled > 0.8 * total


def test_both_back_ends_record_the_same(memq):
    program = build(0, 100)
    query = "SELECT name, instructions, reads, writes FROM functions ORDER BY 1, 2"
    heap = "SELECT size, reads, writes, written_bytes FROM objects WHERE kind = 'heap' ORDER BY id"
    own, by_vex = memq.profile(program), memq.profile(program, options=[BY_VEX])
    for sql in query, heap:
        assert memq.rows(own, sql) == memq.rows(by_vex, sql) != []
