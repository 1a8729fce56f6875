//! Shapes, mass properties, contact manifolds, casts and bounding-volume trees.
