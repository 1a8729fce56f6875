//! Bodies of many shapes.

use impetus_dynamics::{BodyId, Mode, QueryFilter, Simulate};
use impetus_geometry::{Linear, Ray, Transform};
use impetus_scenes::Stage;

in_both_dimensions!(
    edits_leave_no_trace,
    a_block_of_cubes_weighs_as_one_cuboid,
    a_custom_centre_is_not_scaled
);

/// A shape's handle, which is also its size; where it is; and whether it is disabled.
type Part = (u64, [f32; 3], bool);

fn add<D: Simulate>(stage: &mut Stage<D>, id: BodyId, (handle, at, disabled): Part) {
    let (shape, transform) = (stage.cuboid([0.1 * handle as f32, 0.5, 0.7]), stage.transform(at, at[0]));
    stage.body(id).add_shape(shape, handle, transform, disabled).unwrap();
}

/// After any edits, a body is bit for bit the one that was given the same shapes at once.
fn edits_leave_no_trace<D: Simulate>() {
    for seed in 0..8 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut stage, mut parts) = (Stage::<D>::new(), Vec::<Part>::new());
        let id = stage.add_shapeless(Mode::Rigid);
        for round in 0..400 {
            let (at, index) = ([(); 3].map(|()| 4.0 * random.f32()), random.usize(..parts.len().max(1)));
            let (handle, grows) = (random.u64(1..20), round % 200 < 100);
            match random.u8(..if grows { 12 } else { 5 }).max(if parts.is_empty() { 5 } else { 0 }) {
                0 | 1 => {
                    parts.remove(index);
                    stage.body(id).remove_shape(index).unwrap();
                }
                2 => {
                    parts.retain(|part| part.0 != handle);
                    stage.body(id).remove_shapes_of(handle);
                }
                3 => {
                    parts[index].1 = at;
                    let transform = stage.transform(at, at[0]);
                    stage.body(id).set_shape_transform(index, transform).unwrap();
                }
                4 => {
                    parts[index].2 ^= true;
                    stage.body(id).set_shape_disabled(index, parts[index].2).unwrap();
                }
                _ => {
                    parts.push((handle, at, false));
                    add(&mut stage, id, (handle, at, false));
                }
            }
            let mut fresh = Stage::<D>::new();
            let twin = fresh.add_shapeless(Mode::Rigid);
            parts.iter().for_each(|&part| add(&mut fresh, twin, part));
            assert_eq!(facts(&mut stage, id, at), facts(&mut fresh, twin, at), "seed {seed}, round {round}");
        }
    }
}

fn facts<D: Simulate>(stage: &mut Stage<D>, id: BodyId, aim: [f32; 3]) -> String {
    let origin = stage.vector([-5.0, 2.0, 2.0]);
    let ray = Ray { origin, motion: stage.vector(aim) - origin, max_fraction: 1.0, hit_back_faces: true };
    let hit = stage.world.queries().cast_ray(&ray, false, &QueryFilter::bodies_in(u32::MAX)).unwrap();
    let body = stage.world.body(id);
    let handles = Vec::from_iter(body.collider().slots().iter().map(|slot| slot.handle));
    format!("{handles:?} {hit:?} {:?} {:?} {:?}", body.centre_of_mass(), body.inertia(), body.bounds())
}

fn a_block_of_cubes_weighs_as_one_cuboid<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    let (block, whole) = (stage.add_shapeless(Mode::Rigid), stage.add_shapeless(Mode::Rigid));
    let (cube, cuboid) = (stage.cuboid([1.0; 3]), stage.cuboid([20.0, 5.0, 1.0]));
    let frame = stage.transform([300.0, -200.0, 100.0], 0.5);
    for index in 0..100 {
        let at = [(index % 20) as f32 - 9.5, (index / 20) as f32 - 2.0, 0.0];
        let transform = frame * stage.transform(at, 0.0);
        stage.body(block).add_shape(cube.clone(), 0, transform, false).unwrap();
    }
    stage.body(whole).add_shape(cuboid, 0, frame, false).unwrap();
    let [block, whole] = [block, whole].map(|id| stage.world.body(id));
    assert!((block.centre_of_mass() - whole.centre_of_mass()).length() < 1e-3);
    for spin in [[1.0, 0.0, 1.0], [0.0, 1.0, 0.1]].map(|spin| stage.spin(spin)) {
        let [ours, theirs] = [block, whole].map(|body| D::apply_inertia(body.inertia(), spin));
        assert!((ours - theirs).length() < 1e-4 * theirs.length(), "{ours:?} is not {theirs:?}");
    }
}

fn a_custom_centre_is_not_scaled<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    let id = stage.add(Mode::Rigid, &stage.ball(0.5), [0.0; 3]);
    let (centre, mut scaled) = (stage.vector([0.3, -0.2, 0.1]), Transform::<D>::IDENTITY);
    bytemuck::cast_slice_mut::<_, f32>(std::slice::from_mut(&mut scaled.basis))
        .iter_mut()
        .for_each(|entry| *entry *= 3.0);
    stage.body(id).set_centre_of_mass(Some(centre)).unwrap();
    stage.body(id).set_transform(&scaled).unwrap();
    assert_eq!(stage.world.body(id).centre_of_mass(), centre);
}
