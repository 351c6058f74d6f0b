"""Fixtures for tests that drive the installed `memq`, which is found on PATH.

    def test_leak(memq, program):
        profile = memq.profile(program("leaky.c"))
        assert memq.rows(profile, "SELECT kind, size FROM leaks") == [("definite", 100)]

Each test runs in a scratch directory, with a MEMQ_RUNTIME_DIR of its own.
"""

import contextlib
import functools
import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "tests/programs"
PATIENCE = 120  # Seconds after which a wait is taken for a hang.


def wait_until(condition, what):
    """Return condition()'s first true value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


def edited(profile, name, sql):
    """Copy a profile to `name`, and run a script on the copy."""
    shutil.copy(profile, name)
    with contextlib.closing(sqlite3.connect(name)) as db:
        db.executescript(sql)
    return name


def first_row(memq, target, name, parameters, columns):
    row = memq.records("script", target, name, *parameters)[0]
    return {column: row[column].split()[0] if column == "place" else row[column] for column in columns}


def run_peer(tool, command, *options):
    """The tool's log. As under memq, the libraries do not free their own blocks at exit."""
    as_it_ends = ["--run-libc-freeres=no", "--run-cxx-freeres=no"]
    subprocess.run(["valgrind", f"--tool={tool}", "--log-file=log", *as_it_ends, *options, *command],
                   stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True, timeout=PATIENCE)
    return Path("log").read_text()


def walk_through(name):
    """An example's whole output, and each box in it as a list of rows."""
    text = subprocess.check_output([ROOT / "examples" / name / "run"], text=True, timeout=PATIENCE)
    boxes = re.findall(r"┤\n(.*?)\n└", text, re.S)
    return text, [[re.findall(r"[^│ ]+", row) for row in box.split("\n")] for box in boxes]


class Analysis:
    """A program running under `memq run`, with pipes for its standard streams. It serves as a TARGET."""

    def __init__(self, process, profile):
        self.process = process  # `memq run` itself.
        self.profile = profile
        self.pid = self.socket = None  # The program's.

    def __str__(self):
        return str(self.pid)

    def read_line(self):
        return self.process.stdout.readline().rstrip("\n")

    def tell(self, line):
        """Send the program a line, and return the line that it answers."""
        print(line, file=self.process.stdin, flush=True)
        return self.read_line()

    def finish(self):
        """Close the program's input, and wait for its end and its profile."""
        stdout, stderr = self.process.communicate(timeout=PATIENCE)
        return subprocess.CompletedProcess(self.process.args, self.process.returncode, stdout, stderr)


class Memq:
    wait_until = staticmethod(wait_until)

    def __init__(self, folder):
        self.folder = folder
        self.analyses = []
        self.profiles = 0

    def __call__(self, *arguments, status=0, input="", **options):
        """Run `memq ARGUMENTS` to its end, and check its exit status unless that is None."""
        command = ["memq", *map(str, arguments)]
        done = subprocess.run(
            command, input=input, capture_output=True, errors="replace", timeout=PATIENCE, **options
        )
        assert status in (None, done.returncode), f"{command}: status {done.returncode}\n{done.stderr}"
        return done

    def records(self, command, *arguments):
        """The rows of a querying command, as dictionaries."""
        return json.loads(self(command, "--json", *arguments).stdout or "[]")

    def rows(self, target, sql, *options):
        text = self("sql", "--json", *options, target, sql).stdout or "[]"
        return json.loads(text, object_pairs_hook=lambda pairs: tuple(value for _, value in pairs))

    def value(self, target, sql, *options):
        [(value,)] = self.rows(target, sql, *options)
        return value

    def wait_for_pause(self, target):
        wait_until(lambda: self.value(target, "SELECT state FROM process") == "paused", "the pause")

    def _run_arguments(self, command, options):
        self.profiles += 1
        profile = self.folder / f"profile{self.profiles}"
        return profile, ["run", f"--memq-out-file={profile}", *options, "--", *map(str, command)]

    def profile(self, *command, options=(), **keywords):
        """Run a program to its end under memq, with tool options; return the profile's path."""
        profile, arguments = self._run_arguments(command, ["-q", *options])
        self(*arguments, **keywords)
        return profile

    def start(self, *command, options=(), **keywords):
        """Start a program under memq; return once its server answers. It is killed when the test ends."""
        profile, arguments = self._run_arguments(command, options)
        keywords = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | keywords
        process = subprocess.Popen(["memq", *arguments], text=True, start_new_session=True, **keywords)
        analysis = Analysis(process, profile)
        self.analyses.append(analysis)

        def listed():
            assert process.poll() is None, analysis.finish().stderr
            return [row for row in self.records("ps") if row["parent_pid"] == process.pid]

        row = wait_until(listed, "the analysis to start")[0]
        analysis.pid, analysis.socket = row["pid"], Path(row["socket"])
        return analysis

    def close(self):
        for analysis in self.analyses:
            with analysis.process, contextlib.suppress(ProcessLookupError):
                if analysis.process.poll() is None:
                    os.killpg(analysis.process.pid, signal.SIGKILL)


@contextlib.contextmanager
def memq_in(folder):
    # A socket's path must be short, which pytest's directories are not.
    with pytest.MonkeyPatch.context() as patch:
        runtime_dir = tempfile.mkdtemp(prefix="memq")
        patch.setenv("MEMQ_RUNTIME_DIR", runtime_dir)
        patch.setenv("MEMQ_HISTORY", str(folder / "history"))
        for sanitizer in "ASAN_OPTIONS", "UBSAN_OPTIONS":  # A server has no standard error to report on.
            patch.setenv(sanitizer, f"log_path={folder}/.sanitizer")
        suppressions = Path(__file__).with_name("leaks.supp")
        patch.setenv("LSAN_OPTIONS", f"suppressions={suppressions}:print_suppressions=0")
        patch.chdir(folder)
        try:
            with contextlib.closing(Memq(folder)) as instance:
                yield instance
            assert not "".join(report.read_text() for report in folder.glob(".sanitizer.*"))
        finally:
            shutil.rmtree(runtime_dir, ignore_errors=True)


@pytest.fixture
def memq(tmp_path):
    with memq_in(tmp_path) as instance:
        yield instance


@pytest.fixture(scope="session")
def prefix():
    """Where the memq under test is installed."""
    found = shutil.which("memq")
    assert found, "memq is not on PATH; run the tests with ./dev test"
    return Path(found).resolve().parent.parent


@pytest.fixture(scope="session")
def program(prefix, tmp_path_factory):
    """program("name.c", *flags, compiler=...) builds a file of tests/programs once; returns its path."""

    @functools.cache
    def build(name, *flags, compiler=None):
        source = PROGRAMS / name
        output = tmp_path_factory.mktemp("bin") / source.stem
        compiler = compiler or ("g++" if source.suffix == ".cpp" else "gcc")
        usual = ["-g", "-O1", "-Wall", "-Wextra", "-Werror", f"-I{prefix}/include", f"-I{PROGRAMS}"]
        usual += ["-U_GNU_SOURCE", "-D_GNU_SOURCE="]  # As a program's own #define would have it.
        subprocess.run([compiler, *usual, source, "-o", output, *flags], check=True)
        return output

    return build


@pytest.fixture(scope="session")
def shared_profile(tmp_path_factory):
    """Like Memq.profile, but run once for all the tests that ask alike. They must not change the file."""

    @functools.cache
    def run(*command, options=()):
        with memq_in(tmp_path_factory.mktemp("shared")) as instance:
            return instance.profile(*command, options=options)

    return run


@pytest.fixture
def habits(shared_profile, program):
    """A profile of habits.c, with 300 nodes in its list."""
    return shared_profile(program("habits.c"))


@pytest.fixture
def live_habits(memq, program):
    """habits.c, waiting for input with 300 nodes in its list; each line adds 100."""
    analysis = memq.start(program("habits.c"))
    assert analysis.read_line() == "ready"
    return analysis
