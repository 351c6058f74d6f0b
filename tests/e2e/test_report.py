"""`memq report` as text."""

from pathlib import Path


def sections(text):
    return {title: rest for title, _, rest in (part.partition("\n") for part in text.split("\n\n"))}


def test_report_leads_with_findings_and_fits_the_page(memq, habits):
    text = memq("report", habits).stdout
    found = sections(text)
    assert next(iter(found)) == "Findings"
    assert "oversize (habits.c:" in found["Findings"]
    assert "976.6 KiB" in found["The heap at its peak"].splitlines()[1]
    assert "scan (habits.c:" in found["Hot functions"].splitlines()[1]
    assert "\033" not in text
    assert max(map(len, text.splitlines())) <= 100


def test_report_of_a_running_program(memq, live_habits):
    summary = sections(memq("report", live_habits).stdout)["Summary"]
    assert ["pid", str(live_habits.pid)] in [line.split() for line in summary.splitlines()]
    assert live_habits.tell("go on") == "grown"


def test_notices_are_shown_by_run_and_by_report(memq, program):
    done = memq("run", "--memq-out-file=profile", program("habits.c", "-static"))
    assert "notice:" in done.stderr and "static" in done.stderr
    assert "static" in sections(memq("report", "profile").stdout)["Notices: what limits this profile"]


def test_own_section_with_awkward_text(memq, habits):
    Path("mine.sql").write_text("""-- Mine
        SELECT 2048 AS spare_bytes, 0.125 AS share, 1234567 AS n, 1234 AS site,
               printf('%.150c', 'x') || char(27, 10) || CAST(x'ff' AS TEXT) || 'é' AS name,
               'Why.' AS detail""")
    assert sections(memq("report", habits, "--section=mine.sql").stdout)["Mine"].splitlines() == [
        "    spare  share          n  site  name",
        "  2.0 KiB  12.5%  1,234,567  1234  " + "x" * 65,
        " " * 35 + "x" * 65,
        " " * 35 + "x" * 20 + "? ?é",
        "      Why.",
    ]


def test_output_is_written_whole_or_not_at_all(memq, habits):
    memq("report", habits, "-o", "page")
    page = Path("page").read_text()
    assert page == memq("report", habits).stdout
    Path("bad.sql").write_text("SELECT nothing_much")
    assert "bad.sql" in memq("report", habits, "--section=bad.sql", "-o", "page", status=3).stderr
    assert Path("page").read_text() == page
    assert "cannot write nowhere/page" in memq("report", habits, "-o", "nowhere/page", status=3).stderr
    assert sorted(path.name for path in Path().iterdir()) == ["bad.sql", "page"]
