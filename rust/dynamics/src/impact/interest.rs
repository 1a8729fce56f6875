//! Which bodies have sensors, packed so that the search for hits need not touch the bodies.

use crate::body::{Sensor, SensorSettings};
use crate::core::{BodyId, Mechanics};

/// What a body's sensors want captured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Interest {
    #[default]
    Nothing,
    NewContacts,
    AllContacts,
}

#[derive(Default)]
pub(super) struct Interests {
    /// By body id, up to the last body that ever had a sensor.
    by_body: Vec<Interest>,
    /// Likewise, the lowest closing speed that any of the body's sensors takes.
    min_speeds: Vec<f32>,
    interested_bodies: usize,
    /// How many want old contacts too.
    touching_bodies: usize,
}

impl Interests {
    #[inline]
    pub fn of(&self, id: BodyId) -> Interest {
        self.by_body.get(id.index()).copied().unwrap_or_default()
    }

    #[inline]
    pub fn min_speed(&self, id: BodyId) -> f32 {
        self.min_speeds.get(id.index()).copied().unwrap_or(f32::INFINITY)
    }

    /// Notes which sensors the body with this id has now.
    pub fn enrol<D: Mechanics>(&mut self, id: BodyId, sensors: &[Sensor<D>]) {
        let wanted = |sensor: &Sensor<D>| match sensor.settings() {
            SensorSettings { enabled: false, .. } => Interest::Nothing,
            SensorSettings { include_touching: false, .. } => Interest::NewContacts,
            _ => Interest::AllContacts,
        };
        let (old, new) = (self.of(id), sensors.iter().map(wanted).max().unwrap_or_default());
        if new != old {
            self.by_body.resize(self.by_body.len().max(id.index() + 1), Interest::Nothing);
            self.by_body[id.index()] = new;
            self.interested_bodies += usize::from(new != Interest::Nothing);
            self.interested_bodies -= usize::from(old != Interest::Nothing);
            self.touching_bodies += usize::from(new == Interest::AllContacts);
            self.touching_bodies -= usize::from(old == Interest::AllContacts);
        }
        self.min_speeds.resize(self.by_body.len(), f32::INFINITY);
        if let Some(least) = self.min_speeds.get_mut(id.index()) {
            let min_speed = |SensorSettings { min_speed, break_impulse, .. }| {
                if break_impulse.is_finite() { 0.0 } else { min_speed }
            };
            *least = sensors.iter().map(Sensor::settings).map(min_speed).fold(f32::INFINITY, f32::min);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.interested_bodies == 0
    }

    #[inline]
    pub fn any_wants_old_contacts(&self) -> bool {
        self.touching_bodies > 0
    }

    /// The bodies with a sensor that is enabled. Any other sensor is empty.
    pub fn bodies(&self) -> impl Iterator<Item = BodyId> {
        let interests = (0..).map(BodyId).zip(&self.by_body);
        let sensing = interests.filter(|&(_, &interest)| interest != Interest::Nothing).map(|(id, _)| id);
        sensing.take(self.interested_bodies)
    }
}
