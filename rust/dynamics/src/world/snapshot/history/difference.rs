//! Where two snapshots of what should be one moment differ.

use impetus_geometry::{WorldPoint, WorldTransform};

use crate::body::SavedBody;
use crate::core::Origin;
use crate::world::snapshot::page_cache::is_scenery;
use crate::{Mechanics, Snapshot, Tag};

/// What differs in a body, with its value in each of the two snapshots.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aspect<D: Mechanics> {
    Exists([bool; 2]),
    /// Its shapes, mode, mass, material or layers, of which a snapshot has only a digest.
    Settings,
    Position([WorldPoint<D>; 2]),
    /// The transforms, whose origins are equal.
    Rotation([WorldTransform<D>; 2]),
    LinearVelocity([D::Vector; 2]),
    AngularVelocity([D::Angular; 2]),
    Sleeping([bool; 2]),
    /// Those of a soft body.
    Points,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference<D: Mechanics> {
    /// In the first snapshot. `None` if only the second has it.
    pub body: Option<Tag>,
    pub aspect: Aspect<D>,
}

impl<D: Mechanics> Snapshot<D> {
    /// The first body that differs, by order of entry. A body that only one has comes before all others, since
    /// the rest may merely follow from that. Dormant bodies do not count.
    pub fn first_difference(&self, other: &Self) -> Option<Difference<D>> {
        let both = [self, other];
        let has_settings = both.iter().all(|one| one.origin != Origin::StableBytes);
        let lists = both.map(Self::bodies_in_order);
        let tag = |body: &SavedBody<D>| Some(self.page_table.member(body.id).tag);
        let compare = |own: &SavedBody<D>, theirs: &SavedBody<D>| {
            let is_refitted = own.mode != theirs.mode || (has_settings && own.signature != theirs.signature);
            let points = [(self, own), (other, theirs)]
                .map(|(one, body)| one.soft.iter().find(|(id, _)| *id == body.id).map(|(_, points)| points));
            let is_deformed = matches!(points, [Some(own), Some(theirs)] if !own.moves_like(theirs));
            is_refitted
                .then_some(Aspect::Settings)
                .or_else(|| motion(own, theirs))
                .or(is_deformed.then_some(Aspect::Points))
        };

        let unlike = lists[0].iter().zip(&lists[1]).position(|(own, theirs)| compare(own, theirs).is_some());
        let place = unlike.unwrap_or(lists[0].len().min(lists[1].len()));
        if lists[0].len() == lists[1].len() {
            let (own, theirs) = (lists[0].get(place)?, lists[1][place]);
            return Some(Difference { body: tag(own), aspect: compare(own, theirs)? });
        }
        // The odd one out is where the lists' shapes part, if they do.
        let odd = lists[0]
            .iter()
            .zip(&lists[1])
            .position(|(own, theirs)| compare(own, theirs) == Some(Aspect::Settings));
        let is_own = lists[0].len() > lists[1].len();
        let body = lists[0].get(odd.unwrap_or(place)).filter(|_| is_own).and_then(|own| tag(own));
        Some(Difference { body, aspect: Aspect::Exists([is_own, !is_own]) })
    }

    /// The movers, then the scenery.
    fn bodies_in_order(&self) -> Vec<&SavedBody<D>> {
        let member = |body: &SavedBody<D>| self.page_table.member(body.id);
        let all = self.movers.iter().chain(self.page_table.pages.iter().flat_map(|page| &page.scenery));
        let mut bodies = Vec::from_iter(all.filter(|body| !member(body).is_dormant));
        bodies.sort_unstable_by_key(|body| (is_scenery(body.mode), member(body).serial));
        bodies
    }
}

fn motion<D: Mechanics>(own: &SavedBody<D>, theirs: &SavedBody<D>) -> Option<Aspect<D>> {
    fn differing<T: PartialEq>(both: [T; 2]) -> Option<[T; 2]> {
        Some(both).filter(|[own, theirs]| own != theirs)
    }
    let states = [&own.state, &theirs.state];
    let transforms = states.map(|state| state.target.unwrap_or(state.transform));
    (differing(transforms.map(|transform| transform.origin)).map(Aspect::Position))
        .or(differing(transforms).map(Aspect::Rotation))
        .or(differing(states.map(|state| state.velocity.linear)).map(Aspect::LinearVelocity))
        .or(differing(states.map(|state| state.velocity.angular)).map(Aspect::AngularVelocity))
        .or(differing(states.map(|state| state.asleep)).map(Aspect::Sleeping))
}
