"""The source has the shape that docs/architecture.md describes. All of this is read from its includes."""

import collections
import functools
import graphlib
import os
import re

import pytest
from conftest import ROOT


SOURCES = {
    str(path.relative_to(ROOT)): path.read_text()
    for top in ("memq", "picoql", "sql")
    for path in (ROOT / top).rglob("*.[ch]")
    if "node_modules" not in path.parts
}
INCLUDES = {
    path: set(re.findall(r'^#include "(.*)"', text, re.MULTILINE)) & SOURCES.keys()
    for path, text in SOURCES.items()
}

# Each part may include its own files, and those of these others.
CLIENT = "memq/client memq/common picoql sql"
MAY_INCLUDE = {
    "picoql": "",
    "sql": "",
    "memq/memq.h": "",
    "memq/common": "",
    "memq/arch": "",
    "memq/options": "",
    "memq/interpreters": "",
    "memq/recording": "memq/arch memq/interpreters",
    "memq/process": "memq/arch memq/options memq/recording",
    "memq/tool": "memq/arch memq/memq.h memq/options memq/process memq/recording",
    "memq/native": "memq/arch memq/common memq/interpreters memq/memq.h memq/options memq/process "
                   "memq/recording",
    "memq/symbols": "memq/arch memq/common",
    "memq/reach": "memq/arch memq/common",
    "memq/tables": "memq/arch memq/common memq/interpreters memq/reach memq/recording memq/symbols "
                   "picoql sql",
    "memq/server": "memq/common memq/recording memq/tables picoql sql",
    "memq/analyses": "memq/arch memq/common memq/options memq/recording memq/symbols memq/tables memq/tool "
                     "memq/process picoql",
    "memq/client": CLIENT,
    "memq/sqlite": "memq/common picoql",
    "memq/cli": CLIENT + " memq/options",
    "memq/web": CLIENT + " memq/cli",
}


def part_of(path):
    return next(part for part in MAY_INCLUDE if f"{path}/".startswith(part + "/"))


@functools.cache
def reached_from(path):
    return {path}.union(*map(reached_from, INCLUDES[path]))


def test_no_folders_include_each_other():
    folders = collections.defaultdict(set)
    for path, headers in INCLUDES.items():
        folders[os.path.dirname(path)] |= set(map(os.path.dirname, headers)) - {os.path.dirname(path)}
    assert len(list(graphlib.TopologicalSorter(folders).static_order())) > len(MAY_INCLUDE)


def test_data_passes_one_way():
    assert [
        (path, header) for path, headers in INCLUDES.items() for header in headers
        if part_of(header) not in [part_of(path), *MAY_INCLUDE[part_of(path)].split()]
    ] == []


def test_no_analysis_includes_another():
    assert [
        (path, header) for path, headers in INCLUDES.items() for header in headers
        if part_of(header) == "memq/analyses" and header.split("/")[:3] != path.split("/")[:3]
    ] == []


def test_the_heap_needs_no_frames_and_no_accesses():
    assert [
        path for path in SOURCES if path.startswith("memq/recording/heap/")
        and any(re.match("memq/recording/(calls|accesses)/", header) for header in reached_from(path))
    ] == []


def test_no_code_of_the_server_sees_a_writer():
    of_server = [
        path for path in SOURCES
        if {"memq/tables", "memq/symbols", "memq/server"} & set(map(part_of, reached_from(path)))
    ]
    assert of_server
    assert [path for path in of_server if any("/write/" in header for header in reached_from(path))] == []


def test_what_is_linked_into_valgrind_needs_no_libc():
    headers = {
        header for path, text in SOURCES.items()
        if part_of(path) in ("memq/interpreters", "memq/options", "memq/recording", "memq/tool")
        for header in re.findall(r"^#include <(?!pub_tool_|libvex|memcheck)(.*)>", text, re.MULTILINE)
    }
    assert headers == {"elf.h", "stdbool.h", "stddef.h", "stdint.h"}


# memq.h is installed alone, so it must carry its own instruction.
@pytest.mark.parametrize("mark", [
    "amd64|x86", "Zydis", r"\b(REG_|guest_)?r(ax|bp|sp|ip)\b", r'__asm__ volatile'])
def test_only_one_folder_knows_the_processor(mark):
    knowing = {os.path.dirname(path) for path, text in SOURCES.items()
               if path != "memq/memq.h" and re.search(mark, text, re.IGNORECASE)}
    assert knowing - {"memq/arch/amd64/codegen"} == {"memq/arch/amd64"}


@pytest.mark.parametrize("top", ["docs", "memq", "picoql", "sql", "tests"])
def test_no_folder_is_a_flat_heap(top):
    sizes = {}
    for folder, subfolders, files in os.walk(ROOT / top):
        subfolders[:] = set(subfolders) - {"node_modules", "__pycache__"}
        sizes[os.path.relpath(folder, ROOT)] = len(files)
    assert sizes
    assert {folder: size for folder, size in sizes.items() if size > 32} == {}
