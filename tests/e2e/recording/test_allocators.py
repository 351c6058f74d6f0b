"""A program behaves as without memq, whatever its allocator. Its heap is seen, or said to be unseen."""

import subprocess

import pytest

VENDORS = {
    "jemalloc": ["-DJEMALLOC", "-ljemalloc"],
    "jemalloc archive": ["-DJEMALLOC", "-l:libjemalloc_pic.a"],
    "tcmalloc": ["-DTCMALLOC", "-ltcmalloc_minimal"],
    "tcmalloc archive": ["-DTCMALLOC", "-l:libtcmalloc_minimal.a"],
    "tcmalloc with its profiler": ["-DTCMALLOC", "-ltcmalloc"],
    "mimalloc": ["-lmimalloc"],
}
LOST = "SELECT size, kind FROM leaks WHERE kind NOT IN ('reachable', 'suppressed') ORDER BY size"
OWN = "-Wno-sized-deallocation"


def profile_alike(memq, binary, *options):
    """Profile a program, which must print what it prints under a tool that does nothing."""
    expected = subprocess.check_output(["valgrind", "-q", "--tool=none", binary], text=True)
    assert memq("run", "-q", "-o", "profile", *options, "--", binary).stdout == expected
    return "profile"


def notices(memq, profile):
    kinds = "'bad_free', 'heap_unseen', 'own_allocator'"
    return [kind for kind, in memq.rows(profile, f"SELECT kind FROM notices WHERE kind IN ({kinds})")]


def test_unusual_requests_to_libc(memq, program):
    assert notices(memq, profile_alike(memq, program("heap/libc_ways.c"))) == []


@pytest.mark.parametrize("vendor", VENDORS)
def test_the_functions_of_an_allocator_library(memq, program, vendor):
    profile = profile_alike(memq, program("heap/vendors.cpp", *VENDORS[vendor]))
    assert memq.rows(profile, LOST) == [(9001, "definite"), (9002, "definite")]
    assert memq.rows(profile, """
        SELECT size, function, freed_at NOTNULL FROM objects
        WHERE kind = 'heap' AND size IN (7001, 7002, 9001) ORDER BY size""") == [
        (7001, "use", 1), (7002, "use", 1), (9001, "lose", 0)]
    assert notices(memq, profile) == []


@pytest.mark.parametrize("vendor", ["jemalloc", "tcmalloc"])
def test_an_allocator_library_causes_no_false_errors(memq, program, vendor):
    binary = program("heap/vendors.cpp", *VENDORS[vendor])
    profile = memq.profile(binary, options=["--collect=errors", "--undef-value-errors=no"])
    assert memq.rows(profile, "SELECT kind, function FROM errors") == []


def test_a_library_that_is_left_in_place_is_still_counted(memq, program):
    binary = program("heap/vendors.cpp", *VENDORS["jemalloc"])
    profile = profile_alike(memq, binary, "--soname-synonyms=somalloc=nouserintercepts")
    assert memq.rows(profile, "SELECT allocator, allocs FROM sites WHERE max_size = 9001") == [("mallocx", 1)]


def test_a_jemalloc_with_a_prefix_and_one_without_symbols(memq, program):
    archive = subprocess.check_output(["gcc", "-print-file-name=libjemalloc_pic.a"], text=True).strip()
    names = subprocess.check_output(["nm", "-g", "--defined-only", "-j", archive], text=True).split()
    renames = [f"--redefine-sym={name}=my_{name}" for name in set(names)
               if name.islower() and name.isidentifier()
               and not name.startswith("je_")]
    subprocess.run(["objcopy", *renames, archive, "prefixed.a"], check=True)
    source = """#include <stddef.h>
        void *my_malloc(size_t), my_free(void *);
        int main(void) { my_free(my_malloc(10)); return !my_malloc(9001); }"""
    for name, flags in ("named", []), ("stripped", ["-s"]):
        subprocess.run(["gcc", "-xc", "-", "-xnone", "prefixed.a", "-lm", "-o", name, *flags], input=source,
                       text=True, check=True)
    assert memq.rows(memq.profile("./named"), LOST) == [(9001, "definite")]
    refusal = memq("check", memq.profile("./stripped"), "no_leaks", status=3)
    assert "heap_unseen" in refusal.stdout + refusal.stderr


@pytest.mark.parametrize("flags, header", [
    (["-DFORWARDING_MALLOC"], 0), (["-DCARVING_MALLOC"], 0), (["-DFORWARDING_NEW", OWN], 32),
    (["-static-libstdc++"], 0)], ids=lambda value: value[0] if isinstance(value, list) else "")
def test_the_programs_own_allocator_runs(memq, program, flags, header):
    profile = profile_alike(memq, program("heap/own_allocator.cpp", *flags))
    assert memq.rows(profile, """
        SELECT function, allocator, max_size, frees FROM sites
        WHERE function IN ('churn', 'keep', 'lose') AND kind = 'heap' ORDER BY 1""") == [
        ("churn", "operator new[]", 800 + header, 1), ("keep", "operator new[]", 700 + header, 0),
        ("lose", "operator new[]", 900 + header, 0)]
    assert memq.rows(profile, LOST) == [(900 + header, "definite")]
    assert notices(memq, profile) == []


@pytest.mark.parametrize("flags, notice", [
    (["-DCARVING_MALLOC", "-DREUSES"], "own_allocator"), (["-DCARVING_NEW", OWN], "heap_unseen")])
def test_check_does_not_vouch_for_such_a_heap(memq, program, flags, notice):
    binary = program("heap/own_allocator.cpp", *flags)
    profile = profile_alike(memq, binary)
    assert notices(memq, profile) == [notice]
    with open("rules.sql", "w") as rules:
        print("-- rule: none_lost\nSELECT 1 FROM leaks WHERE kind = 'definite' AND size = 1;", file=rules)
    memq("check", profile, "rules.sql", status=3)
    memq("check", profile, "rules.sql", f"--allow={notice}")

    replaced = memq.profile(binary, options=["--soname-synonyms=somalloc=NONE"])
    assert memq.rows(replaced, LOST) == [(900, "definite")] and notices(memq, replaced) == []
