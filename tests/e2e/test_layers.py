"""Dependencies point one way: each folder includes only those that docs/architecture.md puts below it."""

import graphlib
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# A folder may include its own files and these, but not what lies in their subfolders.
CLIENT = {"memq/client", "memq/common", "picoql", "sql"}
SYMBOL_PARTS = {"memq/arch", "memq/common", "memq/symbols/base", "memq/symbols/names", "memq/symbols/elf",
                "memq/symbols/dwarf"}
MAY_INCLUDE = {
    "picoql": set(),
    "picoql/base": {"picoql"},
    "picoql/vtab": {"picoql", "picoql/base"},
    "picoql/catalog": {"picoql", "picoql/base", "picoql/vtab"},
    "picoql/engine": {"picoql", "picoql/base", "picoql/vtab", "picoql/catalog"},
    "picoql/net": {"picoql", "picoql/base", "picoql/engine"},
    "picoql/print": {"picoql", "picoql/base"},
    "picoql/example": {"picoql"},
    "memq": set(),
    "memq/common": set(),
    "memq/arch": set(),
    "memq/arch/amd64": {"memq/arch"},
    "memq/profile": set(),
    "memq/tool": {"memq", "memq/profile"},
    "memq/symbols/base": set(),
    "memq/symbols/names": {"memq/common", "memq/symbols/base"},
    "memq/symbols/elf": {"memq/arch", "memq/common", "memq/symbols/base"},
    "memq/symbols/dwarf": SYMBOL_PARTS - {"memq/symbols/dwarf"},
    "memq/symbols": SYMBOL_PARTS,
    "memq/symbols/types": SYMBOL_PARTS | {"memq/symbols"},
    "memq/reach": {"memq/common"},
    "memq/tables": {"memq/common", "memq/profile", "memq/symbols", "memq/symbols/types", "memq/reach",
                    "picoql", "sql"},
    "memq/analyses": {"memq/profile", "memq/tool", "memq/tables", "picoql"},
    "memq/analyses/*": {"memq/analyses", "memq/common", "memq/profile", "memq/symbols", "memq/tables",
                        "memq/symbols/base", "memq/symbols/types", "memq/tool"},
    "memq/server": {"memq/analyses", "memq/common", "memq/profile", "memq/tables", "picoql"},
    "memq/client": {"memq/common", "picoql", "sql"},
    "memq/cli": CLIENT,
    "memq/cli/report": CLIENT | {"memq/cli"},
    "memq/cli/export": CLIENT | {"memq/cli"},
    "memq/cli/merge": CLIENT,
    "memq/cli/check": CLIENT | {"memq/cli", "memq/cli/report"},
    "memq/cli/shell": CLIENT | {"memq/cli", "memq/cli/report"},
    "memq/cli/commands": CLIENT | {"memq/cli", "memq/cli/report", "memq/cli/export", "memq/cli/merge",
                                   "memq/cli/check", "memq/cli/shell"},
    "memq/web": CLIENT | {"memq/cli"},
}

# The core reaches the analyses only through the interfaces that they implement.
INTERFACES = {
    "memq/tool": {"memq/analyses/list.h", "memq/analyses/recorder.h"},
    "memq/tables": {"memq/analyses/list.h", "memq/analyses/tables.h"},
}

SOURCES = {
    path.relative_to(ROOT): path.read_text()
    for top in ("memq", "picoql")
    for path in (ROOT / top).rglob("*.[ch]")
    if not {"tests", "node_modules"} & set(path.relative_to(ROOT).parts)
}


def test_the_layers_have_no_cycle():
    assert len(list(graphlib.TopologicalSorter(MAY_INCLUDE).static_order())) > len(MAY_INCLUDE)


def test_includes_follow_the_layers():
    stray = []
    for path, text in SOURCES.items():
        folder = str(path.parent)
        allowed = MAY_INCLUDE[re.sub(r"(?<=^memq/analyses/).*", "*", folder)] | {folder}
        exempt = {"memq_config.h", *INTERFACES.get(folder, ())}
        for header in re.findall(r'^#include "(.*)"', text, re.MULTILINE):
            if str(Path(header).parent) not in allowed and header not in exempt:
                stray.append(f"{path} includes {header}")
    assert len(SOURCES) > 300 and stray == []


def test_what_is_linked_into_valgrind_needs_no_libc():
    headers = {
        header
        for path, text in SOURCES.items()
        if str(path.parent) in ("memq/profile", "memq/tool")
        for header in re.findall(r"^#include <(.*)>", text, re.MULTILINE)
    }
    assert {header for header in headers if not re.match("pub_tool_|libvex|valgrind|memcheck", header)} <= {
        "elf.h", "stdbool.h", "stddef.h", "stdint.h"}
