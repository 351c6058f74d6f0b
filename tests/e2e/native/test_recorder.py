"""What the native recorder records, held against the Valgrind tool and programs that count themselves."""

import os
import statistics
import subprocess
from pathlib import Path

import pytest

NATIVE = ["--native"]
# libc's table of a thread's variables has one more entry, for the preloaded library.
OWN_SITES = """SELECT fingerprint, allocator, function, line, sum(allocs), sum(frees), sum(allocated_bytes)
    FROM sites WHERE kind = 'heap' AND file GLOB '*/stacks.cpp'
    AND (function, allocator) <> ('main', 'calloc') GROUP BY 1, 2, 3, 4 ORDER BY 3, 4, 1"""
VENDORS = {"jemalloc": ("mallocx", "dallocx"), "tcmalloc_minimal": ("tc_malloc", "tc_free"),
           "mimalloc": ("mi_malloc", "mi_free")}


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_sites_and_fingerprints_are_the_valgrind_tools(memq, program, level):
    built = program("native/stacks.cpp", level, "-Wno-alloc-size-larger-than")
    native, tool = memq.profile(built, options=NATIVE), memq.profile(built)
    sums = OWN_SITES.replace("function, line, sum", "0, 0, sum")
    assert memq.rows(native, sums) == memq.rows(tool, sums)
    evident = OWN_SITES.replace("GROUP BY", "AND max_size NOT IN (55, 77) GROUP BY")
    sites = memq.rows(native, evident)
    assert sites == memq.rows(tool, evident)
    assert {"wrapper", "on_signal", "fill_map", "Lasting::~Lasting"} <= {row[2] for row in sites}
    assert memq.value(native, "SELECT function FROM sites WHERE max_size = 55") == (
        "either" if level == "-O2" else "yet_another_wrapper")
    memq("check", native, "no_site_growth", "min_bytes=1000", f"--baseline={tool}")
    assert not [row for row in memq.records("diff", tool, native)
                if row["kind"] == "heap" and "wrapper" in row["place"]]


def test_a_real_programs_totals_and_fingerprints_are_the_valgrind_tools(memq):
    command = ["sqlite3", ":memory:", "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n "
               "WHERE i < 2000) SELECT count(DISTINCT hex(i)) FROM n"]
    totals = "SELECT allocs, frees, allocated_bytes, peak_bytes, live_bytes FROM process"
    sites = "SELECT fingerprint, sum(allocs) FROM sites WHERE kind = 'heap' GROUP BY 1"
    native, tool = memq.profile(*command, options=NATIVE), memq.profile(*command)
    for sql in totals, sites:
        assert memq.rows(native, sql) == memq.rows(tool, sql)


def test_num_callers_cuts_stacks(memq, program):
    built = program("native/stacks.cpp", "-O0", "-Wno-alloc-size-larger-than")
    profile = memq.profile(built, options=[*NATIVE, "--num-callers=3"])
    assert memq.value(profile, "SELECT max(depth) FROM frames JOIN sites USING (stack_id) "
                               "WHERE sites.function = 'wrapper'") == 2
    assert memq.value(profile, "SELECT count(*) FROM notices WHERE kind = 'stacks_capped'") == 1


@pytest.mark.parametrize("vendor", VENDORS)
def test_other_allocators_keep_their_blocks(memq, program, vendor):
    allocate, release = VENDORS[vendor]
    built = program("native/vendor.cpp", f"-DALLOCATE={allocate}", f"-DRELEASE={release}", f"-l{vendor}")
    plugins = [word for name in ("first", "second")
               for word in (program("native/vendor.cpp", f"-DPLUGIN={name}", "-shared", "-fPIC"), name)]
    profile = memq.profile(built, *plugins, options=NATIVE)
    assert memq.rows(profile, """SELECT function, allocated_bytes, frees FROM sites
        WHERE function IN ('use', 'first', 'second') ORDER BY 1, 2""") == [
        ("first", 8, 1), ("second", 8, 1), ("use", 100, 1), ("use", 200, 0), ("use", 300, 1), ("use", 400, 1),
        ("use", 50000, 1)]
    assert memq.value(profile, "SELECT mapped_bytes FROM process") == 0


def test_totals_are_exact_when_threads_trade_blocks(memq, program):
    done = memq("run", "-q", *NATIVE, "-o", "profile", program("native/stress.c"), 5)
    blocks, size = map(int, done.stdout.split())
    assert memq.rows("profile", """SELECT kind, sum(allocs), sum(frees), sum(allocated_bytes) FROM sites
        WHERE function = 'churn' GROUP BY 1""") == [
        ("heap", blocks, blocks, size), ("mmap", 960, 960, 480 * (4096 + 65536))]
    assert memq.rows("profile", "SELECT count(*), count(ended_at) FROM threads") == [(61, 60)]
    assert memq.rows("profile", "SELECT * FROM leaks WHERE kind <> 'reachable'") == []


def test_sampled_sums_are_unbiased(memq, program):
    """The mean error of several runs is within four standard errors of 0, for blocks and for bytes."""
    errors = []
    for _ in range(12):
        done = memq("run", "-q", *NATIVE, "--sample=1024", "-o", "profile", program("native/stress.c"), 2)
        [(allocs, size, live)] = memq.rows("profile", """SELECT sum(allocs), sum(allocated_bytes),
            sum(live_bytes) FROM sites WHERE function = 'churn' AND kind = 'heap'""")
        assert live == 0
        true_allocs, true_size = map(int, done.stdout.split())
        errors.append((allocs / true_allocs - 1, size / true_size - 1))
    # One run's standard deviations follow from the sizes: about 1% of the blocks, and 0.6% of the bytes.
    for each, deviation in zip(zip(*errors), (0.011, 0.006)):
        assert abs(statistics.mean(each)) < 4 * deviation / len(each) ** 0.5
        assert statistics.stdev(each) > 0
    assert memq.value("profile", "SELECT count(kind) FROM leaks") == 0


def test_python_frames_stand_among_the_native_ones(memq):
    Path("app.py").write_text("def make(n):\n    return bytearray(n)\n"
                              "def outer():\n    return list(map(make, [777777]))\n"
                              "kept = outer()\n")
    profile = memq.profile("/usr/bin/python3", "-S", "app.py", options=NATIVE)
    frames = memq.rows(profile, """SELECT f.language, f.function, f.line
        FROM sites s JOIN frames f USING (stack_id)
        WHERE s.max_size = 777778 AND (f.language = 'python' OR f.function = '_PyEval_EvalFrameDefault')
        ORDER BY f.depth""")
    assert [row[1:] if row[0] == "python" else "loop" for row in frames] == [
        "loop", ("make", 2), "loop", ("outer", 4), ("<module>", 5)]
    assert memq.rows(profile, "SELECT function, line FROM sites WHERE max_size = 777778") == [("make", 2)]


@pytest.mark.parametrize("options", [[], ["--sample=100"]])
def test_the_program_sees_no_change(memq, program, options):
    built = program("native/observer.c", "-lm")
    alone = subprocess.run([built], capture_output=True, text=True, check=True).stdout
    assert memq("run", "-q", *NATIVE, *options, "-o", "profile", built).stdout == alone
    assert memq.value("profile", "SELECT live_bytes FROM sites WHERE max_size = 4321") == 4321


def test_the_library_works_without_the_command(memq, program):
    library = memq("--tool-dir").stdout.strip() + "/libmemq.so"
    environment = os.environ | {"LD_PRELOAD": library, "MEMQ_OPTIONS": "-q  --memq-out-file='a b'"}
    subprocess.run([program("native/stress.c")], env=environment, check=True, capture_output=True)
    assert memq.rows("a b", "SELECT recorder, time_unit FROM process") == [("native", "nanoseconds")]


@pytest.mark.parametrize("option, message", [
    ("--collect=cache", "--collect=cache needs a run without --native"),
    ("--pause-at=main", "--pause-at=main needs a run without --native"),
    ("--sample=0", "Give a whole number from 1"),
    ("--track-fds=yes", "the native recorder has no option --track-fds=yes"),
    ("--memq-out-file=missing/p", "missing"),
])
def test_a_bad_option_stops_the_run_before_the_program(memq, option, message):
    done = memq("run", *NATIVE, option, "echo", "ran", status=125)
    assert message in done.stderr and not done.stdout


def test_sample_needs_native(memq):
    assert "memq run --native" in memq("run", "--sample=100", "true", status=125).stderr


def test_a_static_program_is_refused(memq, program):
    built = program("native/stress.c", "-static")
    Path("script").write_text(f"#!{built}\n")
    Path("script").chmod(0o755)
    for command in built, "./script":
        assert f"{built} is statically linked" in memq("run", *NATIVE, command, status=125).stderr
    assert "nothing-such: command not found" in memq("run", *NATIVE, "nothing-such", status=125).stderr


@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a file away")
def test_a_setuid_program_is_refused(memq):
    Path("app").write_bytes(Path("/bin/true").read_bytes())
    os.chown("app", 65534, 65534)
    Path("app").chmod(0o4755)
    if os.statvfs(".").f_flag & os.ST_NOSUID:
        pytest.skip("the file system ignores setuid")
    assert "app is setuid" in memq("run", *NATIVE, "./app", status=125).stderr
