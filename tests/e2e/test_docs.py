"""The manual matches the product."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def sql_examples():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*/*.md")]
    pages.remove(ROOT / "docs/picoql.md")  # Its schema is another program's.
    return [sql for page in pages for sql in re.findall(r"^```sql\n(.*?)^```", page.read_text(), re.M | re.S)]


def test_sql_examples_run(memq, live_habits, habits):
    assert sql_examples()
    for sql in sql_examples():
        for target in live_habits, habits:
            memq("sql", target, input=sql)


def test_table_reference_is_current(memq):
    generated = subprocess.check_output([ROOT / "docs/generate-tables"], text=True)
    assert (ROOT / "docs/tables.md").read_text() == generated, "run docs/generate-tables > docs/tables.md"


def test_every_tool_option_is_documented(memq):
    tools = {"VALGRIND_LIB": memq("--tool-dir").stdout.strip()}
    usage = subprocess.check_output(["valgrind", "--tool=memq", "--help"], env=os.environ | tools, text=True)
    own = usage.partition("user options for memq:")[2].partition("\n\n")[0]
    options = set(re.findall(r"^    (--[\w-]+)", own, re.M))
    assert "--keep-freed" in options
    assert options <= set(re.findall(r"--[\w-]+", (ROOT / "docs/options.md").read_text()))
