//! Edits of a body's impact sensors.

use super::BodyMut;
use crate::body::{Impact, Sensor, SensorSettings};
use crate::core::Mechanics;

impl<D: Mechanics> BodyMut<'_, D> {
    /// Adds a sensor, or replaces the one with the same owner.
    pub fn put_sensor(&mut self, sensor: Sensor<D>) {
        let old = self.sensor(sensor.owner).map(Sensor::settings);
        if old != Some(sensor.settings()) {
            self.rejudge_strength(old.into_iter().chain([sensor.settings()]));
        }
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
        self.rejudge_strength([sensor.settings()].into_iter());
        Some(sensor)
    }

    /// After some settings of sensors have come or gone.
    fn rejudge_strength(&mut self, mut settings: impl Iterator<Item = SensorSettings>) {
        if settings.any(|settings| settings.break_impulse.is_finite()) {
            self.world.contacts.invalidate(self.id);
        }
    }

    /// Shows the body's sensors an impact that the solver knows nothing of, such as a character's.
    pub fn report_impact(&mut self, impact: &Impact<D>, collider_layer: u32) {
        self.world
            .impacts
            .show(&mut self.world.bodies, self.id, |sensor| sensor.offer(impact, collider_layer));
    }
}
