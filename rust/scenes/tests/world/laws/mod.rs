//! Laws of mechanics, each tried on random scenes.
//!
//! `IMPETUS_SEEDS=0..10000` runs a range of seeds in place of the first few. A failure names its seeds, each with
//! the fewest bodies of its scene that still break the law.

mod breaking;
mod cars;
mod conservation;
mod contraption;
mod crossings;
mod cylinders;
mod dice;
mod facets;
mod flight;
mod fluids;
mod gyroscopes;
mod machines;
mod materials;
mod rest;
mod ricochets;
mod rolling;
mod sheets;
mod soft;
mod symmetry;
mod terrain;

use dice::Dice;

/// The most bodies in a scene.
const MOST_PARTS: usize = 8;

fn seeds(count: u64, rare: &[u64]) -> Vec<u64> {
    let Ok(range) = std::env::var("IMPETUS_SEEDS") else { return (0..count).chain(rare.to_vec()).collect() };
    let (first, end) = range.split_once("..").expect("IMPETUS_SEEDS is FIRST..END");
    (first.parse().expect("a first seed")..end.parse().expect("an end")).collect()
}

/// `law` says how a scene of at most so many bodies breaks it.
#[track_caller]
fn assert_law(count: u64, law: impl Fn(&mut Dice, usize) -> Result<(), String>) {
    assert_law_and_for(count, &[], law);
}

/// Also for some later seeds, whose scenes are of a kind that the first few lack.
#[track_caller]
fn assert_law_and_for(count: u64, rare: &[u64], law: impl Fn(&mut Dice, usize) -> Result<(), String>) {
    let run =
        |seed, parts| law(&mut Dice::new(seed), parts).map_err(|fault| format!("{seed} ({parts}): {fault}"));
    let shrink = |seed| (1..=MOST_PARTS).find_map(|parts| run(seed, parts).err());
    let faults = Vec::from_iter(
        seeds(count, rare).into_iter().filter(|&seed| run(seed, MOST_PARTS).is_err()).filter_map(shrink),
    );
    assert!(faults.is_empty(), "{} seeds fail:\n{}", faults.len(), faults[..faults.len().min(12)].join("\n"));
}

fn ensure(holds: bool, fault: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault()) }
}
