//! Compares seeded random levels with a reference that tries every box at every pixel.

use fastrand::Rng;
use glam::Vec2;

use super::*;

pub struct Tiles(pub Vec<PixelBox>);

impl Terrain for Tiles {
    fn query(&mut self, _: Rect, mask: u32, visit: &mut dyn FnMut(&Obstacle)) {
        for (index, tile) in self.0.iter().enumerate().filter(|(_, tile)| tile.layer & mask != 0) {
            let collider = Blocker { owner: u64::MAX, cell: Some(Point::new(index as i64, 0)) };
            visit(&Obstacle { figure: tile.figure(), one_way: tile.one_way, collider });
        }
    }

    fn shift(&mut self, _: u64, offset: Point) {
        self.0.iter_mut().for_each(|tile| tile.rect = tile.rect.shifted(offset));
    }
}

pub fn body(x: i64, y: i64, width: i64, height: i64) -> PixelBox {
    PixelBox {
        rect: Rect::new(Point::new(x, y), Point::new(width, height)),
        layer: 1,
        mask: 1,
        ..PixelBox::default()
    }
}

/// Written out again, so that the reference shares no geometry with what it tests.
fn meet(a: Rect, b: Rect) -> bool {
    [(a, a), (b, b), (a, b), (b, a)].iter().all(|(from, to)| from.min.x < to.max.x && from.min.y < to.max.y)
}

/// Whether `wall` stops the step from `at` to `next` of a move that began at `start`.
fn stops(wall: &PixelBox, start: PixelBox, at: Rect, next: Rect) -> bool {
    let lands = next.max.y > at.max.y && at.max.y == wall.rect.min.y;
    let is_solid = wall.layer & start.mask != 0 && !meet(start.rect, wall.rect) && (!wall.one_way || lands);
    is_solid && meet(next, wall.rect)
}

/// Where a move ends, and whether it was blocked.
fn walk(walls: &[PixelBox], start: PixelBox, from: Rect, axis: Axis, pixels: i64) -> (Rect, bool) {
    let mut at = from;
    for _ in 0..pixels.abs() {
        let next = at.shifted(axis.times(pixels.signum()));
        if walls.iter().any(|wall| stops(wall, start, at, next)) {
            return (at, true);
        }
        at = next;
    }
    (at, false)
}

struct Scene {
    rng: Rng,
    level: Level,
    tiles: Tiles,
    solids: Vec<BoxId>,
    actors: Vec<BoxId>,
}

impl Scene {
    fn empty(seed: u64) -> Self {
        let (level, tiles) = (Level::default(), Tiles(Vec::new()));
        Self { rng: Rng::with_seed(seed), level, tiles, solids: Vec::new(), actors: Vec::new() }
    }

    fn random(seed: u64) -> Self {
        let mut scene = Self::empty(seed);
        for _ in 0..12 {
            let [solid, actor, tile] = [(); 3].map(|()| scene.random_body());
            scene.add(BoxKind::Solid, solid);
            scene.add(BoxKind::Actor, actor);
            scene.tiles.0.extend(scene.rng.bool().then_some(tile));
        }
        scene
    }

    fn add(&mut self, role: BoxKind, body: PixelBox) -> BoxId {
        let ids = if role == BoxKind::Solid { &mut self.solids } else { &mut self.actors };
        let id = self.level.insert(role, ids.len() as u64);
        ids.push(id);
        self.level.set(id, body);
        id
    }

    /// Of any tier of the index, sometimes empty, and mostly on a coarse lattice so that many touch.
    fn random_body(&mut self) -> PixelBox {
        let rng = &mut self.rng;
        let pitch = if rng.u8(..4) == 0 { 1 } else { 8 };
        let [width, height] = [(); 2].map(|()| match rng.u8(..40) {
            0 => 0,
            1 => rng.i64(60..70),
            2 => rng.i64(70..5000),
            _ => rng.i64(1..=32 / pitch) * pitch,
        });
        let [x, y] = [(); 2].map(|()| rng.i64(-100 / pitch..100 / pitch) * pitch);
        PixelBox {
            layer: rng.u32(1..4),
            mask: rng.u32(1..4),
            one_way: rng.u8(..4) == 0,
            ..body(x, y, width, height)
        }
    }

    fn random_pixels(&mut self) -> i64 {
        let longest = [1, 4, 24, 400][self.rng.usize(..4)];
        self.rng.i64(-longest..=longest)
    }

    fn walls(&self, except: Option<BoxId>) -> Vec<PixelBox> {
        let solids = self.solids.iter().filter(|&&id| Some(id) != except).map(|&id| self.level.body(id));
        solids.chain(self.tiles.0.iter().copied()).collect()
    }

    fn replace_a_solid(&mut self) {
        let (index, body) = (self.rng.usize(..self.solids.len()), self.random_body());
        self.level.remove(self.solids[index]);
        self.solids[index] = self.level.insert(BoxKind::Solid, index as u64);
        self.level.set(self.solids[index], body);
    }

    fn stride(&mut self, solid: BoxId, pixels: Point, tick: u64) -> Vec<Shove> {
        let stride = Stride { pixels, moving: [pixels.x != 0, pixels.y != 0] };
        let riders = self.level.standing_on(solid);
        Motion::new(&mut self.level, &mut self.tiles, tick).move_solid(solid, stride, &riders).to_vec()
    }
}

#[test]
fn a_move_equals_stepping_pixel_by_pixel() {
    let mut blocked_moves = 0;
    for seed in 0..150 {
        let mut scene = Scene::random(seed);
        for turn in 0..96 {
            scene.replace_a_solid();
            let (id, pixels, axis) =
                (scene.actors[turn % 12], scene.random_pixels(), Axis::BOTH[turn / 12 % 2]);
            let (actor, walls) = (scene.level.body(id), scene.walls(None));
            let sweep = scene.level.sweep(&mut scene.tiles, actor, axis, pixels);
            let end = actor.rect.shifted(axis.times(sweep.travel));
            let expected = walk(&walls, actor, actor.rect, axis, pixels);
            assert_eq!((end, sweep.blocker.is_some()), expected, "seed {seed}, turn {turn}");
            if let Some(Blocker { owner, cell }) = sweep.blocker {
                let wall = cell.map_or_else(|| walls[owner as usize], |cell| scene.tiles.0[cell.x as usize]);
                assert!(stops(&wall, actor, end, end.shifted(axis.times(pixels.signum()))), "seed {seed}");
                blocked_moves += 1;
            }
            if end.min.x.abs().max(end.min.y.abs()) < 120 {
                scene.level.set(id, PixelBox { rect: end, ..actor });
            }
        }
    }
    assert!(blocked_moves > 1000, "only {blocked_moves} moves were blocked");
}

#[test]
fn queries_equal_a_scan_of_every_box() {
    let mut drops = 0;
    for seed in 0..150 {
        let mut scene = Scene::random(seed);
        for _ in 0..60 {
            scene.replace_a_solid();
            let (actor, offset) =
                (scene.random_body(), Point::new(scene.random_pixels(), scene.random_pixels()));
            let there = actor.rect.shifted(offset);
            let reaches = |other: &PixelBox| other.layer & actor.mask != 0 && meet(there, other.rect);
            let mut ids = [scene.solids.clone(), scene.actors.clone()].concat();
            ids.retain(|&id| reaches(&scene.level.body(id)));
            ids.sort();
            assert_eq!(scene.level.overlapping(there, actor.mask), ids, "seed {seed}");

            let mut walls = scene.walls(None);
            let lands = |wall: &PixelBox| offset.y > 0 && actor.rect.max.y <= wall.rect.min.y;
            let collides = walls.iter().any(|wall| reaches(wall) && (!wall.one_way || lands(wall)));
            assert_eq!(
                scene.level.collider_at(&mut scene.tiles, 99, actor, offset).is_some(),
                collides,
                "seed {seed}"
            );

            walls.retain(|wall| stops(wall, actor, actor.rect, actor.rect.shifted(Point::DOWN)));
            let can_drop = !walls.is_empty() && walls.iter().all(|wall| wall.one_way);
            assert_eq!(scene.level.can_drop(&mut scene.tiles, actor), can_drop, "seed {seed}");
            drops += usize::from(can_drop);
        }
    }
    assert!(drops > 20, "only {drops} drops");
}

/// Where a solid that steps pixel by pixel leaves an actor, and whether it squishes it.
fn shove(walls: &[PixelBox], mut solid: PixelBox, mut actor: PixelBox, pixels: Point) -> (Rect, bool) {
    let below = actor.rect.shifted(Point::DOWN);
    let (scans, mut squished) = (actor.mask & solid.layer != 0, false);
    let rides = scans && meet(below, solid.rect) && !meet(actor.rect, solid.rect);
    for axis in Axis::BOTH {
        let (start, pixels) = (actor, axis.of(pixels));
        let rises = axis == Axis::Y && pixels < 0;
        let can_push = scans && !meet(actor.rect, solid.rect) && (!solid.one_way || rises);
        let (mut pushed, mut blocked) = (false, false);
        for _ in 0..pixels.abs() {
            solid.rect = solid.rect.shifted(axis.times(pixels.signum()));
            if can_push && !blocked && meet(solid.rect, actor.rect) {
                pushed = true;
                (actor.rect, blocked) = walk(walls, start, actor.rect, axis, pixels.signum());
            }
        }
        squished |= blocked && !solid.one_way;
        if rides && !pushed {
            actor.rect = walk(walls, start, actor.rect, axis, pixels).0;
        }
    }
    (actor.rect, squished)
}

#[test]
fn solids_match_the_reference_and_bury_nobody_without_a_squish() {
    let (mut moved, mut squishes) = (0, 0);
    for seed in 0..200 {
        let mut scene = Scene::random(seed);
        for tick in 0..24 {
            let id = scene.solids[tick % 12];
            let (solid, walls) = (scene.level.body(id), scene.walls(Some(id)));
            let rider = scene.level.body(scene.actors[tick % 12]);
            let seat = solid.rect.min - Point::new(rider.rect.min.x + 2, rider.rect.max.y);
            scene.level.set(scene.actors[tick % 12], PixelBox { rect: rider.rect.shifted(seat), ..rider });

            let pixels = Point::new(scene.random_pixels(), scene.random_pixels());
            let before: Vec<_> = scene.actors.iter().map(|&actor| (actor, scene.level.body(actor))).collect();
            let shoves = scene.stride(id, pixels, tick as u64);
            assert_eq!(scene.level.body(id).rect, solid.rect.shifted(pixels));
            for (actor, was) in before {
                let now = scene.level.body(actor).rect;
                let report = shoves.iter().find(|shove| shove.actor == actor);
                let (offset, squished) =
                    report.map_or((Point::ZERO, false), |shove| (shove.offset, shove.squished_by.is_some()));
                assert_eq!((now, squished), shove(&walls, solid, was, pixels), "seed {seed}, tick {tick}");
                assert_eq!(was.rect.shifted(offset), now);

                let buries = |old: &PixelBox, new: Rect| {
                    !old.one_way && old.layer & was.mask != 0 && !meet(was.rect, old.rect) && meet(now, new)
                };
                assert!(!walls.iter().any(|wall| buries(wall, wall.rect)), "seed {seed}, tick {tick}");
                assert!(squished || !buries(&solid, solid.rect.shifted(pixels)), "seed {seed}, tick {tick}");
                moved += usize::from(offset != Point::ZERO);
                squishes += usize::from(squished);
            }
        }
    }
    assert!(moved > 2000 && squishes > 300, "only {moved} actors moved, and {squishes} were squished");
}

#[test]
fn an_actor_on_two_solids_follows_them_once() {
    for (x, y) in [(2, 0), (0, 2), (0, -2), (3, 1), (-1, -3)] {
        // A replay runs many ticks under one number.
        for ticks in [[1, 2, 3], [1, 1, 1]] {
            let mut scene = Scene::empty(0);
            let floors = [-32, 0].map(|left| scene.add(BoxKind::Solid, body(left, 0, 32, 8)));
            let actor = scene.add(BoxKind::Actor, body(-8, -16, 16, 16));
            for tick in ticks {
                floors.iter().for_each(|&floor| drop(scene.stride(floor, Point::new(x, y), tick)));
            }
            assert_eq!(scene.level.body(actor), body(3 * x - 8, 3 * y - 16, 16, 16), "({x}, {y}), {ticks:?}");
        }
    }
}

#[test]
fn the_longest_moves_and_largest_boxes_are_exact() {
    let mut scene = Scene::empty(0);
    let floor = scene.add(BoxKind::Solid, body(-WORLD_EDGE, 16, i32::MAX.into(), i32::MAX.into()));
    scene.add(BoxKind::Solid, body(999_999_999, 0, 1, 1));
    let actor = scene.add(BoxKind::Actor, body(0, 0, 16, 16));
    let longest = Axis::X.limit(Point::ZERO, i64::MAX);
    assert_eq!(scene.level.sweep(&mut scene.tiles, body(0, 0, 16, 16), Axis::X, longest).travel, 999_999_983);
    scene.stride(floor, Point::splat(-1_000_000_000), 0);
    assert_eq!(scene.level.body(actor), body(-1_000_000_000, -1_000_000_000, 16, 16));
}

#[test]
fn positions_round_halves_up_and_remainders_to_even() {
    assert_eq!(nearest_pixel(Vec2::new(-0.5, 0.5)), Some(Point::new(0, 1)));
    assert_eq!(nearest_pixel(Vec2::new(0.5f32.next_down(), -1.5)), Some(Point::new(0, -1)));
    assert_eq!(nearest_pixel(Vec2::new(f32::NAN, 0.0)), None);
    for (pixels, whole, rest) in [(0.5, 0, 0.5), (1.5, 2, -0.5), (-2.5, -2, -0.5), (1e300, 1 << 31, 0.0)] {
        let mut remainder = 0.0;
        assert_eq!((take_whole(&mut remainder, pixels), remainder), (whole, rest));
    }
}

#[test]
fn a_tile_grid_finds_every_box_that_reaches_an_area() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..5000 {
        let [a, b] = [(); 2].map(|()| Vec2::new(rng.f32(), rng.f32()) * 40.0 - 20.0);
        let Some(tile) = TileBox::around(&[a, a.with_x(b.x), b, a.with_y(b.y)], false) else { continue };
        assert!(!tile.is_slope);
        let mut grid = TileGrid::new(Point::new(rng.i64(1..33), rng.i64(1..33)), [&tile]);
        grid.origin = Point::new(rng.i64(-99..99), rng.i64(-99..99));
        let cell = Point::new(rng.i64(-9..9), rng.i64(-9..9));
        let rect = grid.place(cell, &tile.turned(rng.bool(), rng.bool(), rng.bool())).rect;
        for corner in [rect.min, rect.max - Point::ONE].into_iter().filter(|_| !rect.is_empty()) {
            let cells = grid.cells_near(Rect::new(corner, Point::ONE));
            assert!(meet(cells, Rect::new(cell, Point::ONE)), "{tile:?} in {grid:?}");
        }
    }
    let ramp = [Vec2::new(-8.0, 8.0), Vec2::new(8.0, 8.0), Vec2::new(8.0, 6.0)];
    assert!(TileBox::around(&ramp, false).unwrap().is_slope);
}
