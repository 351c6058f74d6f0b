#!/bin/bash
# A Rust release build with line tables only is placed in its own code, not in the standard library.
set -eu
# shellcheck source=tests/cases/expect.bash
. "$(dirname "$0")/../expect.bash"

cat > app.rs <<'END'
#[inline(never)]
fn buffer(size: usize) -> Vec<u8> {
    Vec::with_capacity(size)
}
fn main() { std::hint::black_box(buffer(std::hint::black_box(7777))); }
END
rustc -O -Cdebuginfo=line-tables-only app.rs
memq run -q -o profile -- ./app
expect 'app.rs|3' "SELECT short_path(file), line FROM sites WHERE kind = 'heap' AND max_size = 7777"
