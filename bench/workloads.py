"""Programs with fixed inputs, used to compare profilers on the same work.

The group `stripped` is six of Debian's C programs. The group `debug` is C++ and Rust with debug info.
BENCH_PACKAGES in ./dev lists what they need.
"""

from __future__ import annotations

import json
import os
import random
import subprocess
from pathlib import Path

GROUPS = {
    "stripped": ["bzip2", "sort", "sqlite", "lua", "jq", "python"],
    "debug": ["stl-O2", "stl-O0", "rust", "threads", "gold"],
}

PROGRAMS = Path(__file__).parent / "programs"
CXX = ["g++", "-std=c++17", "-g", "-Wall", "-Wextra", "-Werror"]
BUILDS = {
    "stl-O2": [*CXX, "-O2", f"{PROGRAMS}/records.cpp"],
    "stl-O0": [*CXX, "-O0", f"{PROGRAMS}/records.cpp"],
    "rust": ["rustc", "--edition=2021", "-g", "-O", "-Dwarnings", f"{PROGRAMS}/chains.rs"],
    "threads": [*CXX, "-O2", "-pthread", f"{PROGRAMS}/workers.cpp"],
}

# This build of the linker has its debug info in Debian's main archive: 6 MB of program, 73 MB of DWARF.
GOLD = "x86_64-kfreebsd-gnu-ld.gold"

LUA = """
local function tree(d) if d == 0 then return {} end return {tree(d - 1), tree(d - 1)} end
local function size(t) if t[1] then return 1 + size(t[1]) + size(t[2]) end return 1 end
local keep, n = tree(14), 0
for _ = 1, 120 * SCALE do n = n + size(tree(11)) end
print(n + size(keep))
"""

SQL = """
CREATE TABLE t(id INTEGER PRIMARY KEY, k TEXT, v REAL);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000 * SCALE)
INSERT INTO t SELECT i, printf('key-%d', i * 7919 % 20011), i * 0.5 FROM n;
CREATE INDEX t_k ON t(k);
SELECT count(*), sum(s) FROM (SELECT k, sum(v) AS s FROM t GROUP BY k);
"""

PYTHON = """
import collections, sys
words = open(sys.argv[1]).read().split()[:250000 * SCALE]
pairs = collections.Counter(zip(words, words[1:]))
print(len(pairs), sum(len(a) * n for (a, _), n in pairs.items()))
"""


def write_inputs(folder: Path, scale: int) -> None:
    rng = random.Random(1)
    letters = "eeeettaaooiinnsshrdlcumwfgypbvkjxqz"
    words = ["".join(rng.choices(letters, k=rng.randint(2, 10))) for _ in range(20000)]
    weights = [1 / (rank + 1) for rank in range(len(words))]
    picks = rng.choices(words, weights, k=480000 * scale)
    lines = [" ".join(picks[i:i + 8]) for i in range(0, len(picks), 8)]
    rows = [line.split() for line in lines[: 30000 * scale]]
    records = [{"id": i, "tag": row[0], "words": row} for i, row in enumerate(rows)]
    (folder / "text.txt").write_text("\n".join(lines) + "\n")
    (folder / "records.json").write_text(json.dumps(records))
    (folder / "records.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    (folder / "trees.lua").write_text(LUA.replace("SCALE", str(scale)))
    (folder / "index.sql").write_text(SQL.replace("SCALE", str(scale)))
    (folder / "pairs.py").write_text(PYTHON.replace("SCALE", str(scale)))
    subprocess.run(["localedef", "-i", "en_US", "-f", "UTF-8", str(folder / "en_US.UTF-8")], check=True)


def archive(name: str) -> str:
    return subprocess.check_output(["g++", f"-print-file-name={name}"], text=True).strip()


def prepare(folder: Path, scale: int = 1) -> tuple[dict[str, list[str]], dict[str, str]]:
    """Write the inputs and build the programs in `folder` once; return the commands and their environment."""
    folder.mkdir(parents=True, exist_ok=True)
    if not all((folder / name).exists() for name in ("records.jsonl", "en_US.UTF-8")):
        write_inputs(folder, scale)
    for name, build in BUILDS.items():
        if not (folder / name).exists():
            subprocess.run([*build, "-o", str(folder / name)], check=True)
    text, records = str(folder / "text.txt"), str(folder / "records.jsonl")
    archives = [archive("libstdc++.a"), archive("libc.a")] * scale
    commands = {
        "bzip2": ["bzip2", "-9", "-c", text],
        "sort": ["sort", "--parallel=1", "-S", "32M", text],
        "sqlite": ["/usr/bin/sqlite3", ":memory:", f".read {folder / 'index.sql'}"],
        "lua": ["lua5.4", str(folder / "trees.lua")],
        "jq": ["jq", "-c", "group_by(.tag) | map(length) | max", str(folder / "records.json")],
        "python": ["/usr/bin/python3", "-S", str(folder / "pairs.py"), text],
        "stl-O2": [str(folder / "stl-O2"), records, str(30000 * scale)],
        "stl-O0": [str(folder / "stl-O0"), records, str(3000 * scale)],
        "rust": [str(folder / "rust"), text],
        "threads": [str(folder / "threads"), text],
        "gold": [GOLD, "-r", "-z", "muldefs", "--whole-archive", *archives, "-o", "linked.o",
                 "--print-symbol-counts=/dev/stdout"],
    }
    env = dict(os.environ, LOCPATH=str(folder), LC_ALL="en_US.UTF-8")
    env.update(PYTHONMALLOC="malloc", PYTHONHASHSEED="0")
    return commands, env
