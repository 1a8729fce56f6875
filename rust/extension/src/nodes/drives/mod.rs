//! Nodes that pull bodies toward moving targets: spring anchors, and blends of animation and physics.

mod blend_node;
mod body_blend;
mod bone_blend;
mod connection;
mod foreign;
mod hit;
mod link;
mod puppet;
mod ragdoll;
mod spring;
