//! How hard bodies hit each other.
//!
//! A step captures a hit for each pair that has a sensor on either side. The hits reach the sensors only
//! when the host shows that step to its nodes, so a sensor never runs ahead of the picture.

mod capture;
mod measure;
mod saved;

pub use measure::{Approach, ImpactPoint, Party};
pub(crate) use saved::SavedImpacts;

use self::capture::Hit;
use crate::body::{Impact, News, Sensor, SensorSettings};
use crate::{BodyId, BodyMut, Mechanics, World};

/// What a body's sensors want captured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Interest {
    #[default]
    Nothing,
    NewContacts,
    AllContacts,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Impacts<D: Mechanics> {
    /// By body id, up to the last body that ever had a sensor.
    interests: Vec<Interest>,
    interested_bodies: usize,
    /// Likewise, the lowest closing speed that any of the body's sensors takes.
    min_speeds: Vec<f32>,
    /// How many want old contacts too.
    touching_bodies: usize,
    /// Those of the last step, until it is synced, in blocks.
    hits: Vec<Vec<Hit<D>>>,
    /// Bodies with a sensor that has news.
    struck: Vec<BodyId>,
}

impl<D: Mechanics> Impacts<D> {
    #[inline]
    fn interest(&self, id: BodyId) -> Interest {
        self.interests.get(id.index()).copied().unwrap_or_default()
    }

    #[inline]
    fn min_speed(&self, id: BodyId) -> f32 {
        self.min_speeds.get(id.index()).copied().unwrap_or(f32::INFINITY)
    }

    /// Notes which sensors the body with this id has now.
    pub fn enrol(&mut self, id: BodyId, sensors: &[Sensor<D>]) {
        let wanted = |sensor: &Sensor<D>| match sensor.settings() {
            SensorSettings { enabled: false, .. } => Interest::Nothing,
            SensorSettings { include_touching: false, .. } => Interest::NewContacts,
            _ => Interest::AllContacts,
        };
        let (old, new) = (self.interest(id), sensors.iter().map(wanted).max().unwrap_or_default());
        if new != old {
            self.interests.resize(self.interests.len().max(id.index() + 1), Interest::Nothing);
            self.interests[id.index()] = new;
            self.interested_bodies += usize::from(new != Interest::Nothing);
            self.interested_bodies -= usize::from(old != Interest::Nothing);
            self.touching_bodies += usize::from(new == Interest::AllContacts);
            self.touching_bodies -= usize::from(old == Interest::AllContacts);
        }
        self.min_speeds.resize(self.interests.len(), f32::INFINITY);
        if let Some(least) = self.min_speeds.get_mut(id.index()) {
            *least = sensors.iter().map(|sensor| sensor.settings().min_speed).fold(f32::INFINITY, f32::min);
        }
    }
}

impl<D: Mechanics> BodyMut<'_, D> {
    /// Adds a sensor, or replaces the one with the same owner.
    pub fn put_sensor(&mut self, sensor: Sensor<D>) {
        let sensors = &mut self.world.bodies[self.id].sensors;
        match sensors.iter_mut().find(|old| old.owner == sensor.owner) {
            Some(old) => *old = sensor,
            None => sensors.push(sensor),
        }
        self.world.impacts.enrol(self.id, sensors);
    }

    pub fn take_sensor(&mut self, owner: u64) -> Option<Sensor<D>> {
        let sensors = &mut self.world.bodies[self.id].sensors;
        let sensor = sensors.remove(sensors.iter().position(|sensor| sensor.owner == owner)?);
        self.world.impacts.enrol(self.id, sensors);
        Some(sensor)
    }

    /// Shows the body's sensors an impact that the solver knows nothing of, such as a character's.
    pub fn report_impact(&mut self, impact: &Impact<D>, collider_layer: u32) {
        self.world.show_impact(self.id, |sensor| sensor.offer(impact, collider_layer));
    }
}

impl<D: Mechanics> World<D> {
    /// Hands the hits of the last step to their sensors.
    pub(crate) fn publish_impacts(&mut self) {
        if self.impacts.hits.iter().all(Vec::is_empty) {
            return;
        }
        // News that the host never asked for must not merge with this step's.
        self.take_impact_news(drop);
        let (mut blocks, step) = (std::mem::take(&mut self.impacts.hits), self.step_count);
        for hit in blocks.iter_mut().flat_map(|block| block.drain(..)) {
            for side in 0..2 {
                let (id, serial) = hit.bodies[side];
                if self.impacts.interest(id) != Interest::Nothing && self.bodies.serial(id) == serial {
                    let (impact, layer) = (hit.felt_by(side), hit.layers[1 - side]);
                    self.show_impact(id, |sensor| sensor.observe(&impact, layer, hit.is_new, step));
                }
            }
        }
        self.impacts.hits = blocks;
    }

    fn show_impact(&mut self, id: BodyId, show: impl Fn(&mut Sensor<D>)) {
        for sensor in &mut self.bodies[id].sensors {
            let had_news = sensor.has_news();
            show(sensor);
            if sensor.has_news() && !had_news {
                self.impacts.struck.push(id);
            }
        }
    }

    /// Visits the impacts that sensors have taken since the last call: by body id, then strongest first.
    pub fn take_impact_news(&mut self, mut visit: impl FnMut(News<D>)) {
        self.impacts.struck.sort_unstable();
        for id in self.impacts.struck.drain(..) {
            self.bodies[id].sensors.iter_mut().flat_map(Sensor::take_news).for_each(&mut visit);
        }
    }
}
