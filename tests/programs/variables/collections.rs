// A type in each of the library's collections. All have one layout, so the compiler may merge their code.
#![allow(dead_code)]
use std::collections::{HashMap, LinkedList, VecDeque};
use std::hint::black_box;
use std::rc::Rc;
use std::sync::Arc;

macro_rules! records {
    ($($name:ident)*) => {$(
        #[derive(Clone, Default)]
        #[repr(C)]
        struct $name { cold: [u64; 4], hot: u64, label: String }
    )*};
}
records!(Pushed Reserved Collected Repeated Listed Queued Boxed Counted Shared Linked Cloned Hashed);

#[derive(Clone, Default)]
#[repr(align(64))]
struct Aligned(u64);

macro_rules! sites {
    ($($function:item)*) => {$(#[inline(never)] $function)*};
}

sites! {
    fn add_pushed() -> Vec<Pushed> {
        let mut all = Vec::new();
        for _ in 0..black_box(1000) {
            all.push(Pushed::default());
        }
        all
    }
    fn add_queued() -> VecDeque<Queued> {
        let mut all = VecDeque::new();
        for _ in 0..black_box(100) {
            all.push_back(Queued::default());
        }
        all
    }
    fn add_reserved() -> Vec<Reserved> { Vec::with_capacity(black_box(100)) }
    fn add_collected() -> Vec<Collected> {
        (0..black_box(100)).filter(|i| i % 3 != 0).map(|_| Collected::default()).collect()
    }
    fn add_repeated() -> Vec<Repeated> { vec![Repeated::default(); black_box(100)] }
    fn add_listed() -> Vec<Listed> { vec![Listed::default(), Listed::default()] }
    fn add_boxed() -> Box<Boxed> { Box::new(Boxed { hot: 1, ..Default::default() }) }
    fn add_counted() -> Rc<Counted> { Rc::new(Counted { hot: 2, ..Default::default() }) }
    fn add_shared() -> Arc<Shared> { Arc::new(Shared { hot: 3, ..Default::default() }) }
    fn add_unshared(one: &mut Arc<Shared>) { Arc::make_mut(one).hot = 1 }
    fn add_linked() -> LinkedList<Linked> { LinkedList::from([Linked::default()]) }
    fn add_cloned(all: &[Vec<Cloned>]) -> Vec<Vec<Cloned>> { all.to_vec() }
    fn add_hashed() -> HashMap<u32, Hashed> { HashMap::from([(1, Hashed::default())]) }
    fn add_aligned() -> Vec<Aligned> { vec![Aligned::default(); black_box(3)] }
    fn add_numbers() -> Vec<f64> { vec![0.0; black_box(100)] }
    fn add_text() -> String { "abc".repeat(black_box(10)) }
    fn add_bytes(all: &mut Vec<u8>) { all.reserve(black_box(100)) }
    fn add_slice(all: &[u64]) -> Rc<[u64]> { Rc::from(all) }
    fn read(value: *const u64) -> u64 { unsafe { *black_box(value) } }
}

fn main() {
    let (boxed, counted, shared, linked) = (add_boxed(), add_counted(), add_shared(), add_linked());
    let mut sum = read(&boxed.hot) + read(&counted.hot) + read(&shared.hot) + read(&linked.front().unwrap().hot);
    for item in &add_pushed() {
        sum += read(&item.hot);
    }
    add_unshared(&mut shared.clone());
    black_box((sum, add_reserved(), add_collected(), add_repeated(), add_listed(), add_queued(), add_hashed()));
    black_box((add_cloned(&[vec![Cloned::default(); 2]]), add_aligned(), add_numbers(), add_text()));
    add_bytes(black_box(&mut Vec::new()));
    black_box(add_slice(&[1, 2, 3]));
}
