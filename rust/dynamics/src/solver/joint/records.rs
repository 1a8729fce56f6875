//! Runs the solver's passes over the joint batches of one colour.
#![allow(unsafe_code)]

use impetus_base::{Disjoint, Isa, LANES, prefetch_bytes};

use super::batch::{Results, Sources};
use super::{JointBatch, JointSettings};
use crate::body::State;
use crate::joint::{JointHeader, JointState, Joints, Spec};
use crate::solver::{ColourBodies, Constraint};
use crate::{Body, Mechanics};

/// What joints are read from and stored to. A plan names each joint once.
pub(crate) struct JointRecords<'a, D: Mechanics> {
    headers: &'a [JointHeader],
    specs: &'a [Spec<D>],
    states: Disjoint<'a, JointState<D>>,
    bodies: &'a [Body<D>],
}

impl<'a, D: Mechanics> JointRecords<'a, D> {
    pub fn new(joints: &'a mut Joints<D>, bodies: &'a [Body<D>]) -> Self {
        Self {
            headers: &joints.headers,
            specs: &joints.specs,
            states: Disjoint::new(&mut joints.states),
            bodies,
        }
    }

    /// Requests what the joints of a batch will read, or only their states.
    #[inline(always)]
    fn prefetch(&self, lanes: Option<&[Constraint; LANES]>, all: bool) {
        for constraint in lanes.into_iter().flatten().filter(|lane| !lane.is_empty()) {
            let (id, plain) = (constraint.source as usize, constraint.kind == 0);
            prefetch_bytes(self.states.address(id), if plain { 1 } else { size_of::<JointState<D>>() });
            if all {
                prefetch_bytes(&self.specs[id], if plain { 1 } else { size_of::<Spec<D>>() });
                for body in self.headers[id].bodies.iter().filter_map(|body| self.bodies.get(body.index())) {
                    prefetch_bytes(body, 1);
                }
            }
        }
    }

    pub fn prepare<I: Isa>(
        &self,
        batches: &mut [JointBatch<D, I>],
        lanes: &[[Constraint; LANES]],
        bodies: &ColourBodies<D>,
        settings: &JointSettings,
    ) {
        let (idle, unloaded, world) = (Spec::idle(), JointState::default(), State::default());
        I::vectorize(
            #[inline(always)]
            || {
                self.prefetch(lanes.first(), true);
                for (index, batch) in batches.iter_mut().enumerate() {
                    self.prefetch(lanes.get(index + 1), true);
                    let mut sources = Sources {
                        slots: [[0; LANES]; 2],
                        specs: [&idle; LANES],
                        states: [&unloaded; LANES],
                        bodies: [[&world; LANES]; 2],
                    };
                    for (lane, constraint) in
                        lanes[index].iter().enumerate().filter(|(_, lane)| !lane.is_empty())
                    {
                        let id = constraint.source as usize;
                        sources.specs[lane] = &self.specs[id];
                        // SAFETY: no state is written in this pass.
                        sources.states[lane] = unsafe { self.states.get(id) };
                        for side in 0..2 {
                            sources.slots[side][lane] =
                                constraint.bodies[(side ^ constraint.index as usize) & 1];
                            if let Some(body) = self.bodies.get(self.headers[id].bodies[side].index()) {
                                sources.bodies[side][lane] = &body.state;
                            }
                        }
                    }
                    batch.prepare(&sources, bodies, settings);
                }
            },
        );
    }

    pub fn store<I: Isa>(
        &self,
        batches: &[JointBatch<D, I>],
        lanes: &[[Constraint; LANES]],
        settings: &JointSettings,
    ) {
        let mut results = Results::default();
        I::vectorize(
            #[inline(always)]
            || {
                for (index, batch) in batches.iter().enumerate() {
                    self.prefetch(lanes.get(index + 1), false);
                    batch.results(settings, &mut results);
                    for (lane, constraint) in
                        lanes[index].iter().enumerate().filter(|(_, lane)| !lane.is_empty())
                    {
                        // SAFETY: no other lane names the joint.
                        results.store(lane, unsafe { self.states.get_mut(constraint.source as usize) });
                    }
                }
            },
        );
    }
}

impl<D: Mechanics, I: Isa> JointBatch<D, I> {
    pub fn push_all(batches: &mut [Self], bodies: &ColourBodies<D>, settings: &JointSettings) {
        I::vectorize(
            #[inline(always)]
            || {
                for index in 0..batches.len() {
                    Self::prefetch(batches.get(index + 1));
                    batches[index].push(bodies, settings);
                }
            },
        );
    }

    pub fn relax_all(batches: &mut [Self], bodies: &ColourBodies<D>, settings: &JointSettings) {
        I::vectorize(
            #[inline(always)]
            || {
                for index in 0..batches.len() {
                    Self::prefetch(batches.get(index + 1));
                    batches[index].relax(bodies, settings);
                }
            },
        );
    }
}
