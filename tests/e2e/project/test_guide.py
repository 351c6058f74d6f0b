"""A reader who follows a page of the guide sees what it shows."""

import re
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest
from conftest import PATIENCE
from manual import PAGES, links, sh

BLOCK = re.compile(r"^```(\w*)\n((?s:.*?))^```|(?<=\n\n)((?:^    .*\n)+)", re.M)
# A command, which goes on to the next line within quotes or after a backslash; a line for the shell or the
# server; or Ctrl-D.
TYPED = re.compile(r"""^(\$ (?:\\\n|[^\n'"]|'[^']*'|"[^"]*")*|memq> .*|\d+(?=\nserved)|\^D)\n""", re.M)

# Columns that depend on the compiler, the C library or the environment.
IDS = re.compile("site|object|loop")
MEASURES = re.compile(r"at|since|growth|max_live_bytes|retained_bytes|KiB|"
                      r"\w*instructions|\w*misses|share|of_accesses|speedup")


def roughly(number):
    return pytest.approx(float(number), rel=0.15)


def comparable(column, cell, measure):
    if IDS.fullmatch(column):
        return cell.isdigit()
    if MEASURES.fullmatch(column) and (number := re.fullmatch(r"([\d.]+)%?", cell)):
        return measure(number[1])
    if column == "reads" and cell:  # Each processor has its own strlen.
        return round(int(cell), -3)
    return bool(cell) if column == "heap" else cell  # The timeline's bar draws a measure.


def steady(output, measure):
    """The words or cells of each line, in a form that compares equal across machines."""
    lines, columns = [], []
    for line in re.sub(r"[\d,]+ instructions|loop = \d+|site=\d+", "", output).splitlines():
        if line.startswith("┌"):
            columns = []
        elif line.startswith("│"):
            cells = [cell.strip() for cell in line.split("│")]
            lines.append([comparable(*pair, measure) for pair in zip(columns, cells)] or cells)
            columns = columns or cells
        elif not line.startswith(("├", "└")):
            lines.append(line.split())
    return lines


class Reader:
    """Has a terminal for a server, one for the shell, and one for all else."""

    def __init__(self, memq):
        self.memq = memq
        self.server = self.shell = None

    def type(self, line):
        """Return what the line prints."""
        if server := re.fullmatch(r"\$ memq run -q (-o .+) -- (\./sessions|\./search|\S+ pages\.py)", line):
            self.server = self.memq.start(*server[2].split(), options=["-q", *server[1].split()])
        elif line == "$ memq shell":
            self.shell = subprocess.Popen(
                ["memq", "shell"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        elif line == "^D":
            self.shell.communicate(timeout=PATIENCE)
            assert self.shell.returncode == self.server.finish().returncode == 0
        elif line.startswith("$ "):
            return sh(line.removeprefix("$ "))
        elif line.startswith("memq> "):
            return self.ask_shell(line.removeprefix("memq> "))
        else:
            return self.server.tell(line)
        return ""

    def ask_shell(self, line):
        print(line, ".mode list", "SELECT 'over';", ".mode box", sep="\n", file=self.shell.stdin, flush=True)
        output = ""
        while (row := self.shell.stdout.readline()) not in ("over\n", ""):
            output += row
        return output


def apply_diff(diff):
    old, new = ("".join(line[1:] for line in diff.splitlines(True) if line[0] != sign) for sign in "+-")
    [source] = [path for path in Path().glob("*.c") if path.read_text().count(old) == 1]
    source.write_text(source.read_text().replace(old, new))


@pytest.mark.parametrize("page", [page for page in PAGES if page.startswith("docs/guide/")])
def test_a_page_shows_what_happens(memq, prefix, monkeypatch, page):
    monkeypatch.setenv("CPATH", str(prefix / "include"))
    for path, _ in links(page):
        if path.suffix in (".c", ".py", ".sql"):
            shutil.copy(path, ".")
    reader = Reader(memq)
    blocks = BLOCK.findall(PAGES[page])
    assert blocks[0][2], "a page opens with a session"
    for language, code, transcript in blocks:
        if language == "diff":
            apply_diff(code)
        untyped, *steps = TYPED.split(textwrap.dedent(transcript))
        assert not untyped
        for line, shown in zip(steps[::2], steps[1::2]):
            output = reader.type(line)
            assert steady(output, float) == steady(shown, roughly), f"{line}\n{output}"
