"""--collect=variables, with both compilers, optimised and not."""

import re
import subprocess

import pytest
from conftest import PROGRAMS

ON = ("--collect=variables",)
BUILDS = [("gcc", "-O0"), ("gcc", "-O2"), ("clang", "-O0"), ("clang", "-O2")]
every_build = pytest.mark.parametrize("compiler, level", BUILDS)

SITE_TYPES = """
    SELECT DISTINCT substr(f.function, 6), s.type FROM sites s JOIN frames f ON f.stack_id = s.stack_id
    WHERE f.function GLOB 'site_*'"""


def fields(memq, profile, type, columns="reads, writes"):
    return memq.rows(profile, f"SELECT field, {columns} FROM fields WHERE type = '{type}'")


@pytest.fixture
def places(shared_profile, program):
    plugin = program("variables/counter.c", "-shared", "-fPIC")

    def run(compiler="gcc", *flags):
        return shared_profile(program("variables/places.c", *flags, compiler=compiler), plugin, options=ON)

    return run


@every_build
def test_types_of_c_sites(memq, program, compiler, level):
    profile = memq.profile(program("variables/receivers.c", level, compiler=compiler), options=ON)
    assert dict(memq.rows(profile, SITE_TYPES)) == {
        "local": "struct node",
        "assigned": "point",
        "global": "struct pair",
        "member": "struct pair",
        "returned": "struct node",
        "wrapped": "struct pair",
        "scalars": "uint32_t",
        "opaque": None,
        "flexible": "struct message",
        "trailer": "struct header",
    }
    assert fields(memq, profile, "struct message") == [("length", 0, 1), ("text", 0, 1000)]
    assert fields(memq, profile, "struct header") == [("tag", 0, 20)]


@every_build
def test_types_of_cpp_sites(memq, program, compiler, level):
    compiler = {"gcc": "g++", "clang": "clang++"}[compiler]
    profile = memq.profile(program("variables/receivers.cpp", level, compiler=compiler), options=ON)
    assert sorted(memq.rows(profile, SITE_TYPES)) == [
        ("array", "class shop::Shelf"),
        ("derived", "struct Derived"),
        ("list", "struct Pin"),
        ("new", "struct shop::Item"),
        ("unique", "struct shop::Item"),
        ("unique_array", "struct shop::Item"),
        ("vector", "struct Order"),
    ]
    assert fields(memq, profile, "class shop::Shelf") == [("slot", 0, 10)]
    assert fields(memq, profile, "struct Order", "reads - copying_reads") == [("amount", 5000), ("note", 0)]
    assert fields(memq, profile, "struct Pin")[-1] == ("height", 0, 1)
    assert memq.value(profile, "SELECT writes FROM variables WHERE name = 'shop::visits'") == 1
    advice = memq.value(profile, "SELECT message FROM findings WHERE kind = 'unread_field'")
    assert "reads note of struct Order" in advice


@pytest.mark.parametrize("compiler, flags", [
    ("g++", "-O0"), ("g++", "-O2"), ("clang++", "-O2"), ("clang++", "-O2 -stdlib=libc++"),
    pytest.param("clang++", "-O0", marks=pytest.mark.soak),
    pytest.param("clang++", "-O0 -stdlib=libc++", marks=pytest.mark.soak)])
def test_types_behind_nodes(memq, program, compiler, flags):
    nodes = program("variables/nodes.cpp", "-std=c++17", *flags.split(), compiler=compiler)
    profile = memq.profile(nodes, options=ON)
    records = ["Shared", "Aligned", "Allocated", "Listed", "Forward", "Sorted", "Hashed"]
    types = [name for name, in memq.rows(profile, "SELECT type FROM sites WHERE allocs = 3000 ORDER BY id")]
    assert [re.sub(r"__1::|const | const", "", name) for name in types] == [
        *(f"struct {name}" for name in records),
        "struct std::pair<int, Mapped>", "struct std::pair<int, Bucketed>",
        "int", "struct std::pair<int, Elsewhere>"]
    hot = "SELECT field, byte_offset, reads FROM fields WHERE field GLOB '*hot' AND writes >= 3000 ORDER BY 1"
    assert memq.rows(profile, hot) == [("hot", 8, 3000)] * 7 + [("second.hot", 16, 3000)] * 3

    advice = """SELECT s.type, bytes FROM _field_advice a JOIN sites s ON s.id = site_id
                WHERE a.kind = '{}' ORDER BY s.id"""
    assert memq.rows(profile, advice.format("unread_field")) == [(name, 96000) for name in types[:9]]
    assert memq.rows(profile, advice.format("padding")) == [
        (name, 24000) for name in types if name not in ("struct Aligned", "int")]


@pytest.mark.parametrize("level", "03")
def test_types_of_rust_sites(memq, level):
    subprocess.run(["rustc", "-g", f"-Copt-level={level}", PROGRAMS / "variables/collections.rs"], check=True)
    profile = memq.profile("./collections", options=ON)
    sites = "SELECT DISTINCT substr(function, 18), type FROM sites WHERE function GLOB 'collections::add_*'"
    records = "pushed reserved collected repeated listed queued boxed counted shared linked cloned aligned"
    # In releases of Rust that have this function, some forms of vec! call nothing that names the type.
    is_older = memq.value(profile, "SELECT count(*) FROM frames WHERE function GLOB '*::exchange_malloc'")
    assert set(memq.rows(profile, sites)) == {
        *((name, None if is_older and name == "listed" else f"struct collections::{name.title()}")
          for name in records.split()),
        ("cloned", "struct alloc::vec::Vec<collections::Cloned, alloc::alloc::Global>"),
        ("unshared", "struct collections::Shared"),
        ("bytes", None if is_older and level == "0" else "u8"),
        ("numbers", "f64"), ("text", "u8"), ("slice", "u64"), ("hashed", None)}
    read = """SELECT substr(f.type, 21), field, sum(f.reads) FROM field_accesses f
              WHERE site_id AND function = 'collections::read' GROUP BY 1, 2"""
    assert memq.rows(profile, read) == [
        ("Boxed", "hot", 1), ("Counted", "hot", 1), ("Linked", "hot", 1),
        ("Pushed", "hot", 1000), ("Shared", "hot", 1)]
    [(advice,)] = memq.rows(profile, "SELECT message FROM _field_advice WHERE kind = 'unread_field'")
    assert "reads cold of struct collections::Pushed" in advice


@pytest.mark.parametrize("compiler, level", [*BUILDS, ("clang", "-O2 -fno-asynchronous-unwind-tables")])
def test_variables_in_awkward_places(memq, places, compiler, level):
    expected = {
        "before": (0, 1),
        "pushed_past": (0, 4),
        "after": (0, 2),
        "aligned": (1, 17),
        "early": (0, 5),
        "late": (0, 7),
        "copy": (2, 0),
        "level": (100, 100),
        "deep": (0, 100),
        "shared": (0, 9),
        "signalled": (0, 1),
        "from_kernel": (0, 1),
        "table": (50, 50),
        "never_touched": (0, 0),
        "idle_per_thread": (0, 0),
        "plugin_global": (12, 0),
        "plugin_local": (0, 12),
    }
    expected |= {"wide": (0, 3)} if compiler == "gcc" else {}
    profile = places(compiler, *level.split())
    rows = memq.rows(profile, "SELECT name, reads, writes FROM variables WHERE file NOTNULL")
    assert sorted(row for row in rows if row[0] in expected) == sorted((n, *c) for n, c in expected.items())


@pytest.mark.parametrize("build", [("gcc", "-O2"), ("clang", "-O2"), ("gcc", "-gdwarf-4")], ids="".join)
def test_unions_and_bit_fields(memq, places, build):
    profile = places(*build)
    assert fields(memq, profile, "struct flags", "byte_offset, size, bit_offset, bit_size") == [
        ("low", 0, 1, 0, 3),
        ("middle", 0, 2, 3, 7),
        ("high", 2, 1, 0, 1),
        (None, 3, 1, None, None),
    ]
    assert fields(memq, profile, "struct mixed", "byte_offset, read_bytes, writes") == [
        ("kind", 0, 0, 0),
        (None, 1, 0, 0),
        ("halves.low", 8, 0, 0),
        ("whole", 8, 200, 0),
        ("halves.high", 12, 200, 0),
        ("name", 16, 0, 50),
        (None, 116, 0, 0),
        ("handler", 120, 0, 0),
    ]


def test_tables_agree(memq, places):
    profile = places("gcc", "-O2")
    sums = "SELECT sum(reads), sum(writes), sum(read_bytes), sum(written_bytes) FROM "
    assert memq.rows(profile, sums + "variables") == memq.rows(profile, sums + "variable_accesses")
    assert memq.rows(profile, sums + "fields") == memq.rows(profile, sums + "field_accesses")
    declared = "SELECT type FROM variables WHERE name IN ('for_handler', 'table') ORDER BY name"
    assert memq.rows(profile, declared) == [("volatile int *volatile",), ("volatile struct mixed[50]",)]


def test_a_forked_child_counts_on(memq, places):
    profile = places("gcc", "-O2")
    assert memq.value(f"{profile}.1", "SELECT reads FROM variables WHERE name = 'copy'") == 4


def test_scripts(memq, places):
    profile = places("gcc", "-O2")
    layout = memq.records("script", profile, "layout", "type=mixed")
    assert [row["member"].strip() for row in layout] == [
        "struct mixed {",
        "char kind;",
        "/* 7-byte hole */",
        "int halves.low;",
        "long int whole;",
        "int halves.high;",
        "char name[100];",
        "/* --- cache line 1 starts at 64, in the member above --- */",
        "/* 4-byte hole */",
        "void (*handler)();",
        "};  /* cache lines: 2, padding: 11 */",
    ]
    assert [row["heat"] for row in layout[3:5]] == ["", "#" * 10]
    statics = memq.records("script", profile, "statics", "module=*/places")
    assert [(row["kind"], row["name"], row["idle_bytes"]) for row in statics if row["size_bytes"] > 63] == [
        ("global", "(all)", statics[0]["idle_bytes"]),
        ("global", "table", 0),
        ("global", "never_touched", 4096),
        ("tls", "(all)", 64),
        ("tls", "idle_per_thread", 64),
    ]
    [use] = memq.records("script", profile, "who_uses", "variable=shared")
    assert (use["owner"], use["place"].split()[0], use["writes"]) == ("main", "fill", 9)
    hot = {row["name"]: row["declared"] for row in memq.records("script", profile, "hot_variables")}
    assert hot["level"].startswith("descend (places.c:") and hot["table"].startswith("table (places.c:")
    assert "Fields that are accessed most" in memq("report", profile).stdout


def test_findings_about_fields(memq, program):
    profile = memq.profile(program("variables/advice.c", "-O0"), options=ON)
    kinds = "('unread_field', 'spread_fields', 'padding')"
    assert memq.rows(profile, f"SELECT kind, function, bytes, count FROM findings WHERE kind IN {kinds}") == [
        ("unread_field", "use_forgotten", 80000, 10000),
        ("padding", "use_loose", 40000, 5000),
    ]


def test_live_with_all_analyses(memq, program):
    analysis = memq.start(program("habits.c"), options=["--collect=all"])
    assert analysis.read_line() == "ready"
    written = "SELECT max(writes) FROM fields WHERE type = 'struct node'"
    before = memq.value(analysis, written)
    analysis.tell("more")
    assert (before, memq.value(analysis, written)) == (300, 400)


@pytest.mark.parametrize("flag", ["-g0", "-g1"])
def test_without_debug_info(memq, program, flag):
    profile = memq.profile(program("variables/receivers.c", flag), options=ON)
    assert memq.rows(profile, "SELECT type, size, writes FROM variables WHERE name = 'global_pairs'") == [
        (None, 8, 1)
    ]
    assert memq.rows(profile, "SELECT count(*), (SELECT count(type) FROM sites) FROM fields") == [(0, 0)]
    assert "for receivers. Build with -g" in memq.value(
        profile, "SELECT message FROM notices WHERE kind = 'no_types'"
    )


def test_when_off(memq, habits):
    for table in "variables", "variable_accesses", "fields", "field_accesses":
        assert "--collect=variables" in memq("sql", habits, f"SELECT * FROM {table}", status=3).stderr
    assert memq.rows(habits, "SELECT * FROM findings")
    assert "Fields that" not in memq("report", habits).stdout
