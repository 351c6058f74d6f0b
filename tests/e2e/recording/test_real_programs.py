"""Debian's own programs do under memq what they do without it."""

import subprocess
import tempfile
from pathlib import Path

import pytest
from processes import Client, read, sockets

TOTALS = "SELECT sum(reads), sum(writes), sum(instructions) FROM {}"


def assert_adds_up(profile):
    totals = {read(profile, TOTALS.format(table))[0] for table in ("process", "functions", "threads")}
    assert len(totals) == 1
    assert read(profile, "SELECT max(total_instructions) <= (SELECT instructions FROM process) "
                         "FROM functions") == [(1,)]


@pytest.mark.parametrize("command", [
    ["perl", "-e", 'my %h; $h{$_ % 97} .= $_ for 1..9999; print length(join "", values %h), `echo child`'],
    ["/usr/bin/python3", "-S", "-c", "import _thread, os; lock = _thread.allocate_lock(); lock.acquire(); "
     "_thread.start_new_thread(lock.release, ()); lock.acquire(); print(os.system('exit 1'))"],
    ["git", "-c", "alias.hash=!git hash-object", "hash", __file__],
], ids=["perl", "python3", "git"])
def test_same_output(memq, command):
    done = memq("run", "-q", "--memq-out-file=profile", "--", *command)
    assert (done.stdout, done.stderr) == (subprocess.check_output(command, text=True), "")
    assert read("profile", "SELECT allocs > 100 FROM process") == [(1,)]
    assert_adds_up("profile")


@pytest.mark.parametrize("recipe, tools", [
    ("cp $< $@", {"make", "cp"}),
    pytest.param("gcc -c $< -o $@", {"make", "gcc", "cc1", "as"}, marks=pytest.mark.soak),
])
def test_make(memq, recipe, tools):
    Path("Makefile").write_text(f"all: a.o b.o\n%.o: %.c\n\t{recipe}\n")
    for name in "ab":
        Path(f"{name}.c").write_text(f"int {name};\n")
    assert memq("run", "-q", "--trace-children=yes", "make", "-j2").stderr == ""
    assert Path("a.o").exists() and Path("b.o").exists() and not sockets()
    commands = [read(profile, "SELECT command FROM process")[0][0] for profile in Path().glob("memq.out.*")]
    assert {Path(command.split()[0]).name for command in commands} == tools


@pytest.mark.parametrize("requests", [1000, pytest.param(100000, marks=pytest.mark.soak)])
def test_redis_is_queried_under_load(memq, requests):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "redis")
        analysis = memq.start("redis-server", "--port", 0, "--unixsocket", path, "--logfile", "log")
        memq.wait_until(path.exists, "redis to listen")
        client, seen = Client(analysis.socket), []
        with subprocess.Popen(["redis-benchmark", "-s", path, "-n", str(requests), "-r", "100000", "-t",
                               "set,get,lpush", "--csv"], stdout=subprocess.PIPE, text=True) as load:
            while load.poll() is None:
                [(allocs, by_site)] = client.ask(
                    "SELECT allocs, (SELECT sum(allocs) FROM sites WHERE kind = 'heap') FROM process")
                assert allocs == by_site
                seen.append(allocs)
            print(load.stdout.read(), len(seen), "queries")
        assert load.returncode == 0 and seen == sorted(seen) and seen[-1] > seen[0]

        def redis(*words):
            return subprocess.check_output(["redis-cli", "-s", path, *words], text=True).strip()

        assert redis("llen", "mylist") == str(requests)
        redis("bgsave")
        memq.wait_until(lambda: "rdb_bgsave_in_progress:0" in redis("info"), "the forked child")
        assert "rdb_last_bgsave_status:ok" in redis("info")
        redis("shutdown", "nosave")
    assert analysis.finish().returncode == 0
    for profile in analysis.profile, f"{analysis.profile}.1":
        assert_adds_up(profile)


def test_loops_and_flows_of_bzip2(memq):
    text = "".join(f"{number * 7919 % 10007}\n" for number in range(6000))
    Path("text").write_text(text)
    profile = memq.profile("bzip2", "-9", "text", options=["--collect=flow,loops"])
    # Its sort visits 256 x 256 buckets, and one pass takes in each byte.
    assert memq.value(profile, """SELECT count(*) FROM loops n JOIN loops l ON l.id = n.parent_id
                                  WHERE l.iterations = 256 AND n.iterations = 65536""") >= 1
    intake = f"SELECT max(carried) FROM loops WHERE iterations - entries = {len(text)}"
    assert memq.value(profile, intake) == 1
    # The sorted order, an int for each byte, passes through one of the two large blocks.
    [(fresh_bytes, size)] = memq.rows(profile, """
        SELECT max(fresh_bytes), max_size FROM flows JOIN sites ON id = site_id WHERE producer <> consumer""")
    assert size == 3600000 and fresh_bytes == pytest.approx(4 * len(text), rel=0.01)
    # Its loop over the arguments has all its work in one pass.
    assert max(row["speedup"] for row in memq.records("script", profile, "parallel_loops")) < 1.3
