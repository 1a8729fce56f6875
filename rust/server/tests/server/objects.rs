//! The object model under frees and moves in any order.

use std::sync::Arc;

use glam::Vec2;
use impetus_base::Executor;
use impetus_dynamics::{Mode, Settings};
use impetus_geometry::d2::Shape2;
use impetus_geometry::{D2, Shape, Transform};
use impetus_server::{Handle, Host, Kind, Server, ServerError, Shapes};

struct Names;

impl Host for Names {
    type Shape = &'static str;
    type Object = &'static str;
    type Space = ();
}

struct Scene {
    shapes: Arc<Shapes<D2, &'static str>>,
    server: Server<D2, Names>,
    space: Handle,
    shape: Handle,
}

impl Scene {
    fn new() -> Self {
        let shapes = Arc::<Shapes<_, _>>::default();
        let mut server = Server::new(shapes.clone());
        let space = server.create_space(Settings::new(1.0), ()).unwrap();
        let shape = shapes.create("ball");
        assert_eq!(shapes.set_geometry(shape, Shape2::ball(0.5).unwrap()), Ok(false));
        Self { shapes, server, space, shape }
    }

    fn ball(&mut self, x: f32) -> Handle {
        let body = self.server.create_object(Mode::Rigid);
        self.server.add_shape(body, self.shape, Transform::IDENTITY, false).unwrap();
        self.server.body_mut(body).unwrap().set_transform(&Transform::at(Vec2::new(x, 0.0))).unwrap();
        self.server.set_space(body, self.space).unwrap();
        body
    }

    fn step(&mut self) {
        self.server.space_mut(self.space).unwrap().step(1.0 / 60.0, &Executor::new(1)).unwrap();
    }

    fn due(&mut self) -> Vec<Handle> {
        self.server.space_mut(self.space).unwrap().begin_sync()
    }
}

#[test]
fn a_shape_is_in_use_until_its_last_slot_goes() {
    let mut scene = Scene::new();
    let (first, second, shape) = (scene.ball(0.0), scene.ball(5.0), scene.shape);
    scene.server.add_shape(first, shape, Transform::IDENTITY, false).unwrap();
    scene.server.free_object(second).unwrap();
    scene.server.remove_shape(first, 0).unwrap();
    assert_eq!(scene.shapes.free_unused(shape), Ok(None));
    scene.server.set_shape(first, 0, scene.shapes.create("other")).unwrap();
    assert_eq!(scene.shapes.free_unused(shape), Ok(Some("ball")));
}

#[test]
fn a_refused_shape_is_not_counted_as_used() {
    let mut scene = Scene::new();
    let body = scene.server.create_object(Mode::Static);
    assert!(scene.server.add_shape(body, scene.shape, Transform::at(Vec2::NAN), false).is_err());
    assert!(scene.server.set_shape(body, 0, scene.shape).is_err());
    assert_eq!(scene.shapes.free_unused(scene.shape), Ok(Some("ball")));
}

#[test]
fn things_can_be_freed_in_any_order() {
    use Kind::{Body, Shape, Space};
    for rotation in 0..3 {
        for mut order in [[Body, Shape, Space], [Space, Shape, Body]] {
            order.rotate_left(rotation);
            let mut scene = Scene::new();
            let (body, survivor) = (scene.ball(0.0), scene.ball(0.9));
            scene.server.set_space_active(scene.space, true).unwrap();
            scene.server.object_mut(body).unwrap().host = "doomed";
            scene.step();
            for kind in order {
                match kind {
                    Body => assert_eq!(scene.server.free_object(body), Ok("doomed")),
                    Shape => assert_eq!(scene.server.free_shape(scene.shape), Ok("ball")),
                    _ => scene.server.free_space(scene.space).unwrap(),
                }
            }
            assert_eq!(scene.server.object(survivor).unwrap().space(), Handle::NONE, "{order:?}");
            assert!(scene.server.body(survivor).unwrap().collider().slots().is_empty(), "{order:?}");
            assert!(scene.server.active_spaces().is_empty(), "{order:?}");
            assert_eq!(scene.server.free_object(body), Err(ServerError::UnknownHandle { wanted: Body }));
        }
    }
}

#[test]
fn only_listeners_are_due_and_each_only_once() {
    let mut scene = Scene::new();
    let [moved, freed, _silent] = [0.0, 5.0, 10.0].map(|x| scene.ball(x));
    for body in [moved, freed] {
        scene.server.set_listening(body, true).unwrap();
    }
    scene.server.free_object(freed).unwrap();
    let _reuses_the_id = scene.ball(15.0);
    scene.server.set_space(moved, Handle::NONE).unwrap();
    scene.server.set_space(moved, scene.space).unwrap();
    scene.step();
    scene.step();
    assert_eq!(scene.due(), [moved]);
    assert_eq!(scene.due(), []);
}

#[test]
fn any_edit_withdraws_shared_queries() {
    let mut scene = Scene::new();
    let body = scene.ball(0.0);
    scene.server.space_mut(scene.space).unwrap().settle();
    assert!(scene.server.space(scene.space).unwrap().queries().is_some());
    scene.server.body_mut(body).unwrap().set_transform(&Transform::IDENTITY).unwrap();
    assert!(scene.server.space(scene.space).unwrap().queries().is_none());
}
