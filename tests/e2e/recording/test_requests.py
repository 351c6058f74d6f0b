"""memq.h, and Valgrind's requests for pools."""

import subprocess

import pytest

LANGUAGES = {
    "c89": ("gcc", "-std=c89", "-pedantic", "-O0"),
    "clang": ("clang", "-std=c89", "-pedantic", "-O2"),
    "c++": ("g++", "-std=c++20", "-pedantic", "-O2"),
}
FAILED = "1:-1"


def build(program, language, *more):
    compiler, *flags = LANGUAGES[language]
    return program("heap/requests.c", *flags, *more, compiler=compiler)


@pytest.mark.parametrize("language", LANGUAGES)
def test_macros(memq, program, language):
    done = memq("run", "-q", "--memq-out-file=late", "--", build(program, language))
    assert done.stdout.split() == ["0:15", "0:2", f"0:{2**40}", *[FAILED] * 4]
    assert "no such column: nonsense" in done.stderr

    named = """SELECT o.name, s.type, o.writes, o.unwritten_bytes, o.freed_at IS NULL
               FROM objects o JOIN sites s ON s.id = o.site_id WHERE o.name NOT LIKE '/%'"""
    assert memq.value("leaky", "SELECT kind FROM leaks WHERE size = 777") == "definite"
    assert memq.rows("early", named) == [("it's \"mine\"", "struct node", 10, 90, 1)]
    assert memq.rows("late", named) == [("it's \"mine\"", "struct node", 15, 65, 0)]
    assert memq.rows("early", "SELECT name, ended_at, allocs, peak_bytes - (SELECT live_bytes FROM process)"
                              " FROM phases") == [("first", None, 1, 0)]
    assert memq.rows("late", "SELECT name, instructions > 0, reads + writes > 0 FROM phases") == [
        ("first", 1, 1), ("uncounted", 1, 1), ("silent", 1, 0), ("last", 1, 1)]
    assert memq.value("late", "SELECT count(*) FROM notices WHERE kind = 'counting_off'") == 1
    assert memq.value("late", """SELECT count(DISTINCT n) FROM (
        SELECT writes AS n FROM process UNION ALL SELECT sum(writes) FROM threads UNION ALL
        SELECT sum(writes) FROM lines UNION ALL SELECT sum(writes) FROM accesses)""") == 1


@pytest.mark.parametrize("launcher, flags", [
    ([], []), (["valgrind", "-q", "--tool=none"], []), (["memq", "run", "-q", "--"], ["-DNVALGRIND"])])
def test_macros_do_nothing_elsewhere(memq, program, launcher, flags):
    output = subprocess.check_output([*launcher, build(program, "c89", *flags)], text=True)
    assert output.split() == [FAILED] * 7
    assert not (memq.folder / "early").exists()


@pytest.fixture
def pools(shared_profile, program):
    return shared_profile(program("heap/pools.c"))


def test_every_pool_request(memq, pools):
    assert memq.rows(pools, """
        SELECT name, size, freed_at IS NULL, previous_id IS id - 1, reads, writes, unwritten_bytes
        FROM objects WHERE kind = 'pool' ORDER BY id""") == [
        ("static", 10, 0, 0, 0, 1, 9),
        ("static zeroed", 20, 1, 0, 0, 5, 0),
        ("resized", 40, 0, 0, 0, 30, 0),
        ("resized", 100, 1, 1, 10, 0, 60),
        ("outer", 500, 0, 0, 50, 390, 0),
        ("inner freed", 50, 0, 0, 0, 50, 0),
        ("inner freed with outer", 60, 0, 0, 0, 60, 0),
        ("destroyed", 70, 0, 0, 0, 0, 70),
        ("trimmed away", 100, 0, 0, 0, 0, 100),
        ("inside", 100, 1, 0, 0, 0, 100),
        ("cut", 100, 0, 0, 0, 0, 100),
        ("cut", 30, 1, 1, 0, 0, 30),
        ("changed", 11, 0, 0, 0, 0, 11),
        ("changed", 22, 1, 1, 0, 0, 22),
        ("holder", 8, 1, 0, 0, 1, 0),
    ]


def test_pools_count_nothing_twice(memq, pools):
    assert memq.rows(pools, "SELECT allocs, peak_bytes FROM process") == [(2, 1077)]
    assert memq.value(pools, "SELECT writes FROM objects WHERE name = 'host'") == 500
    by_kind = "SELECT {0}, sum(writes) FROM {1} WHERE {0} IN ('pool', 'heap') GROUP BY 1"
    assert memq.rows(pools, by_kind.format("kind", "sites")) == [("heap", 500), ("pool", 537)]
    assert memq.rows(pools, by_kind.format("object_kind", "accesses")) == [("heap", 500), ("pool", 537)]
    assert memq.value(pools, "SELECT root FROM leaks WHERE size = 77") == "slots"


def test_alloc_fn_names_a_pools_caller(memq, pools, program):
    place = "SELECT function FROM objects WHERE name = 'outer'"
    assert memq.value(pools, place) == "take"
    assert memq.value(pools, place, "--alloc-fn=take") == "nested"
    assert memq.value(memq.profile(program("heap/pools.c"), options=["--alloc-fn=t?ke"]), place) == "nested"
