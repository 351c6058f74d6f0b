#!/bin/bash
# rustc unrolls a flag or a sign that alternates out of the machine code. The loop is serial in the source all the same.
set -eu
# shellcheck source=tests/cases/expect.bash
. "$(dirname "$0")/../expect.bash"

cat > app.rs <<'END'
use std::hint::black_box;
#[inline(never)]
fn toggles(all: &mut [i32]) {
    let mut odd = false;
    for one in all {
        if odd { *one += 1; }
        odd = !odd;
    }
}
#[inline(never)]
fn flips(all: &mut [i32]) {
    let mut factor = 1.5;
    for one in all {
        *one = (*one as f64 * factor) as i32;
        factor = -factor;
    }
}
#[inline(never)]
fn chooses(all: &mut [i32]) {
    for one in all {
        let odd = *one % 2 == 1;
        *one = if odd { 3 * *one + 1 } else { *one / 2 };
    }
}
fn main() {
    let mut all: Vec<i32> = (0..256).collect();
    toggles(black_box(&mut all));
    flips(black_box(&mut all));
    chooses(black_box(&mut all));
}
END
rustc --edition=2021 -O -g app.rs
memq run -q --collect=loops -o profile -- ./app
expect $'app::toggles|0\napp::flips|0\napp::chooses|1' \
    "SELECT function, max(verdict IS 'parallel') FROM loops WHERE function GLOB 'app::*' AND function <> 'app::main'
     GROUP BY 1 ORDER BY min(line)"
