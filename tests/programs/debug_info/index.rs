use std::collections::HashMap;

mod names {
    pub fn buffer(size: usize) -> Vec<u8> {
        Vec::with_capacity(size)
    }
}

#[inline(never)]
fn index() -> HashMap<u64, [u8; 1000]> {
    let mut map = HashMap::new();
    map.insert(1, [0; 1000]);
    map
}

static mut TOTAL: usize = 0;

fn main() {
    let buffer = names::buffer(7777 * std::env::args().count());
    unsafe { TOTAL += index().len() };
    println!("{:p} {}", buffer.as_ptr(), unsafe { TOTAL });
}
