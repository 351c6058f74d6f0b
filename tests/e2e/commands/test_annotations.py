"""`memq check --annotate`: violations at their files and lines."""

import os
import re
import subprocess
from pathlib import Path

import pytest

LIBRARY = "#include <stdlib.h>\nvoid *make(void) { return malloc(40); }\n"
MAIN = """void *make(void);
int main(void) {
    char *volatile block = make();
    block[40] = 1;
    block = 0;
}
"""


@pytest.fixture(autouse=True)
def outside_of_github(monkeypatch):
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)


def profile_of(memq, source, *flags):
    """The checkout `work` has the program, and builds it in `work/build` with a library from outside."""
    for folder in "work/.git", "work/build", "work/src":
        Path(folder).mkdir(parents=True)
    Path("library.c").write_text(LIBRARY)
    Path("work/src", source).write_text(MAIN)
    os.chdir("work/build")
    subprocess.run(["gcc", "-g", *flags, f"../src/{source}", "../../library.c", "-o", "app"], check=True)
    return memq.profile("./app", options=["--collect=errors"])


def annotations(memq, profile, form, *rules, status=1, **options):
    lines = memq("check", profile, f"--annotate={form}", *rules, status=status, **options).stdout.splitlines()
    return [line for line in lines[:-1] if not re.match("ok|FAIL|ERROR", line)]


def test_ready_rules_point_into_the_checkout(memq, tmp_path):
    profile = profile_of(memq, "main.c")
    rules = "no_leaks", "no_errors", "peak_budget", "max_bytes=1"
    leak, error, peak = annotations(memq, profile, "github", *rules)
    assert re.fullmatch(r"::error file=src/main.c,line=3,title=memq no_leaks::"
                        r"kind=definite, bytes=40, objects=1, site=\d+, place=make \(library.c:2\)", leak)
    assert error.startswith("::error file=src/main.c,line=4,title=memq no_errors::id=1, kind=invalid_write")
    assert re.fullmatch(r"::error title=memq peak_budget::pid=\d+, command=./app, peak_bytes=40, .*", peak)

    for folder, path in (".", tmp_path / "work/src/main.c"), ("..", "src/main.c"):
        [leak] = annotations(memq, profile, "compiler", "no_leaks", cwd=folder)
        assert leak.startswith(f"{path}:3: error: kind=definite, bytes=40") and leak.endswith(" [no_leaks]")

    Path("../.git").rmdir()
    [leak] = annotations(memq, profile, "github", "no_leaks", env=os.environ | {"GITHUB_WORKSPACE": ".."})
    assert leak.startswith("::error file=src/main.c,line=3,")
    assert annotations(memq, profile, "github", "no_leaks")[0].startswith("::error title=memq no_leaks::")
    assert annotations(memq, profile, "compiler", "no_leaks")[0].startswith(f"{tmp_path}/library.c:2: ")


def test_paths_of_a_reproducible_build(memq, tmp_path):
    profile = profile_of(memq, "main.c", f"-ffile-prefix-map={tmp_path}/work=.")
    assert annotations(memq, profile, "github", "no_leaks")[0].startswith("::error file=src/main.c,line=3,")


def test_names_stay_text(memq):
    profile = profile_of(memq, "a,b::c%0A\n.c")
    Path("r.sql").write_text("-- rule: x,y::%\nSELECT max(id) AS site_id, "
                             "'5%' || char(10, 27) || '::stop' AS a, "
                             "NULL AS b, 1.5 AS c FROM sites WHERE live_bytes = 40")
    [line] = annotations(memq, profile, "github", "r.sql")
    assert re.sub(r"site_id=\d+", "", line) == (
        r"::error file=src/a%2Cb%3A%3Ac%250A%0A.c,line=3,title=memq x%2Cy%3A%3A%25::"
        r", a=5%25%0A\x1b::stop, c=1.5")
    [line] = annotations(memq, profile, "compiler", "r.sql")
    assert r"/src/a,b::c%0A\x0a.c:3: error: " in line and line.endswith(r"a=5%\x0a\x1b::stop, c=1.5 [x,y::%]")


def test_own_rules_and_errors(memq, habits):
    Path("r.sql").write_text("-- rule: at\nSELECT 'r.sql' AS file, 7 AS line, 'why' AS note\n"
                             "-- rule: nowhere\nVALUES (1), (2), (3)\n-- rule: wrong\nSELECT\nnone")
    assert annotations(memq, habits, "compiler", "r.sql", "--limit=2", status=3) == [
        "r.sql:7: error: note=why [at]", "r.sql:3: error: column1=1 [nowhere]",
        "r.sql:3: error: column1=2 [nowhere]", "and 1 more"]
    *failures, error = annotations(memq, habits, "github", "r.sql", "--limit=0", status=3)
    assert failures == ["::error file=r.sql,line=1,title=memq at::1 violation",
                        "::error file=r.sql,line=3,title=memq nowhere::3 violations"]
    assert error.startswith("::error file=r.sql,line=7,title=memq wrong::no such column: none")
    [error] = annotations(memq, "absent", "github", "no_leaks", status=3)
    assert error.startswith("::error title=memq check::cannot open absent")
    assert "there are compiler, github" in memq("check", habits, "no_leaks", "--annotate=x", status=2).stderr
