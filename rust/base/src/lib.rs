//! SIMD lanes, id pools and the stage executor.
