//! `cargo xtask demo`: runs the gallery in a window, headless, or for a screenshot.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::addon::{BuildOptions, ENGINE};
use crate::gallery::{self, Gallery, MENU, has_display};

const HEADLESS_SCENES: [&str; 2] = ["blast_3d", "blast_2d"];

#[derive(clap::Args)]
pub struct Options {
    /// A folder in godot_project/scenes [default: the menu]
    scene: Option<String>,
    /// Let the scene play itself without a window, as happens when there is no display
    #[arg(long)]
    headless: bool,
    /// Let the scene play itself and save a picture of it: .png, .jpg or .webp
    #[arg(long, value_name = "FILE", conflicts_with = "headless")]
    screenshot: Option<PathBuf>,
    /// Let the scene play itself and save its picture for the menu
    #[arg(long, requires = "scene", conflicts_with_all = ["headless", "screenshot"])]
    thumbnail: bool,
    /// Impetus, GodotPhysics or "Jolt Physics" (which leaves 2D to GodotPhysics)
    #[arg(long, value_name = "NAME", default_value = ENGINE)]
    engine: String,
    #[command(flatten)]
    build: BuildOptions,
}

pub fn run(options: &Options) -> Result<bool> {
    let scene = options.scene.as_deref();
    if let Some(name) = scene.filter(|&name| name != MENU) {
        let known = gallery::scenes();
        ensure!(known.iter().any(|scene| scene == name), "no scene {name}; there are: {}", known.join(", "));
    }
    let addon = options.build.addon()?;
    let played = if let Some(file) = &options.screenshot {
        Gallery::copy(&addon, &options.engine)?.photograph(scene.unwrap_or(MENU), "--screenshot", file)
    } else if let Some(scene) = scene.filter(|_| options.thumbnail) {
        let file = gallery::thumbnail(scene);
        Gallery::copy(&addon, &options.engine)?.photograph(scene, "--thumbnail", &file)
    } else if options.headless || !has_display() {
        let gallery = Gallery::copy(&addon, &options.engine)?;
        let scenes = scene.map_or(HEADLESS_SCENES.to_vec(), |name| vec![name]);
        scenes.into_iter().try_for_each(|scene| gallery.play(scene, true))
    } else {
        Gallery::in_place(&addon, &options.engine)?.open(scene.unwrap_or(MENU))
    };
    Ok(played.inspect_err(|error| eprintln!("FAIL: {error:#}")).is_ok())
}
