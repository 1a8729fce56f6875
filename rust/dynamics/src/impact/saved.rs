//! Sensors, and the hits that are on their way to them, in a snapshot.

use super::{Hit, Impacts};
use crate::body::{Bodies, Impact, Sensor, SensorSettings};
use crate::core::{Archive, BodyId, Matching, Mechanics, Origin, Tag};

#[derive(Clone, Debug, Default)]
pub(crate) struct SavedImpacts<D: Mechanics> {
    /// Each with its body, and its place among that body's.
    sensors: Vec<(BodyId, u32, Sensor<D>)>,
    hits: Vec<Hit<D>>,
}

impl<D: Mechanics> SavedImpacts<D> {
    pub fn describe(&mut self, archive: &mut Archive) {
        let blank = (BodyId::default(), 0, Sensor::new(0, SensorSettings::new(1.0)));
        archive.list(&mut self.sensors, blank, |archive, (body, place, sensor)| {
            archive.body(body);
            archive.word(place);
            sensor.describe(archive);
        });
        let bodies = [(BodyId::default(), 0); 2];
        let blank = Hit {
            bodies,
            layers: [0; 2],
            is_new: false,
            breaks: [0.0; 2],
            scrape_steps: 0,
            first: Tag::default(),
            impact: Impact::default(),
        };
        archive.list(&mut self.hits, blank, |archive, hit| {
            hit.bodies.iter_mut().for_each(|(id, _)| archive.body(id));
            archive.bits(&mut hit.layers);
            archive.flag(&mut hit.is_new);
            archive.floats(&mut hit.breaks);
            archive.word(&mut hit.scrape_steps);
            hit.impact.describe(archive);
        });
    }
}

impl<D: Mechanics> Impacts<D> {
    pub fn save(&self, bodies: &Bodies<D>) -> SavedImpacts<D> {
        let of_body = |id: BodyId| {
            let sensors = (0..).zip(&bodies[id].sensors);
            let used = sensors.filter(|(_, sensor)| sensor.has_history());
            used.map(move |(place, sensor)| (id, place, sensor.clone()))
        };
        let is_current = |hit: &&Hit<D>| hit.bodies.iter().all(|&(id, serial)| bodies.serial(id) == serial);
        SavedImpacts {
            sensors: self.interests.bodies().flat_map(of_body).collect(),
            hits: self.hits.iter().filter(is_current).copied().collect(),
        }
    }

    /// No sensor has events afterwards.
    pub fn restore(&mut self, bodies: &mut Bodies<D>, saved: &SavedImpacts<D>, matching: &Matching) {
        self.take_events(bodies, drop);
        for id in self.interests.bodies().filter(|&id| !matching.is_newcomer(id)) {
            bodies[id].sensors.iter_mut().for_each(Sensor::clear_history);
        }
        for (id, place, then) in &saved.sensors {
            let Some(sensors) = matching.body(*id).map(|id| &mut bodies[id].sensors) else { continue };
            let by_owner =
                sensors.iter().position(|now| now.owner == then.owner && matching.origin == Origin::World);
            let sensor = sensors.get_mut(by_owner.unwrap_or(*place as usize));
            if let Some(sensor) = sensor.filter(|sensor| sensor.settings().enabled) {
                sensor.restore_history(then, matching);
            }
        }

        let renew = |hit: &Hit<D>| {
            let ids = matching.both(hit.bodies.map(|(id, _)| id))?;
            let (bodies, first) = (ids.map(|id| (id, bodies.serial(id))), bodies[ids[0]].tag);
            Some(Hit { bodies, first, impact: hit.impact.retagged(matching), ..*hit })
        };
        self.hits.clear();
        self.hits.extend(saved.hits.iter().filter_map(renew));
    }
}
