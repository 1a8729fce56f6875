//! The shapes of 2D against parry, closed forms and degenerate data.

mod concave;
mod degenerate;
mod oracle;
mod precision;
mod samples;
mod separation_rays;
mod support;
