//! Spaces, and the bodies and areas that move between them.

use std::sync::Arc;

use impetus_dynamics::{Body, BodyId, BodyMut, Mode, Settings, Simulate, Tag, World};

use crate::joints::Joints;
use crate::{Handle, Journal, Kind, ServerError, Shapes, Space, Table};

/// What a host attaches to each thing. The server never drops these: freeing a thing hands its own back.
pub trait Host {
    type Shape;
    type Object: Default;
    type Space: Default;
}

/// A body or an area. Its state is in the world of its space.
pub struct Object<H: Host> {
    space: Handle,
    id: BodyId,
    listens: bool,
    pub host: H::Object,
}

impl<H: Host> Object<H> {
    /// [`Handle::NONE`] outside any space.
    #[inline]
    pub fn space(&self) -> Handle {
        self.space
    }

    /// Within its world. It changes with the space.
    #[inline]
    pub fn id(&self) -> BodyId {
        self.id
    }
}

pub struct Server<D: Simulate, H: Host> {
    pub(crate) shapes: Arc<Shapes<D, H::Shape>>,
    objects: Table<Object<H>>,
    pub(crate) joints: Joints<D>,
    spaces: Table<Space<D, H>>,
    /// Holds the objects that have no space, so that one code path serves all. It is never stepped.
    nowhere: Space<D, H>,
    active: Vec<Handle>,
    pub journal: Journal,
}

impl<D: Simulate, H: Host> Server<D, H> {
    pub fn new(shapes: Arc<Shapes<D, H::Shape>>) -> Self {
        // A world limits speeds by its length unit, which this one must not do before a body has a space.
        const LARGEST_UNIT: f32 = 1e5;
        Self {
            shapes,
            objects: Table::new::<D>(),
            joints: Joints::new(),
            spaces: Table::new::<D>(),
            nowhere: Space::new(Settings::new(LARGEST_UNIT), H::Space::default()),
            active: Vec::new(),
            journal: Journal::default(),
        }
    }

    /// The space starts inactive.
    pub fn create_space(&mut self, settings: Settings<D>, host: H::Space) -> Result<Handle, ServerError> {
        settings.check()?;
        Ok(self.spaces.insert(Kind::Space, |_| Space::new(settings, host)))
    }

    /// Its objects live on without a space.
    pub fn free_space(&mut self, space: Handle) -> Result<H::Space, ServerError> {
        let world = self.space(space)?.world();
        let objects: Vec<_> = world.body_ids().map(|id| Handle(world.body(id).tag().handle)).collect();
        for object in objects {
            self.set_space(object, Handle::NONE)?;
        }
        self.set_space_active(space, false)?;
        self.spaces.remove(space).map(|space| space.host).ok_or_else(|| space.not_a(Kind::Space))
    }

    #[inline]
    pub fn space(&self, space: Handle) -> Result<&Space<D, H>, ServerError> {
        self.spaces.get(space).ok_or_else(|| space.not_a(Kind::Space))
    }

    #[inline]
    pub fn space_mut(&mut self, space: Handle) -> Result<&mut Space<D, H>, ServerError> {
        self.spaces.get_mut(space).ok_or_else(|| space.not_a(Kind::Space))
    }

    pub fn set_space_active(&mut self, space: Handle, active: bool) -> Result<(), ServerError> {
        self.space(space)?;
        if !active {
            self.active.retain(|&other| other != space);
        } else if !self.active.contains(&space) {
            self.active.push(space);
        }
        Ok(())
    }

    /// In the order in which they became active.
    pub fn active_spaces(&self) -> &[Handle] {
        &self.active
    }

    /// The object starts outside any space.
    pub fn create_object(&mut self, mode: Mode) -> Handle {
        let kind = match mode {
            Mode::Area => Kind::Area,
            Mode::Soft => Kind::SoftBody,
            _ => Kind::Body,
        };
        self.objects.insert(kind, |handle| {
            let id = self.nowhere.world_mut().insert(Body::new(mode, Tag { handle: handle.0, instance: 0 }));
            Object { space: Handle::NONE, id, listens: false, host: H::Object::default() }
        })
    }

    pub fn free_object(&mut self, handle: Handle) -> Result<H::Object, ServerError> {
        self.journal.note(handle);
        self.withdraw_joints_of(handle);
        let object = self.objects.remove(handle).ok_or_else(|| missing(handle))?;
        for slot in self.take_out(object.space, object.id).collider().slots().iter() {
            self.shapes.release(Handle(slot.handle), handle);
        }
        Ok(object.host)
    }

    /// Moves an object with all its state. [`Handle::NONE`] takes it out of any space.
    pub fn set_space(&mut self, handle: Handle, space: Handle) -> Result<(), ServerError> {
        let &Object { space: old_space, id: old_id, listens, .. } = self.object(handle)?;
        if space == old_space {
            return Ok(());
        }
        if !space.is_none() {
            let world = self.space(space)?.world();
            if world.body_count() >= world.settings().max_bodies {
                return Err(ServerError::SpaceFull(world.settings().max_bodies));
            }
        }
        self.journal.note(handle);
        self.withdraw_joints_of(handle);
        let body = self.take_out(old_space, old_id);
        let id = self.home_mut(space).world_mut().insert(body);
        let object = self.object_mut(handle)?;
        (object.space, object.id) = (space, id);
        self.place_joints_of(handle);
        self.set_listening(handle, listens)
    }

    /// Whether [`Space::begin_sync`] is to list the body after each step that it takes part in.
    pub fn set_listening(&mut self, handle: Handle, listens: bool) -> Result<(), ServerError> {
        let object = self.object_mut(handle)?;
        object.listens = listens;
        let (space, id) = (object.space, object.id);
        self.home_mut(space).set_listener(id, if listens { handle } else { Handle::NONE });
        Ok(())
    }

    /// Every body and area, in no set order.
    pub fn objects(&self) -> impl Iterator<Item = &Object<H>> {
        self.objects.values()
    }

    /// A body or an area. [`Handle::of_kind`] tells them apart.
    #[inline]
    pub fn object(&self, handle: Handle) -> Result<&Object<H>, ServerError> {
        self.objects.get(handle).ok_or_else(|| missing(handle))
    }

    #[inline]
    pub fn object_mut(&mut self, handle: Handle) -> Result<&mut Object<H>, ServerError> {
        self.objects.get_mut(handle).ok_or_else(|| missing(handle))
    }

    #[inline]
    pub fn world_of(&self, object: &Object<H>) -> &World<D> {
        self.spaces.get(object.space).unwrap_or(&self.nowhere).world()
    }

    /// The world of a body or an area, and its id there.
    #[inline]
    pub fn locate(&self, handle: Handle) -> Result<(&World<D>, BodyId), ServerError> {
        self.object(handle).map(|object| (self.world_of(object), object.id))
    }

    #[inline]
    pub fn locate_mut(&mut self, handle: Handle) -> Result<(&mut World<D>, BodyId), ServerError> {
        let &Object { space, id, .. } = self.object(handle)?;
        self.journal.note(handle);
        Ok((self.home_mut(space).world_mut(), id))
    }

    /// The state of a body or an area.
    #[inline]
    pub fn get(&self, handle: Handle) -> Result<&Body<D>, ServerError> {
        self.locate(handle).map(|(world, id)| world.body(id))
    }

    /// Shapes are added, replaced and removed through the server, which counts their users.
    #[inline]
    pub fn get_mut(&mut self, handle: Handle) -> Result<BodyMut<'_, D>, ServerError> {
        self.locate_mut(handle).map(|(world, id)| world.body_mut(id))
    }

    /// Like [`Self::get`], but refuses an area.
    #[inline]
    pub fn body(&self, body: Handle) -> Result<&Body<D>, ServerError> {
        self.get(body.of_kind(Kind::Body)?)
    }

    #[inline]
    pub fn body_mut(&mut self, body: Handle) -> Result<BodyMut<'_, D>, ServerError> {
        self.get_mut(body.of_kind(Kind::Body)?)
    }

    /// Whether `body` passes through `other`, which need not exist.
    pub fn set_exception(
        &mut self,
        body: Handle,
        other: Handle,
        is_excepted: bool,
    ) -> Result<(), ServerError> {
        let space = self.object(body)?.space;
        let id = self.object(other).ok().filter(|other| other.space == space).map(Object::id);
        self.get_mut(body)?.set_exception(other.0, id, is_excepted);
        Ok(())
    }

    fn take_out(&mut self, space: Handle, id: BodyId) -> Body<D> {
        let home = self.home_mut(space);
        home.set_listener(id, Handle::NONE);
        home.world_mut().remove(id)
    }

    #[inline]
    fn home_mut(&mut self, space: Handle) -> &mut Space<D, H> {
        self.spaces.get_mut(space).unwrap_or(&mut self.nowhere)
    }
}

#[cold]
fn missing(handle: Handle) -> ServerError {
    handle
        .not_a(handle.kind().filter(|kind| matches!(kind, Kind::Area | Kind::SoftBody)).unwrap_or(Kind::Body))
}
