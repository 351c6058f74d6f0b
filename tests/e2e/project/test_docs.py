"""The manual matches the product: its examples run, and what it names and links to exists."""

import os
import re
import shutil
import sqlite3
import subprocess

import pytest
from conftest import ROOT
from manual import FENCED, PAGES, links, sh
from processes import load_extension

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


def ask_through_extension(live, queries):
    """Stock SQLite gets as many rows from a paused program as from its snapshot."""
    sh(f"memq save {live} snapshot")
    running, saved = (load_extension(sqlite3.connect(path)) for path in ["snapshot"] * 2)
    running.execute("SELECT memq_connect(?)", [live.pid])
    for db in running, saved:
        db.execute("ATTACH 'old.memq' AS baseline")
    for sql in filter(str.strip, re.split(r";$", ";\n".join(queries), flags=re.M)):
        unset = dict.fromkeys(re.findall(r":(\w+)", sql))
        assert len(running.execute(sql, unset).fetchall()) == len(saved.execute(sql, unset).fetchall()), sql


# What each recipe of the cookbook finds in the shop.
ANSWERS = {
    "What fills the peak, yet is hardly used?": r"^print_receipt .*\|1024000\|0.0\n",
    "What does a global keep that nothing has read?": r"history\|print_receipt .*\|990\|",
    "Which lines write a field that nothing reads?": r"\|supplier\|.*\n.*\|receipt\|",
    "Which fields does the line with the most misses need?": r"\|price\|0\|.*\n.*\|stock\|120\|",
    "How do the lines that miss walk through memory?": r"mark_up .*\|struct product\|\d+\|strided 136",
    "Which functions do more work than in the baseline?": r"mark_up\|\d{6}\n",
}


def follow_cookbook(memq):
    shutil.copy(ROOT / "examples/cookbook/shop.c", ".")
    introduction, *recipes = PAGES["docs/reference/cookbook.md"].split("\n## ")
    for command in re.findall(r"^    (.*)", introduction, re.M):
        sh(command)
    for recipe in recipes:
        rows = ask(memq, "shop.memq", *sql_in(recipe))
        assert re.search(ANSWERS[recipe.partition("\n")[0]], rows), f"{recipe}\n{rows}"


def test_recipes_answer_and_every_query_runs(memq, prefix, monkeypatch):
    monkeypatch.setenv("CPATH", str(prefix / "include"))
    follow_cookbook(memq)
    live = memq.start("./shop", 100, options=["--collect=all", "--pause-at=exit"])
    memq.wait_for_pause(live)
    # picoql's schema is another program's, and test_merge.py gives DuckDB and Spark theirs. test_guide.py
    # runs the one that needs --native, and those on a program's own data.
    apart = "docs/picoql.md", "docs/guide/data.md", "docs/guide/debugging.md", "docs/guide/sqlite.md"
    examples = sql_in("\n".join(text for page, text in PAGES.items() if page not in apart))
    examples = [sql for sql in examples if not re.search("GROUP BY ALL|FROM resident|memq_connect", sql)]
    for target in live, "shop.memq":
        ask(memq, target, *(sql for sql in examples if not needs_merging(sql)))
    ask_through_extension(live, [sql for sql in examples if not needs_merging(sql)])
    memq("merge", "-o", "all.memq", "old.memq", "shop.memq")
    ask(memq, "all.memq", *filter(needs_merging, examples))


def anchors(text):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", text), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_resolve():
    assert not [
        f"{page}: {path.name}#{anchor}" for page in PAGES for path, anchor in links(page)
        if not path.exists() or anchor and anchor not in anchors(path.read_text())
    ]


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
    assert not unknown(named(r"(?:memq script (?:--\w+ )*[^-\s][^\s`]* |\.run )([a-z_]+)\b"), scripts)
    lists = named(r"\bscripts?\s+((?:`\w+`(?:,\s+|\s+and\s+)?)+)")
    in_prose = {(page, name) for page, text in lists for name in re.findall(r"`(\w+)`", text)}
    assert not unknown(in_prose, scripts)


def test_shell_commands_exist(memq, habits):
    commands = set(re.findall(r"(?<![\w.])\.[a-z]+", memq("shell", habits, input=".help\n").stdout))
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
