"""`memq export`: each format's own reader shows the figures that SQL gives, whatever the names."""

import collections
import csv
import itertools
import json
import os
import pty
import re
import resource
import signal
import sqlite3
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import edited

FORMATS = "callgrind", "csv", "dhat", "dot", "folded", "massif", "perfetto", "pprof"
FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"
DH_VIEW = "/usr/libexec/valgrind/dh_view.js"
SVG = "{http://www.w3.org/2000/svg}"

# The names in hostile.c, as exports spell them.
FUNCTION = r"=p,q;r<s>&lt;#\xff é 12"
FILE = r'=f,g"h;i<j>&lt;#\N\x0a\xff é.c'
PHASE = r'=a,b"c;d<e>&lt;#\N\x0a\xff é 12'


@pytest.fixture
def hostile_program(program):
    return program("hostile.c", "-pthread")


@pytest.fixture
def hostile(shared_profile, hostile_program):
    return shared_profile(hostile_program, options=("--collect=cache,flow,loops",))


def export(memq, target, format, *options):
    memq("export", target, f"--format={format}", "-o", format, *options)
    return Path(format)


def read_with(*command):
    """What a reader prints, which must have no complaint."""
    done = subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | {"LC_ALL": "C"})
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def numbers(text):
    """The counts in a reader's line, without its percentages."""
    return [int(word.replace(",", "")) for word in re.findall(r"\d[\d,]*", re.sub(r"\([^)]*\)", "", text))]


def heap_sums(memq, target, *columns):
    sums = ", ".join(f"sum({column})" for column in columns)
    return list(memq.rows(target, f"SELECT {sums} FROM sites WHERE kind = 'heap'")[0])


def annotate(path, *options):
    """callgrind_annotate's instructions, by function."""
    text = read_with("callgrind_annotate", "--threshold=100", "--auto=no", "--show=Ir", *options, path)
    found = re.findall(r"^ *([\d,]+) \(.*?%\)  [^:\n]*:(.*?)( \[.*\])?$", text, re.M)
    return [(re.sub(r" #\d+$", "", name), numbers(cost)[0], bool(module)) for cost, name, module in found]


def signatures(profile, column):
    with sqlite3.connect(profile) as db:
        db.text_factory = lambda text: text.decode(errors="backslashreplace")
        return db.execute(f"SELECT signature, {column} FROM functions").fetchall()


def added_up(pairs):
    sums = collections.Counter()
    for name, cost, *_ in pairs:
        sums[name] += cost
    return sums


def test_callgrind_totals_and_self_costs(memq, hostile):
    path = export(memq, hostile, "callgrind")
    [totals] = memq.rows(
        hostile,
        "SELECT * FROM (SELECT instructions, reads, writes, read_bytes, written_bytes FROM process),"
        " (SELECT sum(i1_misses), sum(d1_read_misses), sum(d1_write_misses), sum(ll_misses - ll_data_misses),"
        " sum(ll_data_misses), sum(branches), sum(mispredicts) FROM function_misses)",
    )
    text = read_with("callgrind_annotate", "--threshold=100", path)
    assert numbers(re.search(".*PROGRAM TOTALS", text)[0]) == list(totals)
    assert f"/{FILE}:{FUNCTION} [" in text
    assert numbers(re.search(r"(.*)for .*sum \+= block\[i\]", text)[1])[:3] == list(
        *memq.rows(hostile, "SELECT instructions, reads, writes FROM lines WHERE function = 'consume'"
                            " ORDER BY 1 DESC LIMIT 1")
    )
    assert added_up(annotate(path)) == added_up(signatures(hostile, "instructions"))


def test_callgrind_inclusive_costs_count_recursion_once(memq, hostile):
    path = export(memq, hostile, "callgrind")
    shown = added_up(row for row in annotate(path, "--inclusive=yes") if row[2])
    assert shown.pop("(no caller)") == memq.value(hostile, "SELECT instructions FROM process")
    assert shown == added_up(signatures(hostile, "total_instructions"))

    callers = read_with("callgrind_annotate", "--threshold=100", "--auto=no", "--tree=caller", path)
    [block] = [block for block in callers.split("\n\n") if re.search(r"\* .*hostile.c:first \[", block)]
    assert "(recursive calls of first)" in block
    calls = sum(numbers(count)[0] for count in re.findall(r"\(([\d,]+)x\)", block))
    assert calls == memq.value(hostile, "SELECT calls FROM functions WHERE name = 'first'")


def test_massif(memq, hostile):
    text = read_with("ms_print", "--threshold=0", export(memq, hostile, "massif", "--min-percent=0"))
    snapshots = [tuple(numbers(line)[1:3]) for line in re.findall(r"^ *\d+(?: +[\d,]+){5}$", text, re.M)]
    [peak] = memq.rows(hostile, "SELECT peak_at, peak_bytes FROM process")
    assert snapshots == sorted([(0, 0), peak, *memq.rows(hostile, "SELECT at, live_bytes FROM timeline")])
    detailed = re.search(r"Detailed snapshots: \[(.*)\]", text)[1].split(", ")
    trees = dict(zip(detailed, text.split("(heap allocation functions)")[1:], strict=True))
    at_peak, at_end = trees[f"{snapshots.index(peak)} (peak)"], trees[str(len(snapshots) - 1)]
    assert re.findall(r"\(([\d,]+)B\) 0x\w+: (\w+)", at_peak) == [
        ("91,000", "allocate"), ("91,000", "main"),
        ("6,000", "inlined"), ("6,000", "wrapper"),
        ("5,000", "allocate"), ("5,000", "main"), ("1,000", "allocate"), ("1,000", "main"),
    ]
    assert sum(numbers(" ".join(re.findall(r"^->.*?\(([\d,]+)B", at_end, re.M)))) == snapshots[-1][1]
    assert f"{FUNCTION} ({FILE}:3)".replace("#", r"\x23") in at_end

    pruned = read_with("ms_print", export(memq, hostile, "massif", "--min-percent=10"))
    assert "(6,000B) in 1 place, below massif's threshold (10.00%)" in pruned


def test_massif_trees_follow_the_timeline_and_add_up(memq, habits):
    trimmed = edited(habits, "trimmed", "DELETE FROM site_timeline WHERE live_bytes = 1000000")
    text = Path(export(memq, trimmed, "massif", "--min-percent=0")).read_text()
    trees = re.findall(r"mem_heap_B=(\d+)\n.*\n.*\nheap_tree=detailed\n((?: *n\d.*\n)+)", text)
    assert 25 <= len(trees) <= 51
    for total, tree in trees:
        assert sum(map(int, re.findall(r"^ n\d+: (\d+)", tree, re.M))) == int(total)
    assert " n0: 1000000 (smaller sites)\n" in text and " checked_alloc (" in trees[-2][1]
    assert "(smaller sites)" in read_with("ms_print", "massif")


def dh_view(path):
    return read_with("node", Path(__file__).with_name("dh_view.js"), DH_VIEW, path)


def root_figures(page, title):
    return numbers(re.search(f"  {title}: (.*)", page)[1])


def test_dhat(memq, hostile):
    path = export(memq, hostile, "dhat")
    page = dh_view(path)
    assert root_figures(page, "Total")[:2] == heap_sums(memq, hostile, "allocated_bytes", "allocs")
    assert root_figures(page, "At t-gmax")[:2] == [97000, 5]
    assert root_figures(page, "At t-end")[:2] == heap_sums(memq, hostile, "live_bytes", "live_objects")
    assert root_figures(page, "Reads")[:1] == heap_sums(memq, hostile, "read_bytes")
    assert root_figures(page, "Writes")[:1] == heap_sums(memq, hostile, "written_bytes")
    assert "Max:       91,000 bytes in 3 blocks" in page and "NaN" not in page
    assert f"{FUNCTION} ({FILE}:3)" in page
    assert sum(point["tl"] for point in json.loads(path.read_text())["pps"]) == memq.value(
        hostile,
        "SELECT sum(ifnull(freed_at, instructions) - allocated_at) FROM objects, process WHERE kind = 'heap'",
    )


def test_dhat_needs_no_freed_objects_and_keeps_equal_stacks_apart(memq, hostile):
    profile = edited(
        hostile,
        "altered",
        "DELETE FROM _objects WHERE freed_at NOTNULL;"
        "UPDATE _sites SET stack_id = (SELECT max(stack_id) FROM _sites WHERE kind = 'heap')",
    )
    memq("export", profile, "--format=dhat", "-o", "dhat")
    assert root_figures(dh_view("dhat"), "At t-gmax")[:2] == [97000, memq.value(
        hostile, "SELECT count(*) FROM objects o, process p WHERE kind = 'heap' "
        "AND allocated_at <= peak_at AND ifnull(freed_at > peak_at, 1)")]


def pprof(path, *options):
    return read_with("go", "tool", "pprof", *options, path)


def test_pprof(memq, hostile, hostile_program):
    path = export(memq, hostile, "pprof")
    raw = pprof(path, "-raw")
    assert (
        "alloc_objects/count alloc_space/bytes[dflt] inuse_objects/count inuse_space/bytes peak_space/bytes"
        " reads/count writes/count read_bytes/bytes written_bytes/bytes\n" in raw
    )
    samples = [numbers(values) for values in re.findall(r"^((?: +\d+){9}):", raw, re.M)]
    assert [sum(column) for column in zip(*samples)] == heap_sums(
        memq, hostile, "allocs", "allocated_bytes", "live_objects", "live_bytes", "bytes_at_peak",
        "reads", "writes", "read_bytes", "written_bytes",
    )
    assert re.search(r"M=1 inlined \S+/hostile.c:\d+ .*\n +wrapper \S+/hostile.c:\d+", raw)
    assert f"M=1 {FUNCTION} /{FILE}:3" in raw
    build_id = memq.value(hostile, "SELECT build_id FROM modules WHERE id = 1")
    assert f"{hostile_program} {build_id} [FN][FL][LN][IN]" in raw
    top = pprof(path, "-top", "-unit=B", "-sample_index=peak_space")
    assert re.findall(r"^ *(\d+)B .*% +(\w+)", top, re.M) == [("91000", "allocate"), ("6000", "inlined")]


def folded(memq, target, *options):
    lines = export(memq, target, "folded", *options).read_text().splitlines()
    stacks = {stack: int(figure) for stack, figure in (line.rsplit(" ", 1) for line in lines)}
    assert len(stacks) == len(lines)
    return stacks


def test_flame_graph(memq, hostile):
    svg = ElementTree.fromstring(read_with("perl", FLAMEGRAPH, export(memq, hostile, "folded")))
    titles = [re.fullmatch(r"(.*) \(([\d,]+) samples.*", title.text) for title in svg.iter(f"{SVG}title")]
    shown = {title[1]: numbers(title[2])[0] for title in titles}
    assert [shown["all"]] == heap_sums(memq, hostile, "allocated_bytes")
    assert shown[r"=p,q\x3br(s)&lt\x3b#\xff\x20é\x2012"] == 2000  # The reader rounds angle brackets itself.


def test_folded_metrics(memq, hostile):
    refusal = memq("export", hostile, "--format=folded", "--metric=1", status=2).stderr
    metrics = set(re.search("there are (.*)", refusal)[1].split(", ")) - {"leaked_bytes", "instructions"}
    assert {"allocs", "live_bytes", "bytes_at_peak", "reads", "writes"} < metrics
    totals = [sum(folded(memq, hostile, f"--metric={metric}").values()) for metric in metrics]
    assert totals == heap_sums(memq, hostile, *metrics)
    assert folded(memq, hostile, "--metric=leaked_bytes") == {"main;allocate;wrapper;inlined": 1000}
    assert folded(memq, hostile, "--metric=bytes_at_peak", "--alloc-fn=inl*", "--alloc-fn=wrapper") == {
        "main;allocate": 97000
    }
    unjudged = edited(hostile, "altered", "UPDATE _leaks SET kind = NULL")
    refused = memq("export", unjudged, "--format=folded", "--metric=leaked_bytes", status=3)
    assert "leaked_bytes is not known" in refused.stderr


def test_folded_instructions(memq, hostile, habits):
    stacks = folded(memq, hostile, "--metric=instructions")
    assert sum(stacks.values()) == memq.value(hostile, "SELECT instructions FROM process")
    in_consume = {stack: count for stack, count in stacks.items() if ";main;consume" in stack}
    assert re.search(r";consume;loop \(hostile.c:\d+\)$", max(in_consume, key=in_consume.get))
    total = memq.value(hostile, "SELECT total_instructions FROM functions WHERE name = 'consume'")
    assert sum(in_consume.values()) == total

    by_name = collections.Counter()
    for stack, count in folded(memq, habits, "--stacks=calls").items():
        by_name[stack.split(";")[-1]] += count
    assert by_name == dict(memq.rows(habits, "SELECT name, sum(instructions) FROM functions GROUP BY name"))


def test_folded_traffic_and_allocations_by_call(memq, hostile, habits):
    for metric in "reads", "written_bytes", "allocs", "allocated_bytes":
        stacks = folded(memq, hostile, "--stacks=calls", f"--metric={metric}")
        assert sum(stacks.values()) == memq.value(hostile, f"SELECT {metric} FROM process")
    options = "export", habits, "--format=folded", "--stacks=calls"
    assert "--collect=contexts" in memq(*options, "--metric=reads", status=3).stderr
    assert "has no live_bytes" in memq(*options, "--metric=live_bytes", status=2).stderr


def test_pprof_of_calls(memq, habits):
    path = export(memq, habits, "pprof", "--stacks=calls")
    raw, top = pprof(path, "-raw"), pprof(path, "-top", "-nodefraction=0")
    assert "instructions/count[dflt] entries/count allocs/count allocated_bytes/bytes\n" in raw
    own, total = re.search(r"^ *(\d+) .*% +(\d+) .*% +main$", top, re.M).groups()
    assert [(int(own), int(total))] == memq.rows(
        habits, "SELECT instructions, total_instructions FROM functions WHERE name = 'main'")


def test_perfetto(memq, hostile):
    events = json.loads(export(memq, hostile, "perfetto").read_text())["traceEvents"]
    tracks = collections.defaultdict(list)
    for event in events:
        if event["ph"] == "C":
            tracks[event["name"]].append((round(event["ts"] * 1000), *event["args"].values()))
    live = "SELECT at, live_bytes FROM timeline UNION SELECT peak_at, peak_bytes FROM process ORDER BY 1"
    assert tracks["heap: live"] == memq.rows(hostile, live)
    assert max(value for _, value in tracks["heap: most live"]) == 97000
    assert [tracks[f"heap: {name}"][-1][1] for name in ("allocs", "frees")] == heap_sums(
        memq, hostile, "allocs", "frees"
    )
    at_end = {name.partition(": ")[2]: track[-1][1] for name, track in tracks.items() if "site" in name}
    assert at_end[f"{FUNCTION} ({FILE}:3)"] == 2000

    slices = [event for event in events if event["ph"] == "X"]
    assert [event["name"] for event in slices] == [PHASE, "calls"]
    assert [
        (round(each["ts"] * 1000), round(each["dur"] * 1000), each["args"]["peak_bytes"]) for each in slices
    ] == memq.rows(hostile, "SELECT started_at, instructions, peak_bytes FROM phases")


def draw(memq, target, *options):
    """The caption, nodes and edges that Graphviz draws, as lists of lines."""
    svg = ElementTree.fromstring(read_with("dot", "-Tsvg", export(memq, target, "dot", *options)))
    drawn = collections.defaultdict(list)
    for group in svg.iter(f"{SVG}g"):
        drawn[group.get("class")].append([text.text.strip() for text in group.findall(f"{SVG}text")])
    return "\n".join(drawn["graph"][0]), drawn["node"], drawn["edge"]


def test_dot_calls(memq, hostile):
    caption, nodes, edges = draw(memq, hostile)
    [(functions, calls, instructions, shares)] = memq.rows(
        hostile,
        "SELECT (SELECT count(*) FROM functions), (SELECT count(*) FROM call_edges), p.instructions,"
        " percent(f.total_instructions, p.instructions) || ', self '"
        " || percent(f.instructions, p.instructions) FROM process p, functions f WHERE f.name GLOB '=p*'",
    )
    assert len(nodes) == 40 and [FUNCTION, f"{FILE}:1", shares] in nodes
    assert f"{instructions:,} instructions" in caption
    assert f"{functions - 40} of {functions} nodes and {calls - len(edges)} of {calls} edges" in caption
    assert len(draw(memq, hostile, "--limit=3")[1]) == 3
    assert draw(memq, hostile, "--min-percent=100")[1:] == ([], [])


def test_dot_flow_and_loops(memq, hostile, habits):
    _, nodes, edges = draw(memq, hostile, "--graph=flow", "--limit=10")
    assert {FUNCTION, "consume"} <= {node[0] for node in nodes}
    assert any(size == "4.9 KiB" and via.startswith("via inlined (hostile.c:") for size, via in edges)
    _, nodes, edges = draw(memq, hostile, "--graph=loops", "--min-percent=5")
    assert [node[-1] for node in nodes if node[0] == f"loop in {FUNCTION}"] == ["5,000 iterations, parallel"]
    assert len(edges) == len(nodes) - 2  # The loader's tree, and the program's.
    for graph in "flow", "loops":
        refused = memq("export", habits, "--format=dot", f"--graph={graph}", status=3)
        assert f"--collect={graph}" in refused.stderr and not refused.stdout


def read_csv(path):
    with open(path, newline="", encoding="utf-8", errors="backslashreplace") as file:
        return list(csv.DictReader(file, strict=True))


def test_csv(memq, hostile):
    memq("export", hostile, "--format=csv", "-o", "tables/")
    tables = {path.stem: read_csv(path) for path in Path("tables").iterdir()}
    names = memq.rows(hostile, "SELECT name FROM _tables WHERE unavailable IS NULL AND name NOT GLOB '_*'")
    counts = " UNION ALL ".join(f"SELECT '{name}', count(*) FROM {name}" for name, in names)
    assert {name: len(rows) for name, rows in tables.items()} == dict(memq.rows(hostile, counts))
    assert sum(int(row["reads"]) for row in tables["lines"]) == int(tables["process"][0]["reads"])

    given_name = "'" + PHASE.replace(r"\x0a", "\n")
    assert tables["phases"][0]["name"] == given_name
    assert given_name in [row["name"] for row in tables["objects"]]
    place = "'" + FUNCTION, "/" + FILE.replace(r"\x0a", "\n")
    assert place in [(row["function"], row["file"]) for row in tables["sites"]]
    assert not [cell for rows in tables.values() for row in rows for cell in row.values() if cell[:1] == "="]

    assert read_csv(export(memq, hostile, "csv", "--table=phases")) == tables["phases"]
    memq("export", hostile, "--format=csv", "-o", "default.csv")
    assert read_csv("default.csv") == tables["sites"]
    assert "not empty" in memq("export", hostile, "--format=csv", "-o", "tables", status=3).stderr
    assert "no such table" in memq("export", hostile, "--format=csv", '--table=sites" --', status=3).stderr


def test_live_program_exports_as_its_snapshot(memq, hostile_program):
    live = memq.start(hostile_program, options=("--collect=cache,flow,loops", "--pause-at=exit"))
    live.process.stdin.close()
    memq.wait_for_pause(live)
    memq("save", live, "snapshot")
    choices = [("dot", "--graph=flow"), ("dot", "--graph=loops"), ("folded", "--metric=instructions")]
    for format, *options in [*zip(FORMATS), *choices, ("folded", "--metric=leaked_bytes")]:
        options += ["--table=sites"] * (format == "csv")
        assert export(memq, live, format, *options).read_bytes() == (
            export(memq, "snapshot", format, *options).read_bytes()
        )
    memq("export", live, "--format=csv", "-o", "tables")
    assert read_csv("tables/sites.csv") == read_csv("csv")
    assert {path.suffix for path in Path("tables").iterdir()} == {".csv"}


def test_merged_profile(memq, hostile, habits):
    memq("merge", "-o", "merged", hostile, habits)
    allocated = heap_sums(memq, "merged", "allocated_bytes")
    assert [sum(folded(memq, "merged").values())] == allocated
    page = dh_view(export(memq, "merged", "dhat"))
    assert root_figures(page, "Total")[:1] == allocated and "t-gmax" not in page
    assert "inuse_space/bytes reads/count" in pprof(export(memq, "merged", "pprof"), "-raw")
    shown = added_up(annotate(export(memq, "merged", "callgrind")))
    assert shown.total() == memq.value("merged", "SELECT instructions FROM process")
    for options in ["--format=massif"], ["--format=perfetto"], ["--format=folded", "--metric=bytes_at_peak"]:
        assert not memq("export", "merged", *options, status=3).stdout


def test_program_that_allocates_nothing(memq, hostile):
    profile = edited(
        hostile,
        "altered",
        "DELETE FROM _sites; DELETE FROM site_timeline; DELETE FROM timeline;"
        "UPDATE process SET peak_bytes = 0, live_bytes = 0, peak_at = NULL",
    )
    assert "Number of snapshots: 3" in read_with("ms_print", export(memq, profile, "massif"))
    assert root_figures(dh_view(export(memq, profile, "dhat")), "Total")[:2] == [0, 0]
    assert "0 everywhere" in memq("export", profile, "--format=folded").stderr


@pytest.mark.parametrize(
    "options, complaint",
    [
        ("", "--format is missing"),
        ("--format=xml", "unknown format 'xml'"),
        ("--format=dhat --metric=allocs", "--metric does not apply to --format=dhat"),
        ("--format=massif --limit=3", "--limit does not apply"),
        ("--format=dot --table=sites", "--table does not apply"),
        ("--format=folded --graph=calls", "--graph does not apply"),
        ("--format=callgrind --alloc-fn=f", "--alloc-fn does not apply"),
        ("--format=dot --graph=calls,", "unknown graph"),
        ("--format=dot --limit=0", "--limit takes"),
        ("--format=dot --limit=-1", "--limit takes"),
        ("--format=dot --min-percent=nan", "--min-percent takes"),
    ],
)
def test_wrong_usage(memq, options, complaint):
    assert complaint in memq("export", "unopened", *options.split(), status=2).stderr


def export_to(stdout, profile, format, **options):
    command = ["memq", "export", profile, f"--format={format}"]
    done = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True, **options)
    return done.returncode, done.stderr


def test_terminal_gets_no_binary(memq, hostile):
    ends = pty.openpty()
    status, complaint = export_to(ends[1], hostile, "pprof")
    for end in ends:
        os.close(end)
    assert status == 2 and "binary" in complaint


def test_closed_pipe_ends_quietly(memq, hostile):
    reader, writer = os.pipe()
    os.close(reader)
    for format, is_fatal in itertools.product(FORMATS, (True, False)):
        status = -signal.SIGPIPE if is_fatal else 0
        assert export_to(writer, hostile, format, restore_signals=is_fatal) == (status, "")
    os.close(writer)


def test_failed_write_leaves_what_was_there(memq, hostile):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    Path("old.csv").write_text("before")
    for format, path in itertools.product(FORMATS, ("old.csv", "new")):
        done = memq("export", hostile, f"--format={format}", "-o", path, status=3, preexec_fn=fill_disk)
        assert "File too large" in done.stderr
    assert os.listdir() == ["old.csv"] and Path("old.csv").read_text() == "before"


def test_interrupted_folder_leaves_nothing(memq, hostile):
    endless = edited(
        hostile,
        "altered",
        "DROP VIEW lines; CREATE VIEW lines AS"
        " WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n WHERE i % 100 = 0",
    )
    with subprocess.Popen(["memq", "export", endless, "--format=csv", "-o", "tables"]) as process:
        memq.wait_until(lambda: any(path.stat().st_size for path in Path().glob("*/lines.csv*")), "the table")
        process.terminate()
    assert process.returncode == -signal.SIGTERM and os.listdir() == [endless]
