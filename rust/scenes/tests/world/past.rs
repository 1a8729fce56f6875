//! A query in the past finds what it found then.

use impetus_dynamics::history::{Album, PastFilter};
use impetus_dynamics::{Mode, QueryFilter, Simulate};
use impetus_geometry::{Ray, Shape, Vector};
use impetus_scenes::Stage;

in_both_dimensions!(rays_find_what_they_found);

const TICKS: usize = 150;

/// Balls fall on a plane that rises, come to rest there, and are now and then thrown or replaced.
fn rays_find_what_they_found<D: Simulate>() {
    let (mut stage, mut random) = (Stage::<D>::new(), fastrand::Rng::with_seed(1));
    let floor = stage.add(Mode::Static, &D::Shape::boundary(D::Vector::UP, 0.0).unwrap(), [0.0; 3]);
    let add = |stage: &mut Stage<D>, place: usize| {
        stage.add(Mode::Rigid, &stage.ball(0.4), [place as f32, 2.0, 0.0])
    };
    let mut balls = Vec::from_iter((0..40).map(|place| add(&mut stage, place)));
    let rays = Vec::from_iter((0..200).map(|index| Ray {
        origin: stage.vector([0.2 * index as f32, 9.0, 0.0]),
        motion: stage.vector([random.f32() - 0.5, -10.0, 0.0]),
        max_fraction: 1.0,
        hit_back_faces: true,
    }));
    let (mut album, mut pictures, mut found) = (Album::default(), Vec::new(), Vec::new());
    for tick in 0..TICKS {
        let place = random.usize(..balls.len());
        match tick % 10 {
            0 => stage.launch(balls[place], [1.0, 4.0, 0.0]),
            3 => {
                stage.world.remove(balls[place]);
                balls[place] = add(&mut stage, place);
            }
            6 => {
                let raised = stage.transform([0.0, 1e-4 * tick as f32, 0.0], 0.0);
                stage.body(floor).set_transform(&raised).unwrap();
            }
            _ => {}
        }
        pictures.push(album.take(&mut stage.world, &stage.executor));
        let now = stage.world.queries();
        let hits = rays.iter().map(|ray| now.cast_ray(ray, false, &QueryFilter::bodies_in(1)).unwrap());
        found.push(Vec::from_iter(
            hits.map(|hit| hit.map(|hit| (now.body(hit.target.body).tag(), hit.fraction))),
        ));
        stage.run(1);
    }

    let (filter, mut ticks) =
        (PastFilter { mask: 1, bodies: true, areas: false, accept: &|_| true }, Vec::from_iter(0..TICKS));
    random.shuffle(&mut ticks[TICKS / 2..]);
    for tick in ticks {
        let before = tick.checked_sub(1).map(|before| &pictures[before]);
        let past = album.between(before, &pictures[tick], pictures.get(tick + 1), 0.0);
        for (ray, then) in rays.iter().zip(&found[tick]) {
            let hit = past.cast_ray(ray, false, &filter).unwrap().map(|(tag, hit)| (tag, hit.fraction));
            assert!(then.is_some() && hit == *then, "{hit:?} at tick {tick}, not {then:?}");
        }
    }
}
