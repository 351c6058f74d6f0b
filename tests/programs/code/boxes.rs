#[inline(never)]
fn make_buffer() -> Vec<u8> {
    vec![7; 123_456]
}

struct Record {
    id: u64,
    name: String,
}

#[inline(never)]
fn make_record(id: u64) -> Box<Record> {
    Box::new(Record { id, name: String::new() })
}

fn main() {
    println!("{}", std::hint::black_box(make_buffer()).len());
    for id in 0..100 {
        let record = std::hint::black_box(make_record(id));
        assert!(record.id == id && record.name.is_empty());
    }
}
