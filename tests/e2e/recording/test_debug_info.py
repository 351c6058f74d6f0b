"""Debug info is used wherever it lies, and gives the answers that the same build gives with plain -g."""

import contextlib
import http.server
import os
import shutil
import socket
import subprocess
import threading
from pathlib import Path

import pytest
from conftest import PATIENCE, PROGRAMS

SOURCES = PROGRAMS / "debug_info"
SHOP = [SOURCES / "shop.cpp", SOURCES / "stock.cpp"]
DESCRIPTION = [
    "SELECT function, file, line, inlined FROM frames WHERE module LIKE '%/app'",
    "SELECT name, file, line FROM functions WHERE module LIKE '%/app'",
    "SELECT function, file, line, type, max_size FROM sites WHERE kind = 'heap'",
    "SELECT name, function, kind, file, line, type, size, writes FROM variables WHERE module LIKE '%/app'",
    "SELECT type, field, size, writes FROM fields",
]
ITEM_SITE = "SELECT function, line FROM sites WHERE kind = 'heap' AND max_size = 16 AND allocs = 1"


def run(*command):
    subprocess.run(command, check=True, timeout=PATIENCE)


def describe(memq):
    profile = memq.profile("./app", options=["--collect=variables"])
    assert not notices(memq, profile)
    return [sorted(memq.rows(profile, query), key=repr) for query in DESCRIPTION]


def notices(memq, profile):
    return dict(memq.rows(profile, "SELECT kind, message FROM notices WHERE kind LIKE '%debug%'"))


def build_split(compiler, *flags):
    run(compiler, "-O2", "-g", "-gsplit-dwarf", *flags, "-c", *SHOP)
    run(compiler, "shop.o", "stock.o", "-o", "app")


@pytest.mark.parametrize("compiler, flags, packer", [
    ("g++", ["-gdwarf-4"], "dwp"),
    ("g++", ["-gdwarf-5"], None),  # GNU's dwp cannot pack this, and LLVM 14's never ends.
    ("clang++", ["-gdwarf-4", "-fsplit-dwarf-inlining"], "llvm-dwp"),
    ("g++", ["-gdwarf-5", "-fdebug-types-section"], None),
    ("clang++", ["-gdwarf-5"], "llvm-dwp"),
])
def test_split_dwarf_and_its_package(memq, compiler, flags, packer):
    run(compiler, "-O2", "-g", *flags, *SHOP, "-o", "app")
    plain = describe(memq)
    assert ("Cart::fill", str(SHOP[0]), 19, "int", 512) in plain[2]
    assert {"made", "totals", "scratch", "shelves"} <= {row[0] for row in plain[3] if row[5] and row[7]}
    build_split(compiler, *flags)
    assert describe(memq) == plain
    if not packer:
        return
    run(packer, "-o", "app.dwp", "shop.dwo", "stock.dwo")
    for name in "shop.dwo", "stock.dwo":
        os.remove(name)
    assert describe(memq) == plain


def test_dwz_of_dwarf_5_and_zstd(memq):
    run("g++", "-O2", "-g", *SHOP, "-o", "app")
    plain = describe(memq)
    shutil.copy("app", "twin")
    run("dwz", "--dwarf-5", "-m", "common.debug", "app", "twin")
    assert b".debug_sup" in Path("app").read_bytes()
    run("objcopy", "--compress-debug-sections=zstd", "app")
    assert describe(memq) == plain


@pytest.mark.parametrize("split", ["unpacked", "packed"])
def test_split_dwarf_of_rust(memq, split):
    build = ["rustc", "-O", "-g", SOURCES / "index.rs", "-o", "app"]
    run(*build)
    plain = describe(memq)
    assert ("index::names::buffer", 5, 7777) in [(row[0], row[2], row[4]) for row in plain[2]]
    run(*build, f"-Csplit-debuginfo={split}")
    assert describe(memq) == plain


def test_split_dwarf_in_object_files(memq):
    build_split("clang++", "-gsplit-dwarf=single")
    assert ("Cart::fill", str(SHOP[0]), 19, "int", 512) in describe(memq)[2]


def test_dwo_files_that_moved_or_are_stale(memq):
    os.makedirs("build/objects")
    run("g++", "-O2", "-g", "-gsplit-dwarf", *SHOP, "-o", "build/objects/app")
    os.rename("build/objects", "moved")
    inlined = "SELECT count(*) FROM sites WHERE function = 'Cart::fill'"
    assert memq.value(memq.profile("moved/app"), inlined) == 1
    os.rename("moved/app", "app")
    assert memq.value(memq.profile("./app", options=["--extra-debuginfo-path=moved"]), inlined) == 1

    shutil.copy("moved/app-stock.dwo", "app-shop.dwo")
    shutil.copy("moved/app-stock.dwo", ".")
    profile = memq.profile("./app")
    assert "app-shop.dwo is missing or from another build" in notices(memq, profile)["split_debug_info"]
    assert ("make_item", 27) in memq.rows(profile, ITEM_SITE)


@pytest.mark.parametrize("build, sites", [
    (["clang++", "-O2", "-gline-tables-only", *SHOP], {("shop.cpp", 19, 512), ("stock.cpp", 12, 256)}),
    (["g++", "-O2", "-g1", *SHOP], {("shop.cpp", 19, 512), ("stock.cpp", 12, 256)}),
    (["rustc", "-O", "-Cdebuginfo=line-tables-only", SOURCES / "index.rs"],
     {("index.rs", 5, 7777), ("index.rs", 12, 4052)}),
])
def test_line_tables_alone_place_blocks_in_the_users_code(memq, build, sites):
    run(*build, "-o", "app")
    profile = memq.profile("./app")
    assert sites <= set(memq.rows(profile, "SELECT short_path(file), line, max_size FROM sites"))


def test_fortran(memq):
    run("gfortran", "-g", "-fopenmp", SOURCES / "physics.f90", "-o", "app")
    profile = memq.profile("./app", options=["--collect=variables"])
    assert memq.rows(profile, "SELECT name, calls FROM functions WHERE file LIKE '%.f90' ORDER BY name") == [
        ("main", 1), ("physics::reserve", 1), ("simulate", 1), ("simulate::step", 1),
        ("simulate::step._omp_fn.0", 1), ("solve", 1)]
    assert memq.rows(profile, """SELECT name, line, type, size FROM variables WHERE file LIKE '%.f90'
                                 AND writes AND kind != 'parameter' ORDER BY name""") == [
        ("first", 22, "integer(kind=4)", 4),
        ("physics::field", 10, "real(kind=8), dimension(:,:)", 88),
        ("physics::grid", 9, "real(kind=8), dimension(3,5)", 120),
        ("physics::probe", 11, "struct physics::particle", 80),
        ("scratch", 23, "real(kind=4), dimension(7)", 28),
        ("second", 22, "integer(kind=4)", 4)]
    assert memq.rows(profile, """SELECT field, field_type, size FROM fields
                                 WHERE type = 'struct physics::particle' AND field NOTNULL""") == [
        ("mass", "real(kind=8)", 8), ("label", "character(len=6)", 6),
        ("links", "integer(kind=4), dimension(:)", 64)]
    assert memq.rows(profile, "SELECT line, type, max_size FROM sites WHERE function LIKE '%::reserve'") == [
        (15, "real(kind=8)", 968), (16, "integer(kind=4)", 44)]

    analysis = memq.start("./app", options=["--pause-at=solve"])
    memq.wait_for_pause(analysis)


@pytest.fixture
def stripped(memq, monkeypatch):
    """Builds ./app, whose debug file is only in served/."""
    os.mkdir("served")
    run("g++", "-O2", "-g", *SHOP, "-o", "app")
    run("objcopy", "--only-keep-debug", "app", "served/app.debug")
    run("strip", "app")
    monkeypatch.setenv("DEBUGINFOD_CACHE_PATH", str(memq.folder / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@contextlib.contextmanager
def debuginfod(monkeypatch, answer):
    """A server on loopback that calls answer(request); yields the list of the paths that were asked for."""
    paths = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            paths.append(self.path)
            with contextlib.suppress(ConnectionError):
                answer(self)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        monkeypatch.setenv("DEBUGINFOD_URLS", f"http://127.0.0.1:{server.server_port}")
        try:
            yield paths
        finally:
            server.shutdown()


def send_debug_file(request):
    """Whatever the build id, so that the libraries get a file that is not theirs."""
    request.send_response(200)
    request.end_headers()
    request.wfile.write(Path("served/app.debug").read_bytes())


def never_answer(request):
    request.rfile.read()


def test_debuginfod_and_its_cache(memq, stripped, monkeypatch):
    with debuginfod(monkeypatch, send_debug_file):
        profile = memq.profile("./app")
    assert ("make_item", 27) in memq.rows(profile, ITEM_SITE)
    assert memq.value(profile, "SELECT count(DISTINCT module) FROM functions WHERE file LIKE '%shop%'") == 1
    assert not notices(memq, profile)
    assert ("make_item", 27) in memq.rows(memq.profile("./app"), ITEM_SITE)


def test_a_silent_debuginfod_server_is_given_up_and_not_remembered(memq, stripped, monkeypatch):
    monkeypatch.setenv("DEBUGINFOD_TIMEOUT", "1")
    with debuginfod(monkeypatch, never_answer) as paths:
        profile = memq.profile("./app")
    assert len(paths) == len(set(paths)), "Valgrind asked too"
    assert "too slow" in notices(memq, profile)["debuginfod_failed"]
    assert memq.value(profile, "SELECT allocs FROM process") > 0
    monkeypatch.delenv("DEBUGINFOD_TIMEOUT")
    with debuginfod(monkeypatch, send_debug_file):
        assert ("make_item", 27) in memq.rows(memq.profile("./app"), ITEM_SITE)


def test_a_debuginfod_server_that_is_down(memq, stripped, monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("DEBUGINFOD_URLS", f"http://127.0.0.1:{unused.getsockname()[1]}")
        found = notices(memq, memq.profile("./app"))
    assert "Connection refused" in found["debuginfod_failed"] and "app" in found["no_debug_info"]
