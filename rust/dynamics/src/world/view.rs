//! Lends the world to a feature.

/// A [`View`](crate::view::View) that borrows field by field, so that a feature can be changed meanwhile.
macro_rules! view {
    ($world:expr) => {
        $crate::view::View {
            settings: &$world.settings,
            bodies: &$world.bodies,
            broad_phase: &$world.broad_phase,
            contacts: &$world.contacts,
            graph: &$world.graph,
            step: $world.step_count,
        }
    };
}

pub(super) use view;
