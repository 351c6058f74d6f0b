"""Each recipe of examples/ci passes a good program, and points at the line of a careless change."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import PATIENCE, ROOT

LEAK = r"error: kind=definite, bytes=\d+, objects=\d+, .* \[no_leaks\]$"


@pytest.fixture(autouse=True)
def project(memq, prefix, monkeypatch):
    shutil.copytree(ROOT / "examples/ci", "my project")
    monkeypatch.chdir("my project")
    Path(".git").mkdir()
    monkeypatch.setenv("CPATH", str(prefix / "include"))
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)


def run(script, **variables):
    return subprocess.run(["sh", "-ec", script], env=os.environ | variables, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, timeout=PATIENCE)


def regress():
    Path("orders.c").write_text(Path("orders.c").read_text().replace("#ifdef REGRESSED", "#if 1"))
    manifest = Path("Cargo.toml")
    manifest.write_text(manifest.read_text() + 'default = ["regressed"]\n')


@pytest.mark.soak
def test_the_wrapper_follows_children_and_keeps_a_tests_own_status():
    run("cc -g orders.c -o good; cc -g -DREGRESSED orders.c -o bad")
    assert run("./under-memq ./good").returncode == 0
    assert run("./under-memq sh -c 'exit 77'").returncode == 77
    assert not list(Path().glob("*.memq"))
    done = run("./under-memq sh -c './good; ./bad'")
    assert done.returncode == 1 and re.search(f"^orders.c:10: {LEAK}", done.stdout, re.M), done.stdout
    assert len(list(Path().glob("sh.*.memq"))) == 1


@pytest.mark.soak
@pytest.mark.parametrize("recipe, file, line", [
    ("CMakeLists.txt", "orders.c", 10), ("meson.build", "orders.c", 10), ("Cargo.toml", "orders.rs", 4)])
def test_a_build_systems_recipe(recipe, file, line):
    command = Path(recipe).read_text().partition("\n")[0].removeprefix("# ")
    assert f"`{command.split(' && ')[-1]}`" in (ROOT / "docs/guide/ci.md").read_text()
    done = run(command)
    assert done.returncode == 0, done.stdout
    regress()
    shutil.rmtree("build", ignore_errors=True)
    done = run(command)
    [path] = set(re.findall(f"^(.*):{line}: {LEAK}", done.stdout, re.M))
    assert done.returncode and Path(path).samefile(file)
    done = run(command.split(" && ")[-1], GITHUB_ACTIONS="true")
    assert f"\n::error file={file},line={line},title=memq no_leaks::kind=definite" in done.stdout


@pytest.mark.soak
def test_the_workflow_is_valid():
    if not shutil.which("actionlint"):
        pytest.skip("needs actionlint, which conda-forge has")
    done = run("actionlint github.yml")
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.soak
def test_the_jobs_own_steps():
    import yaml  # Only the soak installs it.

    steps = yaml.safe_load(Path("github.yml").read_text())["jobs"]["memory"]["steps"]
    shutil.copytree(ROOT / "examples/ci", steps[1]["with"]["path"])

    def job():
        variables = {"GITHUB_WORKSPACE": os.getcwd(), "GITHUB_STEP_SUMMARY": "summary"}
        return [run(step["run"], **variables) for step in steps if "run" in step]

    assert [done.returncode for done in job()] == [0, 0, 0]
    regress()
    *_, check = results = job()
    assert [done.returncode for done in results] == [0, 0, 1]
    assert re.findall(r"^::error (.*?)::", check.stdout, re.M) == [
        f"file=orders.c,line=10,title=memq {rule}" for rule in ("no_leaks", "no_site_growth")]
    assert re.search(r"\+62.5 KiB .* total_of", Path("summary").read_text())
    assert len(list(Path().glob(steps[-1]["with"]["path"]))) == 2
