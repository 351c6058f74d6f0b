struct Cart(Vec<usize>);

impl Cart {
    #[inline(never)]
    fn fill(&mut self, count: usize) {
        for i in 0..count {
            self.0.push(i);
        }
    }
}

fn main() {
    let mut cart = Cart(Vec::new());
    cart.fill(std::env::args().count());
    println!("{:?}", cart.0);
}
