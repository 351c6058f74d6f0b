"""Leak verdicts: on generated programs with known answers, beside Memcheck, and under suppressions."""

import collections
import re
import subprocess
from pathlib import Path

import pytest
from conftest import PATIENCE
from leaky_programs import Program

WORDS = {"definitely lost": "definite", "indirectly lost": "indirect", "possibly lost": "possible",
         "still reachable": "reachable"}
BUILDS = [["-O0"], ["-O2"], ["-O1", "-no-pie"], ["-O1", "-ljemalloc"]]


def memcheck(binary, *options):
    return subprocess.run(["valgrind", "-q", "--leak-check=full", *options, binary], capture_output=True,
                          text=True, check=True, timeout=PATIENCE).stderr


def memchecks_kinds(binary, sizes):
    """A loss record has the blocks of one stack, and so of one size."""
    log = memcheck(binary, "--show-leak-kinds=all", "--undef-value-errors=no").replace(",", "")
    kinds = collections.Counter()
    for total, direct, count, words in re.findall(
            r"(\d+) (?:\((\d+) direct.*\) )?bytes in (\d+) blocks are (\w+ \w+)", log):
        if (size := int(direct or total) / int(count)) in sizes:
            kinds[size, WORDS[words]] += int(count)
    return kinds


@pytest.mark.parametrize("seed", [
    *range(len(BUILDS)), *(pytest.param(seed, marks=pytest.mark.soak) for seed in range(len(BUILDS), 60))])
def test_generated_programs(memq, seed):
    program = Program(seed, scenes=40)
    Path("leaky.cpp").write_text(program.source)
    subprocess.run(["g++", "-g", "-pthread", "leaky.cpp", "-o", "leaky", "-Wl,--no-as-needed",
                    *BUILDS[seed % len(BUILDS)]], check=True)
    rows = memq.rows(memq.profile("./leaky"), "SELECT size, kind, count(*) FROM leaks GROUP BY 1, 2")
    assert {(size, kind): count for size, kind, count in rows if size in program.sizes} == program.kinds
    # The rest are the nodes and cycles that hold those, and the runtime's.
    assert sum(count for size, kind, count in rows if kind == "possible" and size not in program.sizes) == 0

    # Memcheck takes some numbers for pointers, and so misses a few leaks. It finds no others.
    sizes = program.sizes - program.beyond_memcheck
    found = memchecks_kinds("./leaky", sizes)
    assert all(found[key] <= program.kinds[key] for key in found if key[1] in ("definite", "indirect"))
    assert sum(found[key] == program.kinds[key] for key in found) > 0.8 * len(found) > len(sizes) / 2


LOST = "SELECT size, kind FROM leaks WHERE kind <> 'reachable' ORDER BY size"


@pytest.mark.parametrize("flags", [["-O0"], ["-O2"], ["-O2", "-static-libstdc++"]], ids=" ".join)
def test_suppressions_that_memcheck_generated(memq, program, flags):
    binary = program("heap/lost_ways.cpp", *flags)
    entries = re.findall(r"^{\n.*?^}\n", memcheck(binary, "--gen-suppressions=all"), re.M | re.S)
    Path("all.supp").write_text("".join(entries))
    done = memq("run", "-o", "profile", "--suppressions=all.supp", "--", binary)
    assert "ERROR SUMMARY" not in done.stderr
    suppressed = [(size, "suppressed") for size in range(101, 108)]
    assert memq.rows("profile", LOST) == [*suppressed, (200, "indirect")]
    memq("check", "profile", "no_leaks", "possible=1")


def test_a_suppression_keeps_to_its_kinds_and_its_stack(memq, program):
    Path("some.supp").write_bytes(b"""\xef\xbb\xbf# known\r
        {\r           only if possible\r
           Memcheck:Leak\r
           match-leak-kinds: possible, reachable\r
           ...\r
           fun:main\r
        }
        {
           an inlined function
           Memcheck:Leak
           fun:calloc
           fun:*inlined*
        }""")
    profile = memq.profile(program("heap/lost_ways.cpp"), options=["--suppressions=some.supp"])
    assert [size for size, kind in memq.rows(profile, LOST) if kind == "suppressed"] == [102, 107]
    memq("check", profile, "no_leaks", status=1)


def test_an_unknown_kind_in_a_suppression_is_refused(memq):
    Path("bad.supp").write_text("{\nname\nMemcheck:Leak\nmatch-leak-kinds: certain\nfun:malloc\n}\n")
    assert "near line 4" in memq("run", "--suppressions=bad.supp", "--", "true", status=None).stderr
