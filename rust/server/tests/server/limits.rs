//! The limits of a space, and worlds large enough for threads.

use std::sync::Arc;

use glam::Vec2;
use impetus_base::Executor;
use impetus_dynamics::{InputError, MAX_BODIES, MAX_PAIRS, Mode, Settings};
use impetus_geometry::d2::Shape2;
use impetus_geometry::{D2, Shape, Transform};
use impetus_server::{Handle, Server, ServerError, Shapes};

use crate::Bare;

/// A space with `count` objects at its origin, each a ball.
fn crowd(mode: Mode, count: usize) -> (Server<D2, Bare>, Handle, Vec<Handle>) {
    let shapes = Arc::<Shapes<D2, ()>>::default();
    let mut server = Server::new(shapes.clone());
    let (space, ball) = (server.create_space(Settings::new(1.0), ()).unwrap(), shapes.create(()));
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
#[ignore = "takes a gigabyte"]
fn a_full_space_refuses_one_more_until_one_leaves() {
    let (mut server, space, bodies) = crowd(Mode::Static, MAX_BODIES);
    let extra = server.create_object(Mode::Rigid);
    assert_eq!(server.set_space(extra, space), Err(ServerError::SpaceFull));
    assert_eq!(server.object(extra).unwrap().space(), Handle::NONE);
    server.free_object(bodies[0]).unwrap();
    assert_eq!(server.set_space(extra, space), Ok(()));
}

#[test]
#[ignore = "takes gigabytes"]
fn pairs_beyond_the_limit_are_reported_and_found_once_there_is_room() {
    let (mut server, space, bodies) = crowd(Mode::Rigid, 20_000);
    let executor = Executor::new(2);
    assert_eq!(server.space_mut(space).unwrap().step(0.01, &executor), Err(InputError::Crowded));
    assert_eq!(server.space(space).unwrap().world().stats().pairs, MAX_PAIRS);

    let (leaving, staying) = bodies.split_at(bodies.len() - 10);
    leaving.iter().for_each(|&body| server.free_object(body).unwrap());
    for &body in staying {
        server.body_mut(body).unwrap().set_transform(&Transform::at(Vec2::ZERO)).unwrap();
    }
    assert_eq!(server.space_mut(space).unwrap().step(0.01, &executor), Ok(()));
    assert_eq!(server.space(space).unwrap().world().stats().pairs, 10 * 9 / 2);
}
