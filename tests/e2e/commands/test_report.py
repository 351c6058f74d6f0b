"""`memq report` as text, Markdown and JSON."""

import json
import os
import pty
import re
import subprocess
from pathlib import Path

from conftest import PROGRAMS

AWKWARD = "'a|b<c>*d*_e_ `f` [g](h) &amp; \\' || char(27, 10) || CAST(x'ff' AS TEXT) || 'é'"


def sections(text):
    return {title: rest for title, _, rest in (part.partition("\n") for part in text.split("\n\n"))}


def rows_by_name(memq, *arguments):
    page = json.loads(memq("report", "--format=json", *arguments).stdout)
    assert page["memq_report"] == 1
    return {section["name"]: section["rows"] for section in page["sections"]}


def own_section(memq, target, sql, *options):
    Path("mine.sql").write_text(f"-- Mine\n{sql}")
    text = memq("report", target, "--section=mine.sql", *options).stdout
    return text.partition("Mine\n")[2].strip("\n").splitlines()


def test_report_fits_the_page(memq, habits):
    text = memq("report", habits).stdout
    found = sections(text)
    assert list(found)[:4] == ["Summary", "Findings", "The heap at its peak", "Leaks"]
    assert "oversize (habits.c:" in found["Findings"]
    assert "976.6 KiB" in found["The heap at its peak"].splitlines()[1]
    assert "scan (habits.c:" in found["Hot functions"].splitlines()[1]
    assert re.search(r" 4 +scan\n +from main\n", found["Hot call paths"])
    assert re.search(r"definite +7.6 KiB +1 .* lose \(habits.c:\d+\)\n +from main", found["Leaks"])
    assert "\033" not in text
    assert max(map(len, text.splitlines())) <= 100


def test_json_has_plain_figures_and_callers(memq, habits):
    found = rows_by_name(memq, habits)
    assert found["notices"] == [] and not {"errors", "changes", "prelude"} & set(found)
    assert sum(row["bytes"] for row in found["peak"]) == found["summary"][0]["peak_bytes"]
    assert sum(row["bytes"] for row in found["live"]) == found["summary"][0]["live_bytes"]
    wrapper = found["peak"][1]
    assert (wrapper["function"], wrapper["bytes"]) == ("checked_alloc", 304800)
    assert wrapper["file"].endswith("/programs/habits.c")
    assert re.sub(r" \(.*?\)| at site \d+", "", wrapper["detail"]).splitlines() == [
        "293.0 KiB from new_payload < grow < main", "and 1 more"]


def test_alloc_fn_moves_places_and_their_callers(memq, habits):
    payloads = rows_by_name(memq, habits, "--alloc-fn=checked_alloc")["peak"][1]
    assert payloads["function"] == "new_payload" and payloads["detail"].startswith("from grow (")


def test_changes_of_a_running_program(memq, live_habits, habits):
    assert live_habits.tell("go on") == "grown"
    found = rows_by_name(memq, live_habits, f"--baseline={habits}")
    assert found["summary"][0]["pid"] == live_habits.pid
    assert {row["figure"]: row["change"] for row in found["changes"]}["allocs"] == 200
    assert [row["live_change_bytes"] for row in found["changed_sites"]] == [100000, 1600]
    assert live_habits.tell("go on") == "grown"


def test_notices_are_shown_by_run_and_by_report(memq, program):
    done = memq("run", "--memq-out-file=profile", program("habits.c", "-static"))
    assert "notice:" in done.stderr and "static" in done.stderr
    assert "static" in sections(memq("report", "profile").stdout)["Notices: what limits this profile"]


def test_own_section_with_awkward_text(memq, habits):
    sql = """SELECT 2048 AS spare_bytes, 0.125 AS share, 1234567 AS n, 1234 AS site, NULL AS nothing_known,
               printf('%.150c', 'x') || char(27, 10) || CAST(x'ff' AS TEXT) || 'é' AS name,
               'Why.' || char(10) || 'Because.' AS detail"""
    assert own_section(memq, habits, sql) == [
        "    spare  share          n  site  name",
        "  2.0 KiB  12.5%  1,234,567  1234  " + "x" * 65,
        " " * 35 + "x" * 65,
        " " * 35 + "x" * 20 + r"\x1b \xffé",
        "      Why.",
        "      Because.",
    ]


def test_too_many_columns_become_lines(memq, habits):
    columns = ", ".join(f"1000000000 AS c{i}" for i in range(9))
    assert own_section(memq, habits, f"SELECT {columns}") == [f"  c{i:<19}1,000,000,000" for i in range(9)]


def test_long_names_are_abridged(memq, habits):
    names = json.loads((PROGRAMS / "long_names.json").read_text())
    sql = " UNION ALL ".join(f"SELECT '{name}' AS function, NULL AS file, NULL AS line" for name in names)
    places = memq.rows(habits, f"SELECT place(function, file, line) FROM ({sql})")
    assert [place for place, in places] == list(names.values())
    assert len(set(names.values())) == len(names)
    name, short = next(iter(names.items()))
    assert own_section(memq, habits, f"SELECT '{name}' AS function, '/a/b.h' AS file, 7 AS line")[1:] == [
        f"  {short} (b.h:7)"]


def test_markdown_escapes_names(memq, habits):
    sql = f"SELECT 'bytes' AS unit, 2048 AS change, {AWKWARD} AS \"x|y\", 'in_a_word' AS detail"
    assert own_section(memq, habits, sql, "--format=markdown") == [
        r"| change | x\|y |",
        "|--:|---|",
        r"| +2.0 KiB | a\|b\<c\>\*d\*\_e\_ \`f\` \[g\](h) \&amp; \\\\x1b \\xffé<br>in_a_word |",
    ]


def test_json_is_valid_with_any_text(memq, habits):
    Path("mine.sql").write_bytes(b'-- "\xff\\\n' + f"SELECT {AWKWARD} AS name".encode())
    memq("report", habits, "--section=mine.sql", "--format=json", "-o", "page")
    assert json.loads(Path("page").read_bytes())["sections"][-1] == {
        "name": "mine.sql", "title": '"\\xff\\',
        "rows": [{"name": "a|b<c>*d*_e_ `f` [g](h) &amp; \\\x1b\n\ufffdé"}]}


def test_colour_on_a_terminal_unless_refused(memq, habits):
    for no_colour, start in ("", b"\033[1;36mSummary"), ("1", b"Summary"):
        ours, theirs = pty.openpty()
        environment = os.environ | {"NO_COLOR": no_colour}
        with subprocess.Popen(["memq", "report", habits], stdout=theirs, env=environment):
            os.close(theirs)
            with open(ours, "rb") as terminal:
                assert terminal.readline().startswith(start)


def test_output_is_written_whole_or_not_at_all(memq, habits):
    memq("report", habits, "-o", "page")
    page = Path("page").read_text()
    assert page == memq("report", habits).stdout
    Path("bad.sql").write_text("SELECT nothing_much")
    assert "bad.sql" in memq("report", habits, "--section=bad.sql", "-o", "page", status=3).stderr
    assert Path("page").read_text() == page
    assert "cannot write nowhere/page" in memq("report", habits, "-o", "nowhere/page", status=3).stderr
    assert sorted(path.name for path in Path().iterdir()) == ["bad.sql", "page"]
