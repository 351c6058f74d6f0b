"""Whatever a program does and however it was built, it runs as it would, and is named rightly."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import PROGRAMS
from processes import KEPT, Client, read


@pytest.fixture
def plugin(program):
    return lambda name, size: program("code/plugin.c", "-shared", "-fPIC", f"-DNAME={name}", f"-DSIZE={size}")


def test_hundreds_of_named_threads(memq, program):
    profile = memq.profile(program("obey.c"), input="threads 300\nthreads 300\n")
    assert read(profile, "SELECT name, count(*), sum(allocs = 1) FROM threads WHERE id > 1 GROUP BY 1") == [
        ("worker", 600, 600)]
    assert read(profile, "SELECT calls FROM functions WHERE name = 'work'") == [(600,)]
    assert read(profile, "SELECT sum(instructions), sum(reads) FROM threads") == read(
        profile, "SELECT instructions, reads FROM process")


def test_stubs_are_the_work_of_their_targets(memq, program):
    profile = memq.profile(program("code/stubs.cpp", "-fno-pie", "-no-pie", "-Wl,-z,lazy"))
    assert read(profile, "SELECT name FROM functions WHERE NOT calls") == []
    called = "SELECT sum(total_instructions) FROM call_edges WHERE callee_id = id"
    assert read(profile, f"SELECT name FROM functions WHERE total_instructions > ({called})") == []
    assert read(profile, f"SELECT sum(total_instructions) FROM functions WHERE ({called}) IS NULL") == read(
        profile, "SELECT instructions FROM process")
    calling = "SELECT ifnull(sum(total_instructions), 0) FROM call_edges WHERE caller_id = id"
    rest = dict(read(profile, f"SELECT name, total_instructions - instructions - ({calling}) FROM functions"))
    assert rest["malloc"] == rest["strdup"] == 0
    # An exception's last frame outlives the unwinder's, by the instructions that jump to the handler.
    assert 0 <= rest["fail"] < 20


@pytest.mark.parametrize("flags", [["-O0"], ["-O2", "-s"]])
@pytest.mark.parametrize("depth, has_moved", [(1, False), (1000, True)])
def test_split_stack_has_whole_totals_or_a_notice(memq, program, depth, has_moved, flags):
    profile = memq.profile(program("code/descent.c", "-fsplit-stack", *flags), depth)
    assert (("stack_moved",) in read(profile, "SELECT kind FROM notices")) == has_moved
    totals = dict(read(profile, "SELECT name, total_instructions FROM functions"))
    assert has_moved or "-s" in flags or totals["main"] > totals["descend"]


def test_generated_code(memq, program):
    done = memq("run", "--memq-out-file=profile", program("obey.c"), input="generate\n")
    assert done.stdout == "15\n"
    assert read("profile", "SELECT caller, calls, total_instructions FROM call_edges "
                           "WHERE callee GLOB 'anonymous+*'") == [("run_generated", 10, 20)]


def test_mappings_cannot_land_on_the_recording(memq, program):
    verbs = "map-near", "map-at", "remap", "attach", "protect", "unmap"
    orders = [f"{verb} {address}\n" for address in ("0x2d4000000000", "0x2d3000000000") for verb in verbs]
    done = memq("run", "--memq-out-file=profile", program("obey.c"), input="".join(orders) + "keep 2\n")
    assert done.stdout.split() == "0 -1 -1 -1 -1 -1  1 1 1 1 0 0  2".split()
    assert done.stderr.count("refused to change the mapping at 0x2d4000000000") == 4
    assert read("profile", KEPT) == [(2,)]


@pytest.mark.parametrize("has_client", [False, True])
def test_libraries_deleted_and_rebuilt_during_the_run(memq, program, plugin, has_client):
    analysis = memq.start(program("obey.c"))
    for name, size in ("first", 111), ("second", 222), ("third", 333):
        shutil.copyfile(plugin(name, size), "plugin.so")  # In place, as some linkers write.
        assert analysis.tell("load ./plugin.so") == "1"
        if name == "third":
            os.unlink("plugin.so")
        assert analysis.tell(f"call {name}") == str(size)
        if name != "third":
            analysis.tell("unload")
    client = has_client and Client(analysis.socket)
    assert not client or client.ask("SELECT 1") == [(1,)]
    analysis.tell("fork 1")
    assert analysis.finish().returncode == 0
    named = "SELECT function, allocated_bytes FROM sites WHERE file GLOB '*/plugin.c' ORDER BY 2"
    every = [("first", 111), ("second", 222), ("third", 333)]
    assert read(analysis.profile, named) == every
    # A server with a client cannot fork. The child's new one comes too late for what was overwritten.
    assert read(f"{analysis.profile}.1", named) == (every[2:] if has_client else every)
    assert (("module_missed",) in read(f"{analysis.profile}.1", "SELECT kind FROM notices")) == has_client


def test_program_closes_every_descriptor_and_changes_directory(memq, program):
    done = memq("run", "-q", "--memq-out-file=profile", program("obey.c"),
                input="close-all\nchdir /\nload libresolv.so.2\nkeep 5\n")
    assert (done.stdout.split()[1:], done.stderr) == (["0", "1", "5"], "")
    assert read("profile", KEPT) == [(5,)]
    assert read("profile", "SELECT count(*) FROM modules WHERE path GLOB '*libresolv*'") == [(1,)]


def test_program_without_standard_streams(memq, program):
    memq("run", "-q", "--memq-out-file=profile", "sh", "-c", "exit 3", status=3,
         preexec_fn=lambda: (os.close(0), os.close(1)))
    assert read("profile", "SELECT exit_code FROM process") == [(3,)]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("dwarf", ["-gdwarf-4", "-gdwarf-5"])
def test_compilers(memq, program, compiler, dwarf):
    binary = program("obey.c", dwarf, "-rdynamic", PROGRAMS / "code/plugin.c", compiler=compiler)
    profile = memq.profile(binary, input="keep 3\ncall plugin\n")
    sites = read(profile, "SELECT function, file, line, allocs FROM sites "
                          "WHERE function IN ('keep', 'plugin') ORDER BY 1")
    assert [(site[0], site[3]) for site in sites] == [("keep", 3), ("plugin", 1)]
    for _, file, line, _ in sites:
        assert "malloc(" in Path(file).read_text().splitlines()[line - 1]


def test_rust(memq):
    subprocess.run(["rustc", "-g", PROGRAMS / "code/boxes.rs"], check=True)
    assert read(memq.profile("./boxes"), "SELECT function, line FROM sites WHERE max_size = 123456") == [
        ("boxes::make_buffer", 3)]


@pytest.mark.parametrize("level", "02")
def test_layout_of_a_rust_type(memq, level):
    subprocess.run(["rustc", "-g", f"-Copt-level={level}", PROGRAMS / "code/boxes.rs"], check=True)
    profile = memq.profile("./boxes", options=["--collect=variables"])
    name = memq.value(profile, "SELECT type FROM sites WHERE allocs = 100")
    assert name == "struct boxes::Record"
    fields = memq.rows(profile, f"SELECT byte_offset, size FROM fields WHERE type = '{name}' ORDER BY 1")
    assert fields == [(0, 8), (8, 8), (16, 8), (24, 8)]
    assert "u64 id;" in memq("script", profile, "layout", "type=Record").stdout


def test_stripped(memq, program):
    library = shutil.copy(program("code/plugin.c", "-shared", "-fPIC", "-s"), Path("bey").resolve())
    profile = memq.profile(program("obey.c", "-s", "-Wl,--no-as-needed", library), input="keep 3\n")
    [(function, file)] = read(profile, "SELECT function, file FROM sites WHERE allocated_bytes = 3000")
    assert function.startswith("obey+0x") and file is None
    [(notice,)] = read(profile, "SELECT message FROM notices WHERE kind = 'no_debug_info'")
    assert notice.endswith("for obey, bey.")


@pytest.mark.parametrize("flags", [["-ljemalloc"], ["-l:libjemalloc_pic.a", "-lm"]], ids=["so", "archive"])
def test_jemalloc(memq, program, flags):
    assert read(memq.profile(program("obey.c", *flags), input="keep 7\n"), KEPT) == [(7,)]


@pytest.mark.parametrize("flag", ["-static", "-static-pie"])
def test_static_program_gets_a_notice(memq, program, flag):
    done = memq("run", "--memq-out-file=profile", program("habits.c", flag))
    assert "statically linked" in done.stderr
    assert ("static_binary",) in read("profile", "SELECT kind FROM notices")
    assert read("profile", "SELECT calls FROM functions WHERE name = 'main'") == [(1,)]


def test_default_prefix_puts_the_tool_where_valgrind_looks(memq, prefix, tmp_path):
    build = prefix.parent
    if not (build / "Makefile").exists():
        pytest.skip("needs the build tree")
    stock = (Path(memq("--tool-dir").stdout.strip()) / "default.supp").resolve().parent
    subprocess.run(["make", "-s", "-C", build, "install", "prefix=/usr/local", f"DESTDIR={tmp_path}"],
                   check=True)
    links = {link.name: os.readlink(link) for link in Path(f"{tmp_path}{stock}").iterdir()}
    assert links.keys() == {"memq-amd64-linux", "vgpreload_memq-amd64-linux.so", "memq-server"}
    assert all(Path(f"{tmp_path}{target}").is_file() for target in links.values())
