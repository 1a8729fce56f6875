//! The limits of a space. The default ones take gigabytes to reach, so these tests lower them.

use std::sync::Arc;

use glam::Vec2;
use impetus_base::Executor;
use impetus_dynamics::{InputError, Mode, Settings};
use impetus_geometry::d2::Shape2;
use impetus_geometry::{D2, Shape, Transform};
use impetus_server::{Handle, Server, ServerError, Shapes};

use crate::Bare;

/// A space with `count` objects at its origin, each a ball.
fn crowd(settings: Settings<D2>, mode: Mode, count: usize) -> (Server<D2, Bare>, Handle, Vec<Handle>) {
    let shapes = Arc::<Shapes<D2, ()>>::default();
    let mut server = Server::new(shapes.clone());
    let (space, ball) = (server.create_space(settings, ()).unwrap(), shapes.create(()));
    shapes.set_geometry(ball, Shape2::ball(0.5).unwrap()).unwrap();
    let add = |_| {
        let body = server.create_object(mode);
        server.add_shape(body, ball, Transform::IDENTITY, false).unwrap();
        server.set_space(body, space).unwrap();
        body
    };
    let bodies = (0..count).map(add).collect();
    (server, space, bodies)
}

#[test]
fn a_space_starts_with_the_documented_limits_and_takes_none_higher() {
    let settings = Settings::<D2>::new(1.0);
    assert_eq!((settings.max_bodies, settings.max_pairs), (1_048_576, 4_194_304));
    assert_eq!(settings.check(), Ok(()));
    assert!(Settings { max_bodies: settings.max_bodies + 1, ..settings }.check().is_err());
    assert!(Settings { max_pairs: settings.max_pairs + 1, ..settings }.check().is_err());
}

#[test]
fn a_full_space_refuses_one_more_until_one_leaves() {
    let max_bodies = 1000;
    let (mut server, space, bodies) =
        crowd(Settings { max_bodies, ..Settings::new(1.0) }, Mode::Static, max_bodies);
    let extra = server.create_object(Mode::Rigid);
    assert_eq!(server.set_space(extra, space), Err(ServerError::SpaceFull(max_bodies)));
    assert_eq!(server.object(extra).unwrap().space(), Handle::NONE);
    server.free_object(bodies[0]).unwrap();
    assert_eq!(server.set_space(extra, space), Ok(()));
}

#[test]
fn pairs_beyond_the_limit_are_reported_and_found_once_there_is_room() {
    let max_pairs = 10_000;
    let (mut server, space, bodies) = crowd(Settings { max_pairs, ..Settings::new(1.0) }, Mode::Rigid, 1000);
    // A crowd of rigid bodies alone would keep only a few of its pairs.
    bodies.iter().step_by(2).for_each(|&body| server.body_mut(body).unwrap().set_mode(Mode::Static));
    let executor = Executor::new(2);
    assert_eq!(server.space_mut(space).unwrap().step(0.01, &executor), Err(InputError::Crowded(max_pairs)));
    assert_eq!(server.space(space).unwrap().world().stats().pairs, max_pairs);

    let (leaving, staying) = bodies.split_at(bodies.len() - 10);
    leaving.iter().for_each(|&body| server.free_object(body).unwrap());
    for &body in staying {
        server.body_mut(body).unwrap().set_transform(&Transform::at(Vec2::ZERO)).unwrap();
    }
    assert_eq!(server.space_mut(space).unwrap().step(0.01, &executor), Ok(()));
    assert_eq!(server.space(space).unwrap().world().stats().pairs, 5 * 5 + 5 * 4 / 2);
}
