//! Lists what has been edited, so that a history need not look at everything in every tick.

use impetus_base::FastMap;

use crate::Handle;

/// The bodies, areas and joints that may have been edited, moved to another space or freed. It starts closed.
#[derive(Default)]
pub struct Journal {
    noted: Option<FastMap<Handle, ()>>,
}

impl Journal {
    pub fn set_open(&mut self, open: bool) {
        self.noted = open.then(|| self.noted.take().unwrap_or_default());
    }

    #[inline]
    pub fn note(&mut self, handle: Handle) {
        if let Some(noted) = &mut self.noted {
            noted.insert(handle, ());
        }
    }

    /// In no set order.
    pub fn take(&mut self) -> Vec<Handle> {
        self.noted.iter_mut().flat_map(|noted| noted.drain()).map(|(handle, ())| handle).collect()
    }
}
