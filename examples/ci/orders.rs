//! Totals an order. The feature `regressed` is a careless change, which never frees the order's lines.

pub fn total_of(prices: &[u64], order: usize) -> u64 {
    let lines: Vec<u64> = (0..16).map(|i| prices[(order * 31 + i) % prices.len()]).collect();
    #[cfg(feature = "regressed")]
    let lines = lines.leak();
    lines.iter().sum()
}

#[test]
fn totals_every_line() {
    for order in 0..1000 {
        assert_eq!(total_of(&[5; 100], order), 80);
    }
}
