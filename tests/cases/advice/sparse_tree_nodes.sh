#!/bin/bash
# A B-tree with two entries is mostly room for more. That takes another type, which an interface may forbid, so a
# smaller gain that takes none comes first.
set -eu
# shellcheck source=tests/cases/expect.bash
. "$(dirname "$0")/../expect.bash"

cat > app.rs <<'END'
use std::{collections::BTreeMap, hint::black_box};
type Map = BTreeMap<[u64; 3], [u64; 3]>;
#[inline(never)]
fn scope() -> Map {
    let mut map = Map::new();
    for i in 0..2 { map.insert([i; 3], [i; 3]); }
    map
}
#[inline(never)]
fn buffer() -> Vec<u8> { Vec::with_capacity(300000) }
fn main() {
    let all: Vec<Map> = (0..1000).map(|_| scope()).collect();
    let _buffer = black_box(buffer());
    black_box(all.iter().flatten().flat_map(|(key, value)| key.iter().chain(value)).sum::<u64>());
}
END
rustc --edition=2021 -O -g app.rs
memq run -o profile -- ./app 2> summary
# Nine of a node's eleven entries are empty, at 48 bytes each, and a few bytes of its header are unset.
expect $'app::scope|oversized_type|1\napp::buffer|unwritten|0' \
    "SELECT function, kind, peak_fall_bytes BETWEEN 432000 AND 440000 FROM findings ORDER BY line"
grep -m1 'would lose' summary | grep 'unwritten in app::buffer'
