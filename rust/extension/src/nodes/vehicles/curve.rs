//! A `Curve` property, whose node hears of its edits.

use godot::classes::Curve;
use godot::prelude::*;
use impetus_dynamics::Profile;

use crate::report::Result;

/// The connection to a curve. Dropping it disconnects.
pub struct Watch(Gd<Curve>, Callable);

impl Watch {
    /// Calls `changed` on the node with this id whenever the curve is edited.
    pub fn of<C>(curve: &Option<Gd<Curve>>, node: InstanceId, changed: fn(&mut C)) -> Option<Self>
    where
        C: GodotClass + godot::obj::Bounds<Declarer = godot::obj::bounds::DeclUser>,
    {
        let mut curve = curve.clone()?;
        let callable = Callable::from_fn("curve_changed", move |_| {
            Gd::<C>::try_from_instance_id(node)
                .into_iter()
                .for_each(|mut node| changed(&mut node.bind_mut()));
        });
        curve.connect("changed", &callable);
        Some(Self(curve, callable))
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.0.disconnect("changed", &self.1);
    }
}

/// `usual` stands in for none, and for one with no points.
pub fn sample(curve: &Option<Gd<Curve>>, usual: impl FnOnce() -> Profile) -> Result<Profile> {
    match curve.as_ref().filter(|curve| curve.get_point_count() > 0) {
        Some(curve) => Ok(Profile::new(curve.get_max_domain(), |place| curve.sample(place))?),
        None => Ok(usual()),
    }
}
