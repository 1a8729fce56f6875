//! What the nodes of one dimension share.

use std::sync::LazyLock;

use impetus_geometry::{D2, D3, Dimension};
use parking_lot::Mutex;

use super::impacts::{Characters, FallbackSensors};
use super::step_hooks::Members;
use super::tree_watcher::TreeWatcher;
use super::velocity::Samples;

/// No lock may be held while a script can run.
#[derive(Default)]
pub struct Shared<D: Dimension> {
    pub tree_watcher: Mutex<TreeWatcher>,
    pub members: Mutex<Members>,
    pub samples: Mutex<Samples<D>>,
    pub characters: Mutex<Characters<D>>,
    pub fallback_sensors: Mutex<FallbackSensors<D>>,
}

pub trait SharedDimension: Dimension {
    fn shared() -> &'static Shared<Self>;
}

impl SharedDimension for D2 {
    fn shared() -> &'static Shared<Self> {
        static SHARED: LazyLock<Shared<D2>> = LazyLock::new(Shared::default);
        &SHARED
    }
}

impl SharedDimension for D3 {
    fn shared() -> &'static Shared<Self> {
        static SHARED: LazyLock<Shared<D3>> = LazyLock::new(Shared::default);
        &SHARED
    }
}
