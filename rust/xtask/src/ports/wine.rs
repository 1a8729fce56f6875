//! A Wine prefix of our own, and its server.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use crate::files;
use crate::process::run;

const COMPILER: &str = "x86_64-w64-mingw32-gcc";

/// Rust's standard library takes its random numbers from a library that Wine 8 lacks.
const RANDOM_LIBRARY: &str = "drive_c/windows/system32/bcryptprimitives.dll";
const RANDOM_SOURCE: &str = "unsigned char SystemFunction036(void *, unsigned long);\n\
    __declspec(dllexport) int ProcessPrng(void *to, unsigned long long size) { return SystemFunction036(to, size); }\n";

/// Stops the server when dropped.
pub struct Wine {
    prefix: PathBuf,
}

impl Wine {
    /// The server and its services outlive the program that starts them, and would hold its output open.
    pub fn start() -> Result<Self> {
        let wine = Self { prefix: files::in_cache("impetus/wine")? };
        std::fs::create_dir_all(&wine.prefix)?;
        // This fails if the server is running already.
        wine.command("wineserver").arg("--persistent").status()?;
        ensure!(wine.command("wineboot").status()?.success(), "Wine does not start");
        let (library, source) = (wine.prefix.join(RANDOM_LIBRARY), wine.prefix.join("random.c"));
        if !library.exists() {
            files::write(&source, RANDOM_SOURCE)?;
            run(Command::new(COMPILER).arg("-shared").arg(source).args(["-ladvapi32", "-o"]).arg(library))?;
        }
        Ok(wine)
    }

    pub fn environment(&self) -> [(&'static str, String); 2] {
        [("WINEPREFIX", self.prefix.to_string_lossy().into()), ("WINEDEBUG", "-all".into())]
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.envs(self.environment()).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }
}

impl Drop for Wine {
    fn drop(&mut self) {
        let _ = self.command("wineserver").arg("--kill").status();
    }
}
