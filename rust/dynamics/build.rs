//! Takes a fingerprint of the code that decides how a world moves. A snapshot's caches are exact only for a build
//! with the same one, whatever the version number says.

use std::path::Path;

const SOURCES: [&str; 3] = ["../base/src", "../geometry/src", "src"];

fn add(path: &Path, checksum: &mut crc32fast::Hasher) -> std::io::Result<()> {
    if path.is_dir() {
        let mut entries =
            path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
        entries.sort();
        entries.iter().try_for_each(|entry| add(entry, checksum))?;
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        // By lines, so that a checkout with Windows' line ends has the same fingerprint.
        std::fs::read_to_string(path)?.lines().for_each(|line| checksum.update(line.as_bytes()));
    }
    Ok(())
}

fn main() -> std::io::Result<()> {
    let mut checksum = crc32fast::Hasher::new();
    for folder in SOURCES {
        println!("cargo::rerun-if-changed={folder}");
        add(Path::new(folder), &mut checksum)?;
    }
    println!("cargo::rustc-env=IMPETUS_FINGERPRINT={}", checksum.finalize());
    Ok(())
}
