//! chains FILE: counts which word follows which, and prints the commonest pairs.
use std::collections::{BTreeMap, HashMap};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let path = env::args().nth(1).ok_or(io::ErrorKind::InvalidInput)?;
    let text = fs::read_to_string(path)?;
    let words: Vec<String> = text.split_whitespace().map(str::to_uppercase).collect();
    let mut followers: HashMap<&str, BTreeMap<String, u32>> = HashMap::new();
    for pair in words.windows(2) {
        let counts = followers.entry(&pair[0]).or_default();
        *counts.entry(pair[1].clone()).or_default() += 1;
    }
    let mut ranking = Vec::new();
    for (first, counts) in &followers {
        for (second, count) in counts {
            ranking.push((*count, format!("{first} {second}")));
        }
    }
    ranking.sort_by(|a, b| b.cmp(a));
    for (count, pair) in ranking.iter().take(20) {
        println!("{count} {pair}");
    }
    Ok(())
}
