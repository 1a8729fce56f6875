//! Seeded property tests of the 3D shapes, with parry as the oracle.

mod concave;
mod convex;
mod hulls;
mod samples;
mod seams;
