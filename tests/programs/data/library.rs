// Rust's strings, vectors, options and enums, as members and as containers.
#![allow(dead_code)]
use std::sync::atomic::{AtomicUsize, Ordering};

enum Payment {
    Cash,
    Card { number: u64 },
    Voucher(String),
}

struct Item {
    price: i32,
    weight: u64,
}

struct Cart {
    name: String,
    label: &'static str,
    items: Vec<Item>,
    payment: Payment,
    discount: Option<u32>,
    next: Option<Box<Cart>>,
}

#[used]
static VISITS: AtomicUsize = AtomicUsize::new(0);

fn cart(name: &str, payment: Payment, discount: Option<u32>, next: Option<Box<Cart>>) -> Box<Cart> {
    let mut items = Vec::with_capacity(10);
    for i in 0..3 {
        items.push(Item { price: -i, weight: 1 });
    }
    items.pop();
    Box::new(Cart { name: name.to_string(), label: "fixed", items, payment, discount, next })
}

#[inline(never)]
fn empty_shelves() -> Vec<Vec<u64>> {
    let mut shelves: Vec<Vec<u64>> = (1..=100).map(|i| vec![i; 1000]).collect();
    shelves.iter_mut().for_each(|shelf| shelf.truncate(10));
    shelves
}

fn main() {
    let last = cart("ada", Payment::Cash, None, None);
    let middle = cart("bob", Payment::Card { number: 42 }, Some(5), Some(last));
    let first = cart("", Payment::Voucher("xmas".to_string()), None, Some(middle));
    let shelves = empty_shelves();
    VISITS.store(7, Ordering::SeqCst);
    println!("ready");
    std::io::stdin().read_line(&mut String::new()).unwrap();
    println!("{} {}", first.name, shelves.len());
}
