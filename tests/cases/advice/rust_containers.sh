#!/bin/bash
# Rust's Vec and String grow as C++'s do, and a Box has the size of its type.
set -eu
# shellcheck source=tests/cases/expect.bash
. "$(dirname "$0")/../expect.bash"

cat > app.rs <<'END'
use std::hint::black_box;
#[inline(never)]
fn lines() -> Vec<String> {
    let mut all = Vec::new();
    for _ in 0..10000 { all.push(String::from(black_box("a line of some thirty letters."))); }
    all
}
#[inline(never)]
fn text() -> String {
    let mut all = String::new();
    for _ in 0..40000 {
        all.push_str(black_box("word"));
        all.push(black_box(' '));
    }
    all
}
type Record = (u64, [u8; 504]);
#[inline(never)]
fn boxes(all: &mut Vec<Box<Record>>) {
    for i in 0..1000 { all.push(Box::new((i, [1; 504]))); }
}
fn main() {
    let mut all = Vec::with_capacity(1000);
    boxes(black_box(&mut all));
    let (lines, text) = (lines(), text());
    let letters = lines.iter().chain([&text]).flat_map(|line| line.bytes());
    black_box(letters.map(u64::from).chain(all.iter().map(|one| one.0)).sum::<u64>());
}
END
for level in 0 3; do
    rustc --edition=2021 -Copt-level=$level -g app.rs
    memq run -q -o profile -- ./app
    expect $'app::lines|realloc_growth|1\napp::text|realloc_growth|1\napp::boxes|oversized_type|0' \
        "SELECT function, kind, instr(message, 'Reserve its size') > 0 FROM findings ORDER BY line"
done
