//! Slopes, corners and crates, on seeded random levels.

use fastrand::Rng;

use super::tests::{Tiles, body};
use super::*;

fn level_of(solids: &[PixelBox], actors: &[PixelBox]) -> (Level, Vec<BoxId>) {
    let mut level = Level::default();
    let roles =
        solids.iter().map(|it| (BoxKind::Solid, it)).chain(actors.iter().map(|it| (BoxKind::Actor, it)));
    let mut ids = Vec::new();
    for (owner, (role, &body)) in (0..).zip(roles) {
        let id = level.insert(role, owner);
        level.set(id, body);
        ids.extend((role == BoxKind::Actor).then_some(id));
    }
    (level, ids)
}

fn step(level: &mut Level, id: BoxId, axis: Axis, pixels: i64, leeway: i64) -> bool {
    let shoves = Motion::new(level, &mut Tiles(Vec::new()), 0).move_actor(id, axis, pixels, leeway);
    shoves.iter().any(|shove| shove.actor == id && shove.blockers[axis as usize].is_some())
}

/// Column by column: the highest point of the triangle over each.
fn meets(solid: PixelBox, other: Rect) -> bool {
    let (rect, size) = (solid.rect, solid.rect.size());
    (rect.min.x.max(other.min.x)..rect.max.x.min(other.max.x)).any(|x| {
        let run = match solid.slope {
            Slope::None => size.x,
            Slope::RisesRight => x + 1 - rect.min.x,
            Slope::RisesLeft => rect.max.x - x,
        };
        other.min.y < rect.max.y && (rect.max.y - other.max.y) * size.x < run * size.y
    })
}

fn random_solid(rng: &mut Rng) -> PixelBox {
    let slope = [Slope::None, Slope::RisesRight, Slope::RisesLeft][rng.usize(..3)];
    PixelBox { slope, ..body(rng.i64(-60..60), rng.i64(-30..30), rng.i64(1..40), rng.i64(1..24)) }
}

#[test]
fn a_slope_is_met_where_its_columns_are() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..20_000 {
        let (solid, actor) = (random_solid(&mut rng), random_solid(&mut rng).rect);
        let (axis, pixels) = (Axis::BOTH[rng.usize(..2)], rng.i64(1..150) * [1, -1][rng.usize(..2)]);
        let inside = |along: &i64| meets(solid, actor.shifted(axis.times(along * pixels.signum())));
        let first = (0..=pixels.abs()).find(inside);
        let expected = first.map(|first| (first, (first..=pixels.abs()).find(|along| !inside(along))));
        assert_eq!(solid.figure().crossing(actor, [axis.times(pixels)]), expected, "{solid:?} {actor:?}");
    }
}

#[test]
fn hills_are_walked_at_full_speed_and_on_the_floor() {
    for seed in 0..300 {
        let (mut rng, mut solids) = (Rng::with_seed(seed), vec![body(-40, 0, 40, 8)]);
        let (climb, mut end) = (rng.i64(1..4), Point::ZERO);
        for _ in 0..12 {
            let width = rng.i64(1..30);
            let (height, one_way) = (rng.i64(1..=width * climb), seed % 4 == 0);
            let (slope, top, rise) = [
                (Slope::None, end.y, 0),
                (Slope::RisesRight, end.y - height, -height),
                (Slope::RisesLeft, end.y, height),
            ][rng.usize(..3)];
            solids.push(PixelBox { slope, one_way, ..body(end.x, top, width, height) });
            end += Point::new(width, rise);
        }
        solids.push(body(end.x, end.y, 80, 8));
        let (mut level, ids) =
            level_of(&solids, &[PixelBox { climb: climb as u16, ..body(-30, -12, rng.i64(1..20), 12) }]);
        for sign in [1, -1] {
            for _ in 0..end.x / 12 {
                let (before, pixels) = (level.body(ids[0]).rect, sign * 12);
                assert!(!step(&mut level, ids[0], Axis::X, pixels, 0), "seed {seed}");
                let now = level.body(ids[0]).rect;
                assert_eq!(now.min.x, before.min.x + pixels, "seed {seed}");
                assert!(!solids.iter().any(|&solid| meets(solid, now)), "seed {seed}");
                assert!(solids.iter().any(|&solid| meets(solid, now.shifted(Point::DOWN))), "seed {seed}");
            }
        }
    }
}

#[test]
fn a_long_move_equals_as_many_short_ones_and_buries_nobody() {
    let mut pushed = 0;
    for seed in 0..3000 {
        let mut rng = Rng::with_seed(seed);
        let mut solids = Vec::from_iter((0..5).map(|_| random_solid(&mut rng)));
        solids.push(body(-500, 30, 1000, 8));
        let climb = rng.u16(..3);
        let mut actors = vec![PixelBox { climb, ..body(rng.i64(-70..70), rng.i64(10..=20), 8, 10) }];
        let pushable = rng.u8(..4) > 0;
        actors.push(PixelBox { is_crate: true, pushable, ..body(rng.i64(-70..70), 18, 12, 12) });
        let is_clear = |it: &PixelBox| !solids.iter().any(|&solid| meets(solid, it.rect));
        if !actors.iter().all(is_clear) || actors[0].rect.overlaps(actors[1].rect) {
            continue;
        }
        let (axis, pixels, leeway) =
            (Axis::BOTH[usize::from(seed % 4 == 0)], rng.i64(-90..90), rng.i64(0..4));
        let ((mut whole, ids), (mut stepped, _)) = (level_of(&solids, &actors), level_of(&solids, &actors));
        let blocked = step(&mut whole, ids[0], axis, pixels, leeway);
        let stopped = (0..pixels.abs()).any(|_| step(&mut stepped, ids[0], axis, pixels.signum(), leeway));
        let ends = [0, 1].map(|index| whole.body(ids[index]));
        assert_eq!((blocked, ends), (stopped, [0, 1].map(|index| stepped.body(ids[index]))), "seed {seed}");
        assert!(ends.iter().all(is_clear) && !ends[0].rect.overlaps(ends[1].rect), "seed {seed}");
        pushed += usize::from(ends[1] != actors[1]);
    }
    assert!(pushed > 30, "only {pushed} crates were pushed");
}

#[test]
fn a_row_of_crates_is_pushed_with_its_riders_up_to_a_wall() {
    let crates = [10, 30, 30].into_iter().zip([-10, -10, -20]).map(|(x, y)| body(x, y, 10, 10));
    let mut actors = vec![body(0, -8, 8, 8), body(31, -28, 8, 8)];
    actors.extend(crates.map(|it| PixelBox { is_crate: true, pushable: true, ..it }));
    let (mut level, ids) = level_of(&[body(-10, 0, 200, 8), body(100, -50, 8, 50)], &actors);
    assert!(step(&mut level, ids[0], Axis::X, WORLD_EDGE, 0));
    assert_eq!(Vec::from_iter(ids.iter().map(|&id| level.body(id).rect.min.x)), [72, 91, 80, 90, 90]);
}

#[test]
fn the_longest_walk_takes_no_time() {
    let walker = PixelBox { climb: 1, ..body(0, -8, 8, 8) };
    let (mut level, ids) = level_of(&[body(0, 0, WORLD_EDGE / 2, 8)], &[walker]);
    assert!(!step(&mut level, ids[0], Axis::X, WORLD_EDGE, 2));
    assert_eq!(level.body(ids[0]).rect.min, Point::new(WORLD_EDGE, -8));
}
