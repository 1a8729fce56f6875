//! Edits of a body's impact sensors.

use super::BodyMut;
use crate::body::{Impact, Sensor};
use crate::core::Mechanics;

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
        self.world
            .impacts
            .show(&mut self.world.bodies, self.id, |sensor| sensor.offer(impact, collider_layer));
    }
}
