"""The manual of 0.1.0 still holds, for today's runs and for that release's profiles."""

import re
import shutil
import sqlite3
import textwrap

from conftest import ROOT
from manual import FENCED, sh
from processes import load_extension
from test_docs import needs_merging, sql_in
from test_formats import FORMATS, unpack
from test_guide import BLOCK, TYPED, Reader, apply_diff, roughly, steady

RELEASE = FORMATS / "1"
COOKBOOK = (RELEASE / "cookbook.md").read_text()
QUERIES = re.findall(r"^(?:SELECT|WITH) .*?;$", (RELEASE / "manual.sql").read_text(), re.M | re.S)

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


def test_its_tutorial_shows_what_happens(memq):
    shutil.copy(ROOT / "examples/demo/sessions.c", ".")
    reader = Reader(memq)
    # A finding now also says what the peak would lose.
    page = (RELEASE / "tutorial.md").read_text()
    page = page.replace("demand.\n", "demand. The peak would lose 7.8 MiB.\n")
    for language, code, transcript in BLOCK.findall(page.replace("run -q -- ", "run -q -o live -- ")):
        if language == "diff":
            apply_diff(code)
        _, *steps = TYPED.split(textwrap.dedent(transcript))
        for line, shown in zip(steps[::2], steps[1::2]):
            output = reader.type(line)
            assert steady(output, float) == steady(shown, roughly), f"{line}\n{output}"
    reader.type("^D")


def test_its_recipes_answer_and_its_queries_run(memq, prefix, monkeypatch):
    def ask(sql):
        target = "all.memq" if needs_merging(sql) else "shop.memq"
        return memq("sql", "--list", "--baseline=old.memq", target, input=sql).stdout

    monkeypatch.setenv("CPATH", str(prefix / "include"))
    shutil.copy(ROOT / "examples/cookbook/shop.c", ".")
    parts = re.split(r"^### (.*)", COOKBOOK, flags=re.M)
    recipes = dict(zip(["", *parts[1::2]], parts[::2]))
    outputs = {title: "".join(map(sh, re.findall(r"^    (\S.*)", FENCED.sub("", text), re.M)))
               for title, text in recipes.items()}
    for title, text in recipes.items():
        rows = list(map(ask, sql_in(text)))
        assert all(rows), title
        assert re.search(ANSWERS.get(title, ""), outputs[title] + "".join(rows)), outputs[title]
    assert len(QUERIES) > 20
    for is_merged in False, True:
        ask("\n".join(sql for sql in QUERIES if bool(needs_merging(sql)) == is_merged))


def test_its_queries_give_the_same_on_its_profiles_in_memq_and_in_stock_sqlite(memq):
    old, every = unpack(RELEASE, "default"), sql_in(COOKBOOK) + QUERIES
    for name in "analyses", "merged":
        db = load_extension(sqlite3.connect(unpack(RELEASE, name)))
        db.execute("ATTACH ? AS baseline", [old])
        queries = [sql for sql in every if bool(needs_merging(sql)) == (name == "merged")]
        assert queries
        for sql in queries:
            rows = db.execute(sql, dict.fromkeys(re.findall(r":(\w+)", sql))).fetchall()
            assert rows == memq.rows(name, sql, f"--baseline={old}"), sql
