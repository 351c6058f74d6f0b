#[inline(never)]
fn make_buffer() -> Vec<u8> {
    vec![7; 123_456]
}

fn main() {
    println!("{}", std::hint::black_box(make_buffer()).len());
}
