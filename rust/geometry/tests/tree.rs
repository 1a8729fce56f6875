//! Both trees against brute force, in both dimensions.

use std::ops::ControlFlow;

use fastrand::Rng;
use impetus_geometry::{Aabb, D2, D3, Dimension, DynamicTree, Linear, Proxy, StaticTree, Vector};

fn vector<D: Dimension>(rng: &mut Rng, size: f32) -> D::Vector {
    let mut vector = D::Vector::ZERO;
    vector.components_mut().fill_with(|| (rng.f32() * 2.0 - 1.0) * size);
    vector
}

fn random_box<D: Dimension>(rng: &mut Rng) -> Aabb<D> {
    let size = if rng.u8(..20) == 0 { 40.0 } else { 4.0 };
    Aabb::around(vector::<D>(rng, 50.0), vector::<D>(rng, size).abs())
}

/// When `mover` first touches `target`, in double precision.
fn first_touch<D: Dimension>(mover: &Aabb<D>, motion: D::Vector, target: &Aabb<D>) -> Option<f64> {
    let (mut enter, mut leave) = (0f64, 1f64);
    for axis in 0..D::AXES {
        let low = f64::from(target.min[axis]) - f64::from(mover.max[axis]);
        let high = f64::from(target.max[axis]) - f64::from(mover.min[axis]);
        let speed = f64::from(motion[axis]);
        if speed != 0.0 {
            enter = enter.max((low / speed).min(high / speed));
            leave = leave.min((low / speed).max(high / speed));
        } else if low > 0.0 || high < 0.0 {
            return None;
        }
    }
    (enter <= leave).then_some(enter)
}

fn collect(query: impl FnOnce(&mut dyn FnMut(u32) -> ControlFlow<()>)) -> Vec<u32> {
    let mut items = Vec::new();
    query(&mut |item| {
        items.push(item);
        ControlFlow::Continue(())
    });
    items.sort_unstable();
    items
}

/// A dynamic tree beside a plain list. An item is an index into the list.
#[derive(Default)]
struct Mirror<D: Dimension> {
    tree: DynamicTree<D>,
    leaves: Vec<Option<(Proxy, Aabb<D>, u32)>>,
}

impl<D: Dimension> Mirror<D> {
    fn insert(&mut self, bounds: Aabb<D>, layers: u32) {
        let proxy = self.tree.insert(&bounds, layers, self.leaves.len() as u32);
        self.leaves.push(Some((proxy, bounds, layers)));
    }

    fn change(&mut self, item: usize, change: impl FnOnce(Aabb<D>) -> Aabb<D>) {
        if let Some((proxy, bounds, _)) = &mut self.leaves[item] {
            *bounds = change(*bounds);
            self.tree.set_bounds(*proxy, bounds);
        }
    }

    fn matching(&self, mask: Option<u32>) -> impl Iterator<Item = (u32, Aabb<D>)> {
        let leaves = (0..).zip(&self.leaves).filter_map(|(item, leaf)| Some((item, (*leaf)?)));
        leaves
            .filter(move |(_, leaf)| mask.is_none_or(|mask| leaf.2 & mask != 0))
            .map(|(item, leaf)| (item, leaf.1))
    }

    fn commit_and_check(&mut self, rng: &mut Rng) {
        self.tree.commit();
        self.tree.validate();
        let mask = rng.bool().then(|| rng.u32(..8));
        let probe = random_box(rng);
        let expected: Vec<_> =
            self.matching(mask).filter(|leaf| leaf.1.overlaps(&probe)).map(|leaf| leaf.0).collect();
        assert_eq!(collect(|visit| self.tree.query(&probe, mask, visit)), expected);

        let mut motion = vector::<D>(rng, 80.0);
        if rng.bool() {
            motion[rng.usize(..D::AXES)] = if rng.bool() { 0.0 } else { -0.0 };
        }
        let touch = |item: u32| first_touch(&probe, motion, &self.leaves[item as usize].unwrap().1);
        let mut nearest = 1f64;
        self.tree.cast(&probe, motion, 1.0, mask, |item| {
            nearest = nearest.min(touch(item).unwrap_or(1.0));
            nearest as f32
        });
        assert_eq!(nearest, self.matching(mask).filter_map(|leaf| touch(leaf.0)).fold(1.0, f64::min));
    }
}

fn survives_random_edits<D: Dimension>() {
    for seed in 0..24 {
        let rng = &mut Rng::with_seed(seed);
        let mut mirror = Mirror::<D>::default();
        for _ in 0..150 {
            for _ in 0..rng.usize(..1 << (seed % 8)) + 1 {
                let item = rng.usize(..mirror.leaves.len().max(1));
                match (rng.u8(..40), mirror.leaves.get_mut(item)) {
                    (0..8, _) | (_, None) => mirror.insert(random_box(rng), rng.u32(..8)),
                    (8..20, Some(leaf)) => {
                        leaf.take().into_iter().for_each(|leaf| mirror.tree.remove(leaf.0))
                    }
                    (20..22, Some(Some((proxy, _, layers)))) => {
                        *layers = rng.u32(..8);
                        mirror.tree.set_layers(*proxy, *layers);
                    }
                    (22, _) => mirror.change(item, |_| Aabb::everything()),
                    (23..27, _) => mirror.change(item, |_| random_box(rng)),
                    _ => mirror.change(item, |bounds| bounds.translated(vector::<D>(rng, 3.0))),
                }
            }
            mirror.commit_and_check(rng);
        }
        mirror.leaves.iter_mut().filter_map(Option::take).for_each(|leaf| mirror.tree.remove(leaf.0));
        mirror.commit_and_check(rng);
    }
}

#[test]
fn a_dynamic_tree_agrees_with_brute_force_under_random_edits() {
    survives_random_edits::<D2>();
    survives_random_edits::<D3>();
}

#[test]
fn a_large_drifting_crowd_stays_exact_through_its_rebuilds() {
    let rng = &mut Rng::with_seed(1);
    let mut mirror = Mirror::<D2>::default();
    let velocities: Vec<_> = (0..3000).map(|_| vector::<D2>(rng, 0.05)).collect();
    velocities.iter().for_each(|_| mirror.insert(random_box(rng), 1));
    for _ in 0..150 {
        for (item, &velocity) in velocities.iter().enumerate() {
            mirror.change(item, |bounds| bounds.translated(velocity));
        }
        mirror.commit_and_check(rng);
    }
}

#[test]
fn awkward_orders_keep_the_height_bounded() {
    let layouts: [fn(f32) -> Aabb<D3>; 4] = [
        |_| Aabb::around(Linear::ZERO, Linear::ONE),
        |i| Aabb::around(glam::Vec3::X * i, Linear::ZERO),
        |i| Aabb::around(Linear::ZERO, Vector::splat(i)),
        |i| Aabb::around(Vector::splat(libm::expf(i * 0.015)), Linear::ONE),
    ];
    let rng = &mut Rng::with_seed(2);
    for layout in layouts {
        for batch in [1, 300, 2000] {
            let mut mirror = Mirror::default();
            for index in 1..=2000 {
                mirror.insert(layout(index as f32), 1);
                if index % batch == 0 {
                    mirror.tree.commit();
                }
            }
            mirror.commit_and_check(rng);
        }
    }
}

fn static_tree_is_exact<D: Dimension>() {
    let rng = &mut Rng::with_seed(3);
    for count in (0..40).chain([100, 5000]) {
        let mut next = || match rng.u8(..30) {
            0 => Aabb::empty(),
            1 => Aabb::everything(),
            _ => random_box::<D>(rng),
        };
        let boxes: Vec<_> = (0..count).map(|_| next()).collect();
        let tree = StaticTree::new(&boxes);
        let matching = |test: &dyn Fn(&Aabb<D>) -> bool| -> Vec<u32> {
            (0..count)
                .filter(|&item| !boxes[item as usize].is_empty() && test(&boxes[item as usize]))
                .collect()
        };
        for _ in 0..20 {
            let (probe, motion) = (random_box(rng), vector::<D>(rng, 80.0));
            assert_eq!(
                collect(|visit| tree.query(&probe, visit)),
                matching(&|bounds| bounds.overlaps(&probe))
            );
            let swept = collect(|visit| {
                tree.cast(&probe, motion, 1.0, |item| visit(item).continue_value().map_or(0.0, |()| 1.0))
            });
            assert_eq!(swept, matching(&|bounds| first_touch(&probe, motion, bounds).is_some()));
        }
        let endless = Aabb::around(D::Vector::ZERO, D::Vector::splat(f32::INFINITY));
        assert_eq!(collect(|visit| tree.query(&endless, visit)), matching(&|_| true));
    }
}

#[test]
fn a_static_tree_agrees_with_brute_force() {
    static_tree_is_exact::<D2>();
    static_tree_is_exact::<D3>();
}

#[test]
fn a_ray_along_the_side_of_a_box_meets_it() {
    let tree = StaticTree::<D2>::new(&[Aabb::new(Linear::ZERO, Linear::ONE)]);
    for y in [0.0, 1.0] {
        let mut hits = 0;
        tree.cast(&Aabb::of_points([glam::vec2(-1.0, y)]), glam::Vec2::X, 1.0, |_| {
            hits += 1;
            1.0
        });
        assert_eq!(hits, 1);
    }
}
