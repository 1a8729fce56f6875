//! How hard bodies hit each other.
//!
//! A step captures a hit for each pair that has a sensor on either side. The hits reach the sensors only
//! when the host shows that step to its nodes, so a sensor never runs ahead of the picture.

mod capture;
mod interest;
mod lasting;
mod measure;
mod saved;

pub use lasting::LastingContact;
pub(crate) use lasting::loudest_contact;
pub use measure::{Approach, ImpactBody, ImpactPoint};
pub(crate) use saved::SavedImpacts;

use self::capture::Hit;
use self::interest::{Interest, Interests};
use crate::body::{Bodies, Impact, ImpactEvent, Sensor};
use crate::core::{BodyId, Mechanics};

#[derive(Default)]
pub(crate) struct Impacts<D: Mechanics> {
    interests: Interests,
    /// Those of the last step, until it is synced.
    hits: Vec<Hit<D>>,
    /// Scratch: the pairs that the step has solved, and what each block of a capture found.
    pairs: Vec<crate::contact::PairId>,
    blocks: Vec<Vec<Hit<D>>>,
    /// Bodies with a sensor that has events.
    struck: Vec<BodyId>,
}

impl<D: Mechanics> Impacts<D> {
    /// Notes which sensors the body with this id has now.
    pub fn enrol(&mut self, id: BodyId, sensors: &[Sensor<D>]) {
        self.interests.enrol(id, sensors);
    }

    /// Hands the hits of the last step to their sensors.
    pub fn publish(&mut self, bodies: &mut Bodies<D>, step: u64) {
        if self.hits.is_empty() {
            return;
        }
        // Events that the host never asked for must not merge with this step's.
        self.take_events(bodies, drop);
        for index in 0..self.hits.len() {
            let hit = self.hits[index];
            for (side, (id, serial)) in hit.bodies.into_iter().enumerate() {
                if self.interests.of(id) != Interest::Nothing && bodies.serial(id) == serial {
                    let (impact, layer) = (hit.felt_by(side), hit.layers[1 - side]);
                    self.show(bodies, id, |sensor| {
                        let gave_way = sensor.settings().strength(layer) <= hit.breaks[side];
                        let is_scrape =
                            hit.scrape_steps > 0 && sensor.scrapes(&impact, step, hit.scrape_steps);
                        sensor.observe(&Impact { gave_way, ..impact }, layer, hit.is_new && !is_scrape, step);
                    });
                }
            }
        }
        self.hits.clear();
    }

    /// Calls `show` with each of a body's sensors, and notes whether one took an impact.
    pub fn show(&mut self, bodies: &mut Bodies<D>, id: BodyId, show: impl Fn(&mut Sensor<D>)) {
        for sensor in &mut bodies[id].sensors {
            let had_events = sensor.has_events();
            show(sensor);
            if sensor.has_events() && !had_events {
                self.struck.push(id);
            }
        }
    }

    pub fn take_events(&mut self, bodies: &mut Bodies<D>, mut visit: impl FnMut(ImpactEvent<D>)) {
        bodies.sort_by_serial(&mut self.struck);
        for id in self.struck.drain(..) {
            bodies[id].sensors.iter_mut().flat_map(Sensor::take_events).for_each(&mut visit);
        }
    }
}
