//! Where things are in the checkout, and copying them.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::{env, fs, process};

use anyhow::{Context, Result, ensure};

/// A path inside the checkout: the one around the working directory, else the one xtask was built in.
pub fn in_checkout(relative: &str) -> PathBuf {
    static ROOT: LazyLock<PathBuf> = LazyLock::new(|| {
        let here = env::current_dir().unwrap_or_default();
        let mut candidates = here.ancestors().chain(Path::new(env!("CARGO_MANIFEST_DIR")).ancestors());
        candidates.find(|folder| folder.join("rust/xtask").is_dir()).unwrap_or(&here).to_owned()
    });
    ROOT.join(relative)
}

/// The entries of a folder in order of name; none if it does not exist.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|e| e.path()).collect();
    paths.sort();
    paths
}

/// Every file below a folder.
pub fn walk(folder: &Path) -> Vec<PathBuf> {
    entries(folder)
        .into_iter()
        .flat_map(|path| if path.is_dir() { walk(&path) } else { vec![path] })
        .collect()
}

/// Every file below a folder that has the given extension.
pub fn find_all(folder: &Path, extension: &str) -> Vec<PathBuf> {
    walk(folder)
        .into_iter()
        .filter(|path| path.extension().is_some_and(|actual| actual == extension))
        .collect()
}

/// As Godot and zip archives write a path on every platform.
pub fn with_forward_slashes(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

/// A path from inside `folder`, with forward slashes.
pub fn relative(path: &Path, folder: &Path) -> String {
    with_forward_slashes(path.strip_prefix(folder).unwrap_or(path))
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn read_text(path: &Path) -> Result<String> {
    Ok(String::from_utf8_lossy(&read(path)?).into_owned())
}

pub fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Writes a new file in place of the old one, which a running Godot may have mapped.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let attempt = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        if path.is_file() {
            fs::remove_file(path)?;
        }
        fs::write(path, contents)
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// Copies contents but not permissions, so that a read-only source gives a writable copy.
pub fn copy(source: &Path, target: &Path) -> Result<()> {
    write(target, read(source)?)
}

/// Shares a file that neither side will change, and keeps its permissions.
pub fn link(source: &Path, target: &Path) -> Result<()> {
    fs::create_dir_all(target.parent().unwrap_or(target))?;
    fs::hard_link(source, target)
        .or_else(|_| fs::copy(source, target).map(drop))
        .with_context(|| format!("cannot copy {}", source.display()))
}

/// Reproduces a folder file by file, with [`copy`] or [`link`].
pub fn mirror(source: &Path, target: &Path, transfer: fn(&Path, &Path) -> Result<()>) -> Result<()> {
    ensure!(source.is_dir(), "{} is not a folder", source.display());
    for path in entries(source) {
        let into = target.join(name(&path));
        if path.is_dir() {
            mirror(&path, &into, transfer)?;
        } else {
            transfer(&path, &into)?;
        }
    }
    Ok(())
}

pub fn remove_tree(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder).with_context(|| format!("cannot remove {}", folder.display()))?;
    }
    Ok(())
}

/// A folder that is deleted when dropped.
pub struct Scratch(PathBuf);

impl Scratch {
    /// Under `target/`, so that `cargo clean` removes any that an interrupted run left behind.
    pub fn new() -> Result<Self> {
        Self::inside(&in_checkout("target/scratch"))
    }

    /// Away from the checkout, so that nothing in it can lean on the checkout's files.
    pub fn elsewhere() -> Result<Self> {
        Self::inside(&env::temp_dir())
    }

    fn inside(parent: &Path) -> Result<Self> {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let number = COUNT.fetch_add(1, Ordering::Relaxed);
        let path = parent.join(format!("impetus-{}-{number}", process::id()));
        remove_tree(&path)?;
        fs::create_dir_all(&path).with_context(|| format!("cannot create {}", path.display()))?;
        Ok(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}
