"""What is installed beside the programs, and that uninstalling takes it all away."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from conftest import PATIENCE, ROOT


def test_the_man_page_has_every_command_and_option(memq, prefix):
    done = subprocess.run(["man", "--warnings", "-l", prefix / "share/man/man1/memq.1"], capture_output=True,
                          text=True, env=os.environ | {"MANWIDTH": "200", "LC_ALL": "C"}, check=True)
    assert done.stderr == ""
    sections = dict(re.findall(r"^   memq (\w+)\n(.*?)(?=^   memq|^[A-Z])", done.stdout, re.M | re.S))
    assert list(sections) == re.findall(r"^  ([a-z]+) ", memq("--help").stdout, re.M)
    for command, section in sections.items():
        assert set(memq(command, "--help").stdout.replace("`", "").split()) - set(section.split()) <= {
            "Usage:", "Options:", "Examples:"}


@pytest.fixture
def complete(prefix):
    def offers(line):
        words = re.findall(r"=|[^ =]+", line) + [""] * line.endswith(" ")
        script = f"""
            . /usr/share/bash-completion/bash_completion
            . {prefix}/share/bash-completion/completions/memq
            compopt() {{ :; }}
            COMP_LINE={shlex.quote(line)} COMP_POINT={len(line)} COMP_CWORD={len(words) - 1}
            COMP_WORDS=({shlex.join(words)})
            _memq
            printf '%s\\n' "${{COMPREPLY[@]}}"
        """
        return set(subprocess.check_output(["bash", "-c", script], text=True).split())

    return offers


def test_completion(memq, complete, live_habits):
    Path("old.memq").touch()
    assert complete("memq s") == {"save", "script", "shell", "sql"}
    assert complete("memq sql --ba") == {"--baseline="}
    assert complete("memq sql --baseline=o") == {"old.memq"}
    assert complete("memq sql --csv ") >= {str(live_habits.pid), "old.memq"}
    assert complete("memq script old.memq top_") == {"top_allocators"}
    assert complete("memq check --baseline old.memq old.memq no_l") == {"no_leaks"}
    assert complete("memq run --collect=l") == {"loops"}
    assert "bzip2" in complete("memq run --collect=all -- bzip")
    assert complete("memq run --collect l") == {"loops"}
    assert "bzip2" in complete("memq run -o out bzip")
    assert complete("memq run --save=pointers,s") == {"pointers,shadow"}
    assert complete("memq run --pause-at=") == {"start", "exit", "error", "traced-write"}
    assert complete("memq run --D") == {"--D1="}
    assert complete("memq run --undef-value-errors=") == {"no", "yes"}
    assert complete("memq export --metric=realloc_") == {"realloc_copied_bytes"}
    assert complete("memq merge -o o") == {"old.memq"}
    assert complete("memq sql --format=") == set("box csv json markdown line list".split())
    assert complete("memq report --format=") == set("text markdown json html".split())
    assert complete("memq export --format=") == set(
        "callgrind csv dhat dot folded massif perfetto pprof".split())


def test_uninstall_leaves_nothing(prefix, tmp_path):
    if not (prefix.parent / "Makefile").exists():
        pytest.skip("this memq is not installed in its build folder")

    def make(target):
        command = ["make", "-s", "-C", prefix.parent, target, f"DESTDIR={tmp_path}", "prefix=/usr/local"]
        subprocess.run(command, check=True, capture_output=True)
        return list(tmp_path.rglob("*"))

    assert {path.name for path in make("install")} >= {
        "memq", "memq.1", "memq.h", "memq-server", "memq.so", "picoql.pc", "libpicoql.a", "table.h",
        "tables.md"}
    assert [path for path in make("uninstall") if not path.is_dir() or path.name in ("memq", "picoql")] == []


def test_a_users_first_steps(memq):
    environment = os.environ | {"VALGRIND_LIB": memq("--tool-dir").stdout.strip()}
    script = ROOT / "tests/installed"
    assert " works for " in subprocess.check_output([script], env=environment, text=True, timeout=PATIENCE)


def test_picoql_links_into_c_and_cpp(prefix, tmp_path):
    environment = os.environ | {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}
    flags = subprocess.check_output("pkg-config --cflags --libs picoql".split(), env=environment, text=True)
    includes = "".join(f"#include <picoql/{header.name}>\n" for header in prefix.glob("include/picoql/*.h"))
    source = includes + "int main(void) { puts(picoql_error_kind_name(PICOQL_ERROR_GONE)); }"
    for compiler, language in ("gcc", "c"), ("g++", "c++"):
        subprocess.run([compiler, "-x", language, "-", "-x", "none", "-Wall", "-Wextra", "-Werror", "-o",
                        tmp_path / "user", *flags.split()], input=source, text=True, check=True)
        assert subprocess.check_output([tmp_path / "user"], text=True) == "gone\n"
