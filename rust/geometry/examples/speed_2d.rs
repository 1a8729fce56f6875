//! Times the 2D shape queries and the trees beside parry's. Run it with `--release`.

#[path = "../tests/d2/samples.rs"]
mod samples;

use std::f32::consts::TAU;
use std::hint::black_box;
use std::ops::ControlFlow;
use std::time::Instant;

use fastrand::Rng;
use glam::Vec2;
use impetus_geometry::d2::Shape2;
use impetus_geometry::{Aabb, CastQuery, D2, DynamicTree, Pose, Reach, Shape, StaticTree};
use parry2d::bounding_volume::Aabb as PeerBox;
use parry2d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};
use parry2d::query::{
    self, ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher, RayCast, ShapeCastOptions,
};
use parry2d::shape::SharedShape;
use samples::{KINDS, Sample, between, heading, to_parry};

const REACH: Reach = Reach { margin: 2.0, slop: 0.5 };

/// Enough that the branch predictor cannot learn them.
const PAIRS: usize = 4000;

/// Nanoseconds per item.
fn time(items: usize, work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e9 / items as f64
}

fn best_time<T>(items: &[T], mut work: impl FnMut(&T)) -> f64 {
    (0..4).map(|_| time(items.len(), || items.iter().for_each(&mut work))).fold(f64::INFINITY, f64::min)
}

fn cell(own: f64, peer: f64) -> String {
    format!("{own:7.0} {peer:7.0} {:5.1}x", peer / own)
}

fn time_pairs(rng: &mut Rng, kinds: [&str; 2]) {
    let shapes = kinds.map(|kind| (0..16).map(|_| Sample::new(rng, kind)).collect::<Vec<_>>());
    let touching_pair = |_| {
        let [mut a, b] = [0, 1].map(|side| {
            let Sample { shape, twin, .. } = &shapes[side][rng.usize(..16)];
            Sample { shape: shape.clone(), twin: twin.clone(), ..Sample::new(rng, "circle") }
        });
        a.pose.position = heading(rng.f32() * TAU) * 30.0;
        let mut motion = Vec2::ZERO;
        Shape2::closest(&a.placed(), &b.placed(), Reach { margin: 99.0, ..REACH }, &mut |gap| {
            motion = gap.normal * (gap.separation - between(rng, -1.0, 3.0));
        });
        a.pose.position += motion;
        let poses = [a.twin_pose(), b.twin_pose()];
        (a, b, poses)
    };
    let pairs: Vec<_> = (0..PAIRS).map(touching_pair).collect();
    let mut manifold = ContactManifold::<(), ()>::new();
    let contacts = cell(
        best_time(&pairs, |(a, b, _)| {
            Shape2::contacts(&a.placed(), &b.placed(), REACH, &mut 0, &mut |found| _ = black_box(found))
        }),
        best_time(&pairs, |(a, b, poses)| {
            manifold.clear();
            let relative = poses[0].inv_mul(&poses[1]);
            _ = DefaultQueryDispatcher.contact_manifold_convex_convex(
                &relative,
                &*a.twin,
                &*b.twin,
                None,
                None,
                REACH.margin,
                &mut manifold,
            );
        }),
    );
    let closest = cell(
        best_time(&pairs, |(a, b, _)| {
            Shape2::closest(&a.placed(), &b.placed(), REACH, &mut |found| _ = black_box(found))
        }),
        best_time(&pairs, |(a, b, poses)| {
            _ = black_box(query::contact(&poses[0], &*a.twin, &poses[1], &*b.twin, REACH.margin))
        }),
    );
    let cast = cell(
        best_time(&pairs, |(a, b, _)| {
            let query = CastQuery {
                motion: a.pose.position * -0.2,
                max_fraction: 1.0,
                clearance: 0.0,
                tolerance: 0.005,
            };
            Shape2::cast(&a.placed(), &b.placed(), &query, &mut |hit| black_box(hit).fraction);
        }),
        best_time(&pairs, |(a, b, poses)| {
            let (motion, options) =
                (to_parry(a.pose.position * -0.2), ShapeCastOptions::with_max_time_of_impact(1.0));
            _ = black_box(query::cast_shapes(
                &poses[0],
                motion,
                &*a.twin,
                &poses[1],
                motion * 0.0,
                &*b.twin,
                options,
            ));
        }),
    );
    println!("{:28}{contacts}{closest}{cast}", kinds.join(", "));
}

/// Shapes that touch rolling ground made of segments `step` long.
fn time_ground(rng: &mut Rng, kind: &str, step: f32) {
    let point = |index: u16| {
        let x = f32::from(index) * step;
        Vec2::new(x, 40.0 * heading(x / 130.0).y + 10.0 * heading(x / 37.0).y)
    };
    let line: Vec<_> = (0..=2000).map(point).collect();
    let shape = Shape2::concave(&line.windows(2).flatten().copied().collect::<Vec<_>>()).unwrap();
    let twin = SharedShape::polyline(line.iter().copied().map(to_parry).collect(), None);
    let ground = Sample { shape, twin, pose: Pose::IDENTITY };
    let fall = |body: &Sample, distance: f32| {
        let query =
            CastQuery { motion: Vec2::Y * distance, max_fraction: 1.0, clearance: 0.0, tolerance: 0.005 };
        let mut first = 1.0;
        Shape2::cast(&body.placed(), &ground.placed(), &query, &mut |hit| {
            first = hit.fraction;
            first
        });
        first * distance
    };
    let landed = |_| {
        let mut body = Sample::new(rng, kind);
        body.pose.position = Vec2::new(rng.f32() * 2000.0 * step, -200.0);
        body.pose.position.y += fall(&body, 400.0) + between(rng, -1.0, 0.3);
        let pose = body.twin_pose();
        (body, pose)
    };
    let bodies: Vec<_> = (0..PAIRS).map(landed).collect();
    let (mut manifolds, mut workspace) = (Vec::<ContactManifold<(), ()>>::new(), None);
    let contacts = cell(
        best_time(&bodies, |(body, _)| {
            Shape2::contacts(&ground.placed(), &body.placed(), REACH, &mut 0, &mut |found| {
                _ = black_box(found)
            });
        }),
        best_time(&bodies, |(body, pose)| {
            _ = DefaultQueryDispatcher.contact_manifolds(
                pose,
                &*ground.twin,
                &*body.twin,
                REACH.margin,
                &mut manifolds,
                &mut workspace,
            );
        }),
    );
    let origin = ground.twin_pose();
    let closest = cell(
        best_time(&bodies, |(body, _)| {
            Shape2::closest(&body.placed(), &ground.placed(), REACH, &mut |found| _ = black_box(found))
        }),
        best_time(&bodies, |(body, pose)| {
            _ = black_box(query::contact(pose, &*body.twin, &origin, &*ground.twin, REACH.margin))
        }),
    );
    let cast = cell(
        best_time(&bodies, |(body, _)| _ = black_box(fall(body, 6.0))),
        best_time(&bodies, |(body, pose)| {
            let (motion, options) = (to_parry(Vec2::Y * 6.0), ShapeCastOptions::with_max_time_of_impact(1.0));
            _ = black_box(query::cast_shapes(
                pose,
                motion,
                &*body.twin,
                &origin,
                motion * 0.0,
                &*ground.twin,
                options,
            ));
        }),
    );
    println!("{:28}{contacts}{closest}{cast}", format!("{kind}, segments of {step}"));
}

fn peer_box(bounds: &Aabb<D2>) -> PeerBox {
    PeerBox::new(to_parry(bounds.min), to_parry(bounds.max))
}

/// Boxes that cover about a third of a square, and the side of that square.
fn scatter(rng: &mut Rng, count: usize) -> (Vec<Aabb<D2>>, f32) {
    let side = 50.0 * (count as f32).sqrt();
    let place =
        |_| Aabb::around(Vec2::new(rng.f32(), rng.f32()) * side, Vec2::splat(between(rng, 10.0, 20.0)));
    ((0..count).map(place).collect(), side)
}

/// Each step moves the first `movers` boxes, commits, and queries with each of them.
fn time_motion(rng: &mut Rng, count: usize, movers: usize, speed: f32, steps: usize) {
    let (mut boxes, side) = scatter(rng, count);
    let mut velocities: Vec<_> = (0..movers).map(|_| heading(rng.f32() * TAU) * speed * rng.f32()).collect();
    let mut tree = DynamicTree::default();
    let proxies: Vec<_> = (0..).zip(&boxes).map(|(item, bounds)| tree.insert(bounds, 1, item)).collect();
    tree.commit();
    let mut peer = Bvh::from_iter(BvhBuildStrategy::Binned, boxes.iter().map(peer_box).enumerate());
    let mut workspace = BvhWorkspace::default();
    let mut totals = [0.0; 4];
    for _ in 0..steps {
        for (bounds, velocity) in boxes.iter_mut().zip(&mut velocities) {
            if bounds.centre().min_element() < 0.0 || bounds.centre().max_element() > side {
                *velocity = -*velocity;
            }
            *bounds = bounds.translated(*velocity);
        }
        let moved = &boxes[..movers];
        totals[0] += time(movers * steps, || {
            moved.iter().zip(&proxies).for_each(|(bounds, &proxy)| tree.set_bounds(proxy, bounds));
            tree.commit();
        });
        totals[1] += time(movers * steps, || {
            if movers < count {
                (0..).zip(moved).for_each(|(item, bounds)| {
                    _ = peer.reinsert_or_update_with_change_detection(peer_box(bounds), item, 0.0)
                });
            } else {
                (0..).zip(moved).for_each(|(item, bounds)| {
                    _ = peer.insert_or_update_partially(peer_box(bounds), item, 0.0)
                });
                peer.optimize_incremental(&mut workspace);
                peer.refit(&mut workspace);
            }
        });
        totals[2] += time(movers * steps, || moved.iter().for_each(|bounds| query_all(&tree, bounds)));
        totals[3] += time(movers * steps, || {
            moved.iter().for_each(|bounds| _ = black_box(peer.intersect_aabb(&peer_box(bounds)).count()))
        });
    }
    let mut fresh = DynamicTree::default();
    boxes.iter().for_each(|bounds| _ = fresh.insert(bounds, 1, 0));
    fresh.commit();
    let [aged, fresh] = [&tree, &fresh].map(|tree| best_time(&boxes, |bounds| query_all(tree, bounds)));
    let name = format!("{movers} of {count}, speed {speed}");
    println!("{name:28}{}{}{:14.2}", cell(totals[0], totals[1]), cell(totals[2], totals[3]), aged / fresh);
}

fn query_all(tree: &DynamicTree<D2>, bounds: &Aabb<D2>) {
    tree.query(bounds, Some(1), |item| {
        black_box(item);
        ControlFlow::Continue(())
    });
}

fn time_build_and_rays(rng: &mut Rng, count: usize) {
    let (boxes, side) = scatter(rng, count);
    let peer_boxes: Vec<_> = boxes.iter().map(peer_box).collect();
    let (mut tree, mut peer) = (StaticTree::default(), Bvh::new());
    let build = cell(
        time(count, || tree = StaticTree::new(&boxes)),
        time(count, || peer = Bvh::from_leaves(BvhBuildStrategy::Binned, &peer_boxes)),
    );
    let rays: Vec<_> = (0..10_000)
        .map(|_| (Vec2::new(rng.f32(), rng.f32()) * side, heading(rng.f32() * TAU) * 1000.0))
        .collect();
    let hit = |&(origin, motion): &(Vec2, Vec2), item: u32, limit| {
        peer_boxes[item as usize].cast_local_ray(
            &query::Ray::new(to_parry(origin), to_parry(motion)),
            limit,
            true,
        )
    };
    let cast = cell(
        best_time(&rays, |ray| {
            let mut nearest = 1.0;
            tree.cast(&Aabb::new(ray.0, ray.0), ray.1, 1.0, |item| {
                nearest = hit(ray, item, nearest).unwrap_or(nearest);
                nearest
            });
            black_box(nearest);
        }),
        best_time(&rays, |ray| {
            black_box(peer.cast_ray(
                &query::Ray::new(to_parry(ray.0), to_parry(ray.1)),
                1.0,
                |item, limit| hit(ray, item, limit),
            ));
        }),
    );
    println!("{:28}{build}{cast}", format!("{count} boxes"));
}

fn main() {
    let rng = &mut Rng::with_seed(1);
    println!(
        "Each cell: Impetus in ns, parry in ns, ratio.\n{:28}{:>22}{:>22}{:>22}",
        "", "contacts", "closest", "cast"
    );
    for (index, first) in KINDS[..5].iter().enumerate() {
        KINDS[index..5].iter().for_each(|second| time_pairs(rng, [first, second]));
    }
    for step in [32.0, 8.0] {
        KINDS[..4].iter().for_each(|kind| time_ground(rng, kind, step));
    }
    println!("\n{:28}{:>22}{:>22}{:>14}", "", "move and commit", "query", "aged / fresh");
    for (count, movers, speed, steps) in
        [(4000, 4000, 3.0, 200), (30_000, 500, 8.0, 600), (30_000, 1, 8.0, 20_000), (30_000, 500, 900.0, 200)]
    {
        time_motion(rng, count, movers, speed, steps);
    }
    println!("\n{:28}{:>22}{:>22}", "", "build, per box", "ray");
    [30_000, 500_000].into_iter().for_each(|count| time_build_and_rays(rng, count));
}
