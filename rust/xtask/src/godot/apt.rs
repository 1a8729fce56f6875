//! Fetches Debian's packages without installing anything, and without root.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::files;
use crate::process::run;

const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";

/// Has a state of its own, in which nothing is installed, so that it fetches every dependency.
pub struct Apt {
    options: Vec<String>,
    archives: PathBuf,
}

impl Apt {
    /// Reads the index of `suite`, for `architecture` or else for this machine's.
    pub fn new(state: &Path, suite: &str, architecture: Option<&str>) -> Result<Self> {
        ensure!(Path::new("/etc/debian_version").exists(), "it can be fetched automatically only on Debian");
        let sources = ["/etc/apt/sources.list", "/etc/apt/sources.list.d/debian.sources"];
        let sources = sources.map(|path| fs::read_to_string(path).unwrap_or_default()).join("\n");
        let mirror = mirror_in(&sources).context("no Debian mirror is configured")?;
        let archives = state.join("cache/archives");
        fs::create_dir_all(state.join("lists/partial"))?;
        fs::create_dir_all(archives.join("partial"))?;
        files::write(&state.join("status"), "")?;
        files::write(
            &state.join("sources.list"),
            format!("deb [signed-by={KEYRING}] {mirror} {suite} main\n"),
        )?;

        let mut options = vec!["Dir::Etc::sourceparts=-".into(), "Debug::NoLocking=1".into()];
        let user = String::from_utf8(Command::new("id").arg("-un").output()?.stdout)?;
        options.push(format!("APT::Sandbox::User={}", user.trim()));
        for (option, name) in [
            ("Dir::Etc::sourcelist", "sources.list"),
            ("Dir::State::lists", "lists"),
            ("Dir::State::status", "status"),
            ("Dir::Cache", "cache"),
        ] {
            options.push(format!("{option}={}", state.join(name).display()));
        }
        if let Some(name) = architecture {
            options.extend([format!("APT::Architecture={name}"), format!("APT::Architectures={name}")]);
        }
        let apt = Self { options, archives };
        eprintln!("Reading the package index of Debian {suite}");
        run(apt.command().arg("update"))?;
        Ok(apt)
    }

    fn command(&self) -> Command {
        let mut command = Command::new("apt-get");
        command.arg("-qq").args(self.options.iter().flat_map(|option| ["-o", option]));
        command
    }

    /// Unpacks the packages, and all that they depend on, under `root`.
    pub fn unpack(&self, packages: &[&str], root: &Path) -> Result<()> {
        eprintln!("Downloading {} into {}", packages.join(", "), root.display());
        run(self
            .command()
            .args(["install", "-y", "--download-only", "--no-install-recommends"])
            .args(packages))?;
        for package in files::find_all(&self.archives, "deb") {
            run(Command::new("dpkg-deb").arg("-x").arg(&package).arg(root))?;
            fs::remove_file(package)?;
        }
        Ok(())
    }
}

/// The mirror that this machine already uses.
fn mirror_in(sources: &str) -> Option<&str> {
    let lines = sources.lines().filter(|line| !line.trim_start().starts_with('#'));
    let mut words = lines.flat_map(str::split_whitespace);
    words.find(|word| word.contains("://") && word.trim_end_matches('/').ends_with("/debian"))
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
