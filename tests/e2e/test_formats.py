"""A profile that a release saved opens whole in every later one. The samples never change."""

import json
import lzma
import re
import runpy
from pathlib import Path

import pytest

FORMATS = Path(__file__).resolve().parents[1] / "formats"
pytestmark = pytest.mark.parametrize("folder", sorted(FORMATS.glob("[0-9]*")), ids=lambda path: path.name)


@pytest.fixture
def sample(memq, folder):
    path = memq.folder / "sample"
    path.write_bytes(lzma.decompress((folder / "profile.xz").read_bytes()))
    return path


def test_queries_keep_their_answers(memq, folder, sample):
    cases = re.findall(r"^(SELECT [^;]*;)\n((?:-- .*\n)+)", (folder / "queries.sql").read_text(), re.M)
    assert len(cases) > 10
    for query, answer in cases:
        assert memq("sql", "--list", sample, query).stdout == re.sub(r"(?m)^-- ", "", answer), query


def test_every_table_keeps_its_rows(folder, sample):
    digest = runpy.run_path(FORMATS / "freeze")["digest"]
    tables = json.loads((folder / "tables.json").read_text())
    assert {name: digest(sample, name, table["columns"].split()) for name, table in tables.items()} == {
        name: table["digest"] for name, table in tables.items()}


def test_every_command_takes_it(memq, folder, sample, habits):
    for name in re.findall(r"^\w+", memq("script", "--list").stdout, re.M):
        memq("script", sample, name)
    for name in "text", "markdown", "json", "html":
        memq("report", sample, f"--format={name}", "-o", name)
    for name in "callgrind", "csv", "dhat", "dot", "folded", "massif", "perfetto", "pprof":
        memq("export", sample, f"--format={name}", "-o", name)
    assert "lose_and_overrun" in memq("check", sample, "no_leaks", status=1).stdout
    assert "lengthen" in memq("diff", sample, habits).stdout
    memq("merge", "-o", "merged", sample, habits)
    allocs = [memq.value(profile, "SELECT allocs FROM process") for profile in (sample, habits, "merged")]
    assert allocs[0] + allocs[1] == allocs[2]


def test_its_sites_match_those_of_a_run_today(memq, folder, sample, program):
    sites = "SELECT function, fingerprint FROM sites WHERE function IN ('lengthen', 'stretch') ORDER BY id"
    old = memq.rows(sample, sites)
    assert len(old) == 3 and memq.rows(memq.profile(program("tenant.c"), "ls"), sites) == old
