//! Sensors, and the hits that are on their way to them, in a snapshot.

use super::{Hit, Impact, Interest, Sensor, SensorSettings};
use crate::core::{Archive, Matching, Origin};
use crate::{BodyId, Mechanics, Tag, World};

#[derive(Clone, Debug, Default)]
pub(crate) struct SavedImpacts<D: Mechanics> {
    /// Each with its body, and its place among that body's.
    sensors: Vec<(BodyId, u32, Sensor<D>)>,
    hits: Vec<Hit<D>>,
}

impl<D: Mechanics> Impact<D> {
    fn describe(&mut self, archive: &mut Archive) {
        let Self {
            collider,
            shapes,
            value,
            solver_impulse,
            speed,
            slide_speed,
            position,
            normal,
            velocities,
        } = self;
        archive.tag(collider);
        archive.bits(shapes);
        [value, solver_impulse, speed, slide_speed].into_iter().for_each(|number| archive.floats(number));
        velocities.iter_mut().chain([position, normal]).for_each(|vector| archive.floats(vector));
    }

    fn retagged(&self, matching: &Matching) -> Self {
        Self { collider: matching.tag(self.collider), ..*self }
    }
}

impl<D: Mechanics> SavedImpacts<D> {
    pub fn describe(&mut self, archive: &mut Archive) {
        let blank = (BodyId::default(), 0, Sensor::new(0, SensorSettings::new(1.0)));
        archive.list(&mut self.sensors, blank, |archive, (body, place, sensor)| {
            archive.body(body);
            archive.word(place);
            archive.counter(&mut sensor.sequence);
            archive.list(&mut sensor.impacts, Impact::default(), |archive, impact| impact.describe(archive));
            archive.list(&mut sensor.closing, (0, 0), |archive, (handle, step)| {
                let mut tag = Tag { handle: *handle, instance: 0 };
                archive.tag(&mut tag);
                *handle = tag.handle;
                archive.counter(step);
            });
        });
        let bodies = [(BodyId::default(), 0); 2];
        let blank =
            Hit { bodies, layers: [0; 2], is_new: false, first: Tag::default(), impact: Impact::default() };
        archive.list(&mut self.hits, blank, |archive, hit| {
            hit.bodies.iter_mut().for_each(|(id, _)| archive.body(id));
            archive.bits(&mut hit.layers);
            archive.flag(&mut hit.is_new);
            hit.impact.describe(archive);
        });
    }
}

impl<D: Mechanics> World<D> {
    /// The bodies with a sensor that is enabled. Any other sensor is empty.
    fn sensing_bodies(&self) -> Vec<BodyId> {
        let interests = (0..).map(BodyId).zip(&self.impacts.interests);
        let sensing = interests.filter(|&(_, &interest)| interest != Interest::Nothing).map(|(id, _)| id);
        sensing.take(self.impacts.interested_bodies).collect()
    }

    pub(crate) fn save_impacts(&self) -> SavedImpacts<D> {
        let of_body = |id: BodyId| {
            let sensors = (0..).zip(&self.bodies[id].sensors);
            let used = sensors.filter(|(_, sensor)| sensor.sequence > 0 || !sensor.closing.is_empty());
            used.map(move |(place, sensor)| (id, place, sensor.clone()))
        };
        let is_current =
            |hit: &&Hit<D>| hit.bodies.iter().all(|&(id, serial)| self.bodies.serial(id) == serial);
        SavedImpacts {
            sensors: self.sensing_bodies().into_iter().flat_map(of_body).collect(),
            hits: self.impacts.hits.iter().flatten().filter(is_current).copied().collect(),
        }
    }

    /// No sensor has news afterwards.
    pub(crate) fn restore_impacts(&mut self, saved: &SavedImpacts<D>, matching: &Matching) {
        self.take_impact_news(drop);
        for id in self.sensing_bodies().into_iter().filter(|&id| !matching.is_newcomer(id)) {
            for sensor in &mut self.bodies[id].sensors {
                sensor.reset();
                sensor.closing.clear();
            }
        }
        for (id, place, then) in &saved.sensors {
            let Some(sensors) = matching.body(*id).map(|id| &mut self.bodies[id].sensors) else { continue };
            let by_owner =
                sensors.iter().position(|now| now.owner == then.owner && matching.origin == Origin::World);
            let sensor = sensors.get_mut(by_owner.unwrap_or(*place as usize));
            let Some(sensor) = sensor.filter(|sensor| sensor.settings.enabled) else { continue };
            let rename = |handle| matching.tag(Tag { handle, instance: 0 }).handle;
            sensor.sequence = then.sequence;
            sensor.impacts.extend(then.impacts.iter().map(|impact| impact.retagged(matching)));
            sensor.closing.extend(then.closing.iter().map(|&(handle, step)| (rename(handle), step)));
        }

        let renew = |hit: &Hit<D>| {
            let ids = matching.both(hit.bodies.map(|(id, _)| id))?;
            let (bodies, first) = (ids.map(|id| (id, self.bodies.serial(id))), self.bodies[ids[0]].tag);
            Some(Hit { bodies, first, impact: hit.impact.retagged(matching), ..*hit })
        };
        self.impacts.hits.iter_mut().for_each(Vec::clear);
        if !saved.hits.is_empty() {
            self.impacts.hits = vec![saved.hits.iter().filter_map(renew).collect()];
        }
    }
}
