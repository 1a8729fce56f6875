//! Prints the golden hashes, on four threads where there are any. `cargo xtask port` runs it on each platform.

fn main() {
    print!("{}", impetus_scenes::golden_hashes(4, impetus_base::InstructionSet::best()));
}
