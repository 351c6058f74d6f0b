#!/bin/bash
# With default options, the table of a Rust HashMap in a debug build is placed at the function that inserts.
set -eu
# shellcheck source=tests/cases/expect.bash
. "$(dirname "$0")/../expect.bash"

cat > app.rs <<'END'
use std::collections::HashMap;
fn index() -> HashMap<u64, [u8; 1000]> {
    let mut map = HashMap::new();
    map.insert(1, [0; 1000]);
    map
}
fn main() { std::hint::black_box(index()); }
END
rustc -g app.rs
memq run -q -o profile -- ./app
expect 'app::index|4' "SELECT function, line FROM sites WHERE kind = 'heap' AND max_size BETWEEN 4032 AND 4090"
