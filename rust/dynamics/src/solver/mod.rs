//! The soft-step solver: eight constraints at a time, colour by colour, on all threads.
//!
//! A step is cut into substeps. Each pushes overlaps apart with a damped spring, moves the bodies, and
//! then relaxes away the speed that the push added, with friction. The scheme is Erin Catto's.
// Kernels index several small arrays by one constant, which unrolls into registers.
#![allow(clippy::needless_range_loop)]

mod bodies;
mod colouring;
mod constraint;
mod contact_batch;
mod group;
mod joint;
mod passes;
mod plan;
mod schedule;
mod softness;
mod sorter;
mod stages;

pub(crate) use bodies::{ColourBodies, Drive, Inertial, Slots, SolverBodies, SolverBody};
pub(crate) use constraint::Constraint;
pub(crate) use group::Group;
pub(crate) use joint::JointRecords;
pub(crate) use plan::Plan;
pub(crate) use schedule::{Solve, SolveInput, StepContext, new_solver};
pub(crate) use softness::Softness;
