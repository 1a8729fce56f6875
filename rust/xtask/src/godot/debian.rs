//! Unpacks Debian testing's Godot under a private prefix.
//!
//! That package may need a newer libc than the host has, so its libraries are unpacked beside it and the
//! binaries are pointed at their loader. Nothing is installed, and root is not needed.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::files;
use crate::process::run;

const SUITE: &str = "forky";
const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";
const PACKAGES: [&str; 4] = ["godot", "godot-template-debug", "godot-template-release", "patchelf"];

pub fn editor() -> Result<PathBuf> {
    let root = home()?.join("root");
    once(&root, || {
        unpack(&Apt::new(&home()?.join("apt"), "deb", &suite())?.download(&PACKAGES)?, &root)?;
        relink(&root)
    })?;
    Ok(root.join("usr/bin/godot"))
}

/// Fills a folder, unless that has been done.
pub fn once(folder: &Path, fill: impl FnOnce() -> Result<()>) -> Result<()> {
    ensure!(Path::new("/etc/debian_version").exists(), "it can be fetched automatically only on Debian");
    fs::create_dir_all(home()?)?;
    let lock = File::create(home()?.join("lock"))?;
    lock.lock()?;
    if !folder.join(".ready").exists() {
        files::remove_tree(folder)?;
        fill()?;
        files::write(&folder.join(".ready"), "")?;
    }
    Ok(())
}

/// The one that has Godot 4.
pub fn suite() -> String {
    env::var("GODOT_DEBIAN_SUITE").unwrap_or(SUITE.into())
}

/// The cache.
pub fn home() -> Result<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let cache = variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    let home = variable("GODOT_HOME").or_else(|| Some(cache?.join("debian-godot")));
    Ok(std::path::absolute(home.context("there is no home folder to unpack it in")?)?)
}

/// apt on a state of its own, in which nothing is installed, so that it fetches every dependency.
pub struct Apt {
    state: PathBuf,
    options: Vec<String>,
}

impl Apt {
    /// `kind` is `deb` or `deb-src`.
    pub fn new(state: &Path, kind: &str, suite: &str) -> Result<Self> {
        Self::with_options(state, kind, suite, Vec::new())
    }

    pub fn foreign(state: &Path, architecture: &str) -> Result<Self> {
        let options = ["Architecture", "Architectures"].map(|name| format!("APT::{name}={architecture}"));
        Self::with_options(state, "deb", &suite(), options.into())
    }

    fn with_options(state: &Path, kind: &str, suite: &str, mut options: Vec<String>) -> Result<Self> {
        let sources = ["/etc/apt/sources.list", "/etc/apt/sources.list.d/debian.sources"];
        let sources = sources.map(|path| fs::read_to_string(path).unwrap_or_default()).join("\n");
        let mirror = mirror_in(&sources).context("no Debian mirror is configured")?;
        fs::create_dir_all(state.join("lists/partial"))?;
        fs::create_dir_all(state.join("cache/archives/partial"))?;
        files::write(&state.join("status"), "")?;
        files::write(
            &state.join("sources.list"),
            format!("{kind} [signed-by={KEYRING}] {mirror} {suite} main\n"),
        )?;

        let user = String::from_utf8(Command::new("id").arg("-un").output()?.stdout)?;
        options.extend(["Dir::Etc::sourceparts=-".into(), "Debug::NoLocking=1".into()]);
        options.push(format!("APT::Sandbox::User={}", user.trim()));
        for (option, name) in [
            ("Dir::Etc::sourcelist", "sources.list"),
            ("Dir::State::lists", "lists"),
            ("Dir::State::status", "status"),
            ("Dir::Cache", "cache"),
        ] {
            options.push(format!("{option}={}", state.join(name).display()));
        }
        let apt = Self { state: state.into(), options };
        eprintln!("Godot: reading the package index of Debian {suite}");
        run(apt.command().args(["-qq", "update"]))?;
        Ok(apt)
    }

    fn command(&self) -> Command {
        let mut command = Command::new("apt-get");
        command.current_dir(&self.state).args(self.options.iter().flat_map(|option| ["-o", option]));
        command
    }

    pub fn download(&self, packages: &[&str]) -> Result<Vec<PathBuf>> {
        eprintln!("Godot: downloading about 200 MB");
        run(self
            .command()
            .args(["install", "-y", "--download-only", "--no-install-recommends"])
            .args(packages))?;
        Ok(files::find_all(&self.state.join("cache/archives"), "deb"))
    }

    /// Unpacks a package's upstream source, less the first `depth` folders of each path.
    pub fn unpack_source(&self, package: &str, depth: u8, into: &Path) -> Result<()> {
        run(self.command().args(["-qq", "source", "--download-only", "--tar-only", package]))?;
        let is_upstream =
            |name: String| name.starts_with(&format!("{package}_")) && name.contains(".orig.tar.");
        let archive = files::entries(&self.state).into_iter().find(|path| is_upstream(files::name(path)));
        let archive = archive.with_context(|| format!("Debian has no source of {package}"))?;
        fs::create_dir_all(into)?;
        run(Command::new("tar")
            .arg("-xf")
            .arg(&archive)
            .arg(format!("--strip-components={depth}"))
            .current_dir(into))?;
        Ok(fs::remove_file(archive)?)
    }
}

/// The mirror that this machine already uses.
fn mirror_in(sources: &str) -> Option<&str> {
    let lines = sources.lines().filter(|line| !line.trim_start().starts_with('#'));
    let mut words = lines.flat_map(str::split_whitespace);
    words.find(|word| word.contains("://") && word.trim_end_matches('/').ends_with("/debian"))
}

pub fn unpack(packages: &[PathBuf], root: &Path) -> Result<()> {
    fs::create_dir_all(root)?;
    eprint!("Godot: unpacking {} packages into {} ", packages.len(), root.display());
    for package in packages {
        run(Command::new("dpkg-deb").arg("-x").arg(package).arg(root))?;
        fs::remove_file(package)?;
        eprint!(".");
    }
    eprintln!();
    Ok(())
}

fn relink(root: &Path) -> Result<()> {
    let folders = files::entries(&root.join("usr/lib"));
    let mut candidates = folders.iter().flat_map(|folder| files::entries(folder));
    let loader = candidates.find(|path| files::name(path).starts_with("ld-linux"));
    let loader = loader.context("the packages hold no dynamic loader")?;
    let libraries = loader.parent().unwrap_or(root);
    let patchelf = || {
        let mut command = Command::new(&loader);
        command.arg("--library-path").arg(libraries).arg(root.join("usr/bin/patchelf"));
        command
    };
    let search_path = format!("{0}:{0}/pulseaudio", libraries.display());
    for binary in files::entries(&root.join("usr/bin")) {
        if files::name(&binary).starts_with("godot") {
            let options = ["--force-rpath", "--set-rpath", &search_path];
            run(patchelf().arg("--set-interpreter").arg(&loader).args(options).arg(binary))?;
        }
    }
    // libpulse names its helper library by an absolute RUNPATH, which would shadow the path above.
    run(patchelf().arg("--remove-rpath").arg(libraries.join("libpulse.so.0").canonicalize()?))?;
    run(Command::new(root.join("usr/bin/godot")).args(["--headless", "--version"]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mirror_is_read_from_either_format() {
        let list = "# deb file:///old/debian stable main\ndeb file:///new/debian/ stable main";
        assert_eq!(mirror_in(list), Some("file:///new/debian/"));
        let stanzas = "URIs: file:///a/debian-security\n\nURIs: file:///a/debian\nSuites: stable";
        assert_eq!(mirror_in(stanzas), Some("file:///a/debian"));
        assert_eq!(mirror_in("deb file:///a/other stable main"), None);
    }
}
