//! The Godot of each port. Debian has one for ARM, and the others are built from its source, with few modules.

use std::env;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::Result;

use super::toolchain::{MINGW, Toolchain};
use super::{Port, cache, write_script};
use crate::files;
use crate::godot::debian::{self, Apt};
use crate::process::run;

const OPTIONS: &str = "target=template_debug debug_symbols=no lto=none scu_build=yes warnings=no vulkan=no \
    opengl3=no d3d12=no accesskit=no sdl=no brotli=no builtin_certs=no builtin_pcre2_with_jit=no \
    disable_path_overrides=no disable_advanced_gui=yes disable_xr=yes disable_navigation_2d=yes \
    disable_navigation_3d=yes modules_enabled_by_default=no module_gdscript_enabled=yes \
    module_godot_physics_2d_enabled=yes module_godot_physics_3d_enabled=yes";
/// With what the API tests use.
const DESKTOP: &str = "optimize=debug module_csg_enabled=yes module_gridmap_enabled=yes module_regex_enabled=yes \
    module_enet_enabled=yes builtin_enet=no";
const WINDOWS: &str = "platform=windows use_mingw=yes ccflags=-Ithirdparty/enet/include linkflags=thirdparty/enet/enet.windows.o";
const DOUBLE: &str = "platform=linuxbsd precision=double x11=no wayland=no alsa=no pulseaudio=no dbus=no speechd=no \
    fontconfig=no udev=no use_static_cpp=no";
const WEB: &str = "platform=web dlink_enabled=yes optimize=none cpp_compiler_launcher=./optimise";
/// To be timed, what a tick runs is compiled as in the official build. All of Godot would take twice as long.
const OPTIMISE: &str = r#"sh -c 'case "$*" in
*" core/"* | *" modules/"* | *" servers/physics"* | *" scene/main/"* | *" scene/"[23]"d/"*) exec "$@" -Os ;;
*) exec "$@" ;;
esac' optimise"#;

/// The libraries that Debian strips from Godot's source are taken from a suite whose files stay.
const STABLE: &str = "trixie";
/// Each package, its folder in `thirdparty`, and how deep its sources lie.
const STRIPPED: [(&str, &str, u8); 6] = [
    ("zlib", "zlib", 1),
    ("libzstd", "zstd", 2),
    ("libpng1.6", "libpng", 1),
    ("mbedtls", "mbedtls", 1),
    ("pcre2", "pcre2", 1),
    ("enet", "enet", 1),
];
const MBEDTLS_PARTS: &str = "AES_C BASE64_C CIPHER_MODE_CBC CIPHER_MODE_CFB CTR_DRBG_C ENTROPY_C MD_C MD5_C SHA1_C \
    SHA256_C PLATFORM_C NO_PLATFORM_ENTROPY NO_DEFAULT_ENTROPY_SOURCES";

/// Wine 8 lacks the library from which Rust takes random bytes.
const RANDOM_BYTES: &str = "unsigned char SystemFunction036(void *, unsigned long);\n\
    __declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long n) { return SystemFunction036(bytes, n); }\n";

/// Also writes the port's scripts `godot` and `run`.
pub fn provide(port: Port, toolchain: &Toolchain) -> Result<()> {
    let folder = port.folder()?;
    let built = folder.join("bin");
    let (at, bin) = (folder.display(), built.display());
    let (runner, godot) = match port {
        Port::Windows => {
            let source = source()?;
            debian::once(&built, || build_for_windows(toolchain, &source, &built))?;
            let wine = format!("env WINEDEBUG=-all WINEPREFIX='{at}/wine' WINEPATH='{bin}' wine");
            (wine.clone(), format!("{wine} '{bin}/godot.exe'"))
        }
        Port::Arm64 => {
            let packages = || Apt::foreign(&folder.join("apt"), "arm64")?.download(&["godot"]);
            debian::once(&built, || debian::unpack(&packages()?, &built))?;
            let libraries = format!("{bin}/usr/lib/aarch64-linux-gnu");
            // A newer processor signs each return address, which is very slow to emulate.
            let qemu = format!(
                "qemu-aarch64-static -cpu cortex-a72 -L '{bin}/usr' -E LD_LIBRARY_PATH='{libraries}:{libraries}/pulseaudio'"
            );
            (qemu.clone(), format!("{qemu} '{bin}/usr/bin/godot'"))
        }
        Port::Web | Port::WebThreads => {
            let source = source()?;
            debian::once(&built, || build_for_web(toolchain, &source, &built, port == Port::WebThreads))?;
            let (xtask, library) = (env::current_exe()?, port.platform()?.library());
            let node = format!("'{}'", cache()?.join("emscripten/bin/node").display());
            (node, format!("'{}' browser '{bin}' {library} --", xtask.display()))
        }
        Port::Double => {
            let source = source()?;
            debian::once(&built, || {
                scons(toolchain, &source, &format!("{DESKTOP} {DOUBLE}"))?;
                let program = source.join("bin/godot.linuxbsd.template_debug.double.x86_64");
                files::link(&program, &built.join("godot"))
            })?;
            ("env".into(), format!("'{bin}/godot'"))
        }
    };
    write_script(&port.runner()?, &runner)?;
    write_script(&folder.join("godot"), &godot)
}

fn build_for_windows(toolchain: &Toolchain, source: &Path, built: &Path) -> Result<()> {
    let enet = source.join("thirdparty/enet");
    let options = ["-O1", "-r", "-Iinclude", "-o", "enet.windows.o"];
    run(toolchain.command(MINGW).current_dir(&enet).args(options).args(files::find_all(&enet, "c")))?;
    scons(toolchain, source, &format!("{DESKTOP} {WINDOWS}"))?;
    files::copy(&source.join("bin/godot.windows.template_debug.x86_64.exe"), &built.join("godot.exe"))?;
    files::write(&built.join("random.c"), RANDOM_BYTES)?;
    run(toolchain.command(MINGW).current_dir(built).args([
        "-shared",
        "random.c",
        "-o",
        "bcryptprimitives.dll",
    ]))
}

fn build_for_web(toolchain: &Toolchain, source: &Path, built: &Path, has_threads: bool) -> Result<()> {
    write_script(&source.join("optimise"), OPTIMISE)?;
    // Godot frees this with `memdelete`, which aborts a debug build with threads as it quits.
    let main = source.join("platform/web/web_main.cpp");
    files::write(&main, files::read_text(&main)?.replace("new OS_Web()", "memnew(OS_Web)"))?;
    scons(toolchain, source, &format!("{WEB} threads={has_threads}"))?;
    files::mirror(&source.join("bin/.web_zip"), built, files::copy)
}

fn scons(toolchain: &Toolchain, source: &Path, options: &str) -> Result<()> {
    let jobs = format!("-j{}", thread::available_parallelism().map_or(1, NonZeroUsize::get));
    let options = OPTIONS.split_whitespace().chain(options.split_whitespace());
    run(toolchain.command("scons").current_dir(source).arg(jobs).args(options))
}

fn source() -> Result<PathBuf> {
    let source = cache()?.join("godot");
    debian::once(&source, || {
        let state = cache()?.join("apt");
        Apt::new(&state, "deb-src", &debian::suite())?.unpack_source("godot", 1, &source)?;
        let (apt, third_party) = (Apt::new(&state, "deb-src", STABLE)?, source.join("thirdparty"));
        for (package, folder, depth) in STRIPPED {
            apt.unpack_source(package, depth, &third_party.join(folder))?;
        }
        configure_libraries(&third_party)
    })?;
    Ok(source)
}

/// What Godot's `thirdparty/README.md` adds to the upstream sources.
fn configure_libraries(folder: &Path) -> Result<()> {
    for (model, file) in [
        ("libpng/scripts/pnglibconf.h.prebuilt", "libpng/pnglibconf.h"),
        ("pcre2/src/config.h.generic", "pcre2/src/config.h"),
        ("pcre2/src/pcre2.h.generic", "pcre2/src/pcre2.h"),
        ("pcre2/src/pcre2_chartables.c.dist", "pcre2/src/pcre2_chartables.c"),
    ] {
        files::copy(&folder.join(model), &folder.join(file))?;
    }
    let parts: String =
        MBEDTLS_PARTS.split_whitespace().map(|part| format!("#define MBEDTLS_{part}\n")).collect();
    for (file, text) in [
        ("mbedtls/include/godot_core_mbedtls_config.h", parts.as_str()),
        ("mbedtls/library/godot_core_mbedtls_platform.c", "#include \"platform_util.c\"\n"),
        ("certs/ca-bundle.crt", ""),
        // A later PCRE2 has moved code into these.
        ("pcre2/src/pcre2_compile_cgroup.c", ""),
        ("pcre2/src/pcre2_match_next.c", ""),
    ] {
        files::write(&folder.join(file), text)?;
    }
    Ok(())
}
