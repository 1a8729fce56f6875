//! Draws the speed-ups as bars, one column for each dimension.

use super::report::SpeedUp;

const COLUMN: f64 = 420.0;
const LABELS: f64 = 120.0;
const BARS: f64 = 240.0;
const ROW: f64 = 22.0;
const TOP: f64 = 34.0;

pub fn svg(speed_ups: &[SpeedUp]) -> String {
    let unit = BARS / speed_ups.iter().map(|gain| gain.factor).fold(2.0, f64::max);
    let (mut shapes, mut bottom) = (String::new(), TOP);
    for (dim, left) in [(2, LABELS), (3, LABELS + COLUMN)] {
        shapes += &format!(
            "<text x='{left}' y='20' font-weight='bold'>{dim}D: times the best other engine</text>\n"
        );
        let mut y = TOP;
        for SpeedUp { scene, factor, .. } in speed_ups.iter().filter(|gain| gain.dim == dim) {
            let (width, baseline) = (factor * unit, y + 13.0);
            shapes += &format!(
                "<text x='{}' y='{baseline}' text-anchor='end'>{scene}</text>\
                 <rect x='{left}' y='{y}' width='{width:.0}' height='16' fill='#478cbf'/>\
                 <text x='{:.0}' y='{baseline}'>{factor:.1}</text>\n",
                left - 6.0,
                left + width + 5.0,
            );
            y += ROW;
        }
        shapes += &format!("<path d='M{:.0} {TOP}V{y}' stroke='black' stroke-dasharray='3'/>\n", left + unit);
        bottom = bottom.max(y);
    }
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='{}' font-family='sans-serif' font-size='13'>\n\
         <rect width='100%' height='100%' fill='white'/>\n{shapes}</svg>\n",
        2.0 * COLUMN,
        bottom + 10.0
    )
}
