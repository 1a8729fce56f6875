//! Nodes that pull bodies toward moving targets: spring anchors, and blends of animation and physics.

mod blend_node;
mod blend_rig;
mod body_blend;
mod bone_blend;
mod connection;
mod fallback;
mod hit;
mod link;
mod ragdoll;
mod spring;
