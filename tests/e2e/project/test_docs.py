"""The manual matches the product: its examples run, and what it names and links to exists."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import PATIENCE, ROOT

PAGES = {
    str(path.relative_to(ROOT)): path.read_text()
    for pattern in ("*.md", "docs/**/*.md", "examples/*/*.md")
    for path in sorted(ROOT.glob(pattern))
}
FENCED = re.compile(r"^```.*?^```\n", re.M | re.S)
OPTION = re.compile(r"(?<![\w-])--[A-Za-z][\w-]*")
SQL_EXAMPLE = re.compile(
    r"""^```sql\n(.*?)^```
      | memq>\ ((?:SELECT|WITH)\ .*?;)$
      | '((?:SELECT|WITH)\ [^']*)'
      | "((?:SELECT|WITH)\ [^"]*)"
      | `((?:SELECT|WITH)\ [^`]*)`""",
    re.M | re.S | re.X,
)


def sql_in(text):
    return ["".join(groups) for groups in SQL_EXAMPLE.findall(text)]


def sh(command):
    """What a terminal would show of a command line that succeeds."""
    done = subprocess.run(command, shell=True, text=True, timeout=PATIENCE,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert done.returncode == 0, f"{command}\n{done.stdout}"
    return done.stdout


def test_no_query_escapes():
    escaped = [
        f"{page}: {line}"
        for page, text in PAGES.items()
        for line in re.findall(r".*(?:SELECT(?!`)|\bselect\b.*\bfrom\b).*", SQL_EXAMPLE.sub("", text))
    ]
    assert not escaped, "put SQL in a ```sql block, in quotes or after memq>"


def needs_merging(sql):
    return re.search(r"\bprocess_\w", sql)


def ask(memq, target, *queries):
    return memq("sql", "--list", "--baseline=old.memq", target, input="\n;\n".join(queries)).stdout


# What the cookbook's prose says of each recipe's output.
ANSWERS = {
    "Why does my server grow?": r"(?s)print_receipt.*take_order [^\n]* 990 │ history",
    "What is the heap at its peak?": r"main > take_order\|1039840",
    "Who leaks, and who holds the rest?": r"(?s)reachable\|history\|990\|.*definite\|\|10\|10240",
    "Which buffers are too large?": r"print_receipt .* 1024 │ +1014 ",
    "Which allocations can I remove?": r"print_receipt .*\|1000\|32\|1\|",
    "Who reads what this function writes?": r"sell +│ mark_up .* 84000 │ +8000 │ +8000 ",
    "Which fields are cold?": r"(?s)description\[112\]; +│ +8 │ +112 │ +0 │ +0 .*supplier;[^\n]* 0 │ +2000 ",
    "Where is the heap misused?": r"invalid_read\|1\|sum_prices",
    "Why the cache misses?": r"mark_up .*\|struct product\|\d+\|strided 136",
    "Do my threads share cache lines?": r"shelves_counted +│ +1 │ +\d │ +1 ",
    "Which loop can run in parallel?": r"┤\n.* mark_up ",
    "What does a global keep that nothing has read?": r"history\|print_receipt .*\|990\|",
    "Which fields does the line with the most misses need?": r"\|price\|0\|.*\n.*\|stock\|120\|",
    "Which lines write a field that nothing reads?": r"\|supplier\|.*\n.*\|receipt\|",
}


def follow_cookbook(memq):
    shutil.copy(ROOT / "examples/cookbook/shop.c", ".")
    parts = re.split(r"^### (.*)", PAGES["docs/guide/cookbook.md"], flags=re.M)
    recipes = dict(zip(["", *parts[1::2]], parts[::2]))
    outputs = dict.fromkeys(recipes, "")
    for title, text in recipes.items():
        for command in re.findall(r"^    (\S.*)", FENCED.sub("", text), re.M):
            output = sh(command)
            assert "│" in output or not command.startswith(("memq script", "memq diff")), command
            outputs[title] += output
    for title, text in recipes.items():
        for sql in sql_in(text):
            rows = ask(memq, "all.memq" if needs_merging(sql) else "shop.memq", sql)
            assert rows, sql
            outputs[title] += rows
    for title, answer in ANSWERS.items():
        assert re.search(answer, outputs[title]), f"{title}\n{outputs[title]}"


def test_recipes_answer_and_every_query_runs(memq, prefix, monkeypatch):
    monkeypatch.setenv("CPATH", str(prefix / "include"))
    follow_cookbook(memq)
    live = memq.start("./shop", 100, options=["--collect=all", "--pause-at=exit"])
    memq.wait_for_pause(live)
    # picoql's schema is another program's, and test_merge.py gives DuckDB its query.
    examples = sql_in("\n".join(text for page, text in PAGES.items() if page != "docs/reference/picoql.md"))
    examples = [sql for sql in examples if "read_csv" not in sql]
    for target in live, "shop.memq":
        ask(memq, target, *(sql for sql in examples if not needs_merging(sql)))
    ask(memq, "all.memq", *filter(needs_merging, examples))


def steady(output):
    """The words of each line, without the figures that depend on the machine: ids and instructions."""
    lines, ids = [], []
    for line in re.sub(r"[\d,]+ instructions", "", output).splitlines():
        if line.startswith("│"):
            cells = [cell.strip() for cell in line.split("│")]
            ids = ids or [name in ("site", "object") for name in cells]
            lines.append([cell for cell, is_id in zip(cells, ids) if not is_id])
        elif line.startswith("┌"):
            ids = []
        elif not line.startswith(("├", "└")):
            lines.append(line.split())
    return lines


class Terminals:
    """The tutorial's reader, who has a terminal for the server and one for the shell."""

    def __init__(self, memq):
        self.memq = memq
        self.server = self.shell = None

    def type(self, line):
        """Return what the line prints."""
        if line == "$ memq run -q -- ./sessions":
            self.server = self.memq.start("./sessions", options=["-q"])
        elif line == "$ memq shell":
            self.shell = subprocess.Popen(
                ["memq", "shell"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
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


def apply_diff(diff, source):
    old, new = ("".join(line[1:] for line in diff.splitlines(True) if line[0] != sign) for sign in "+-")
    assert source.read_text().count(old) == 1, diff
    source.write_text(source.read_text().replace(old, new))


def test_tutorial_shows_what_happens(memq):
    source = Path(shutil.copy(ROOT / "examples/demo/sessions.c", "."))
    terminals = Terminals(memq)
    page = PAGES["docs/guide/getting-started.md"]
    blocks = re.findall(r"^```diff\n((?s:.*?))^```|((?:^    .*\n)+)", page, re.M)
    for diff, transcript in blocks:
        if diff:
            apply_diff(diff, source)
        _, *steps = re.split(r"^(\$ .*|memq> .*|\d+)\n", re.sub(r"(?m)^    ", "", transcript), flags=re.M)
        for line, shown in zip(steps[::2], steps[1::2]):
            assert steady(terminals.type(line)) == steady(shown), line
    terminals.shell.communicate(timeout=PATIENCE)
    assert terminals.shell.returncode == terminals.server.finish().returncode == 0


def anchors(text):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", text), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_resolve():
    broken = []
    for page, text in PAGES.items():
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", FENCED.sub("", text)):
            name, _, anchor = link.partition("#")
            path = (ROOT / page).parent / name if name else ROOT / page
            if not path.exists() or anchor and anchor not in anchors(path.read_text()):
                broken.append(f"{page}: {link}")
    assert not broken


def test_readme_links_to_every_page():
    assert not [page for page in PAGES if page.startswith("docs/") and f"({page}" not in PAGES["README.md"]]


def listed(output):
    return set(re.findall(r"^\w+", output, re.M))


def named(pattern):
    """Each (page, name) that the pattern's group finds in the manual."""
    found = {(page, name) for page, text in PAGES.items() for name in re.findall(pattern, text, re.M)}
    assert found
    return found


def unknown(found, known):
    return sorted((page, name) for page, name in found if name not in known)


def first_column(page, heading):
    section = PAGES[page].partition(f"## {heading}\n")[2].partition("\n## ")[0]
    return set(re.findall(r"^\| `(\w+)`", section, re.M))


def test_scripts_exist(memq):
    scripts = listed(memq("script", "--list").stdout)
    assert first_column("docs/reference/scripts.md", "Canned scripts") == scripts
    assert not unknown(named(r"(?:memq script (?:--\w+ )*[^-\s][^\s`]* |\.run )([a-z_]+)\b"), scripts)
    lists = named(r"\bscripts?\s+((?:`\w+`(?:,\s+|\s+and\s+)?)+)")
    in_prose = {(page, name) for page, text in lists for name in re.findall(r"`(\w+)`", text)}
    assert not unknown(in_prose, scripts)


def test_shell_commands_exist(memq, habits):
    commands = set(re.findall(r"(?<![\w.])\.[a-z]+", memq("shell", habits, input=".help\n").stdout))
    section = PAGES["docs/reference/commands.md"].partition("## shell\n")[2].partition("\n## ")[0]
    assert set(re.findall(r"`(\.[a-z]+)", section)) == commands
    assert not unknown(named(r"memq> (\.\w+)"), commands)


def command_lines():
    """Each (page, command, arguments) that the manual gives to memq, in a code span or on a line of code."""
    for page, text in PAGES.items():
        text = text.replace("\\\n", " ")
        code = re.findall(r"^    .*", text, re.M) + FENCED.findall(text)
        code += [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", FENCED.sub("", text))]
        starts = r"(?:^ *|[$|;&] +|\bdo |bin/)memq +([a-z]+)\b((?:'[^'\n]*'|\"[^\"\n]*\"|[^|;&#`\n])*)"
        for command, arguments in re.findall(starts, "\n".join(code), re.M):
            yield page, command, arguments.partition(" -- ")[0]


def test_ready_rules_exist(memq):
    rules = listed(memq("check", "--list").stdout)
    assert first_column("docs/reference/checks.md", "Ready rules") == rules
    for page, command, arguments in command_lines():
        if command == "check":
            operands = re.sub(r"--baseline \S+|--\S+", "", arguments).split()
            assert set(filter(re.compile("[a-z_]+").fullmatch, operands[1:])) <= rules, page


@pytest.fixture
def tool_help(memq):
    tools = {"VALGRIND_LIB": memq("--tool-dir").stdout.strip()}
    command = ["valgrind", "--tool=memq", "--help-debug"]
    return subprocess.check_output(command, env=os.environ | tools, text=True)


def test_commands_and_options_exist(memq, tool_help):
    usage = memq("--help").stdout
    commands = re.findall(r"^  ([a-z]+)  ", usage, re.M)
    options = {name: {"--help", *OPTION.findall(memq(name, "--help").stdout)} for name in commands}
    options["run"] |= set(OPTION.findall(tool_help))
    assert set(re.findall(r"^\| \[`memq (\w+)", PAGES["docs/reference/commands.md"], re.M)) == set(commands)
    for page, command, arguments in command_lines():
        assert command in options, page
        assert set(OPTION.findall(arguments)) <= options[command], f"{page}: memq {command}{arguments}"
    configure = "".join(path.read_text() for path in [ROOT / "configure.ac", *ROOT.glob("m4/memq_*.m4")])
    of_others = {"--prefix", "--enable-web", "--inclusive"}  # Autoconf's and callgrind_annotate's.
    known = of_others.union(OPTION.findall(usage + configure), *options.values())
    assert not unknown(named(r"`(--[A-Za-z][\w-]*)"), known)


def test_the_tool_and_the_command_list_the_same_options(memq, tool_help):
    own = tool_help.partition("user options for memq:")[2].partition("debugging options")[0]
    options = set(re.findall(r"^    (--[\w-]+)", own, re.M))
    assert {"--keep-freed", "--D1"} <= options <= set(OPTION.findall(memq("run", "--help").stdout))


def test_option_reference_is_current(memq):
    subprocess.run([ROOT / "docs/generate-options", "--check"], check=True)


def test_table_reference_is_current(memq):
    generated = subprocess.check_output([ROOT / "docs/generate-tables"], text=True)
    page = "docs/reference/tables.md"
    assert PAGES[page] == generated, f"run docs/generate-tables > {page}"


def test_every_kind_of_notice_is_documented():
    code = "".join(path.read_text() for path in ROOT.glob("memq/**/*.c"))
    kinds = set(re.findall(r"""(?:notices_add\(\s*notices,|\{NOTICE_\w+,)\s*"(\w+)\"""", code))
    sql = code + "".join(path.read_text() for path in ROOT.glob("sql/*/*.sql"))
    for statement in re.findall(r"INSERT INTO notices\(kind, message\).*?;$", sql, re.S | re.M):
        kinds |= set(re.findall(r"(?:^SELECT |VALUES \()'(\w+)'", statement, re.M))
    cells = re.findall(r"^\| (.*?) \|", PAGES["docs/reference/limits.md"].partition("## Notices")[2], re.M)
    assert set(re.findall(r"`(\w+)`", "".join(cells[1:]))) == kinds
