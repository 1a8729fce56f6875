//! Hashes that every platform, build profile, instruction set and thread count must reach.
//!
//! Any change to the simulation changes them. The test then prints the new lines for `tests/golden.txt`, and
//! writes them there if `IMPETUS_RENEW_GOLDEN` is set.

use impetus_base::InstructionSet;
use impetus_scenes::golden_hashes;

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/golden.txt");

#[test]
fn the_golden_hashes_hold() {
    let found = golden_hashes(1, InstructionSet::BASELINE);
    for threads in [2, 4] {
        assert_eq!(golden_hashes(threads, InstructionSet::best()), found, "on {threads} threads");
    }
    if std::env::var_os("IMPETUS_RENEW_GOLDEN").is_some() {
        std::fs::write(PATH, &found).unwrap();
    }
    let expected = std::fs::read_to_string(PATH).unwrap().replace('\r', "");
    assert!(found == expected, "the hashes are now\n{found}but {PATH} has\n{expected}");
}
