//! Which bodies collide with which.

use super::Body;
use crate::core::Mechanics;

/// Which of two bodies their contacts push, or `None` if they have no contacts. Neither is pushed if
/// the contacts are only for a kinematic body to report.
#[inline]
pub(crate) fn interaction<D: Mechanics>(a: &Body<D>, b: &Body<D>) -> Option<[bool; 2]> {
    let scans = [a.params.filter.scans(b.params.filter), b.params.filter.scans(a.params.filter)];
    let pushed = [scans[0] && a.mode().is_rigid(), scans[1] && b.mode().is_rigid()];
    let reported =
        scans != [false; 2] && (a.params.is_kinematic_reporter() || b.params.is_kinematic_reporter());
    ((pushed != [false; 2] || reported) && !a.excepts(b)).then_some(pushed)
}
