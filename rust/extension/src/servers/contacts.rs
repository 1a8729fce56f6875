//! The contacts that a body's direct state reports. "Local" means this body's, and all is in world axes.

use impetus_dynamics::ReportedContact;
use impetus_server::Handle;

use super::Tables;
use crate::backend::{GodotDimension, Synced};
use crate::dispatch::{Method, ObjectPointer, Reply};
use crate::report::ApiError;

pub fn tables<D: GodotDimension>() -> Tables {
    let body_state = vec![
        Method::new("get_contact_count", |body: Handle| {
            Synced::<D>::read(body, |synced| synced.contact_count)
        }),
        getter::<D, _>("local_position", |contact| contact.positions[0]),
        getter::<D, _>("local_normal", |contact| contact.normal),
        getter::<D, _>("local_shape", |contact| contact.shapes[0]),
        getter::<D, _>("local_velocity_at_position", |contact| contact.velocities[0]),
        getter::<D, _>("impulse", |contact| contact.impulse),
        getter::<D, _>("collider", |contact| Handle(contact.collider.handle)),
        getter::<D, _>("collider_id", |contact| contact.collider.instance),
        getter::<D, _>("collider_object", |contact| {
            ObjectPointer::from_instance_id(contact.collider.instance)
        }),
        getter::<D, _>("collider_position", |contact| contact.positions[1]),
        getter::<D, _>("collider_shape", |contact| contact.shapes[1]),
        getter::<D, _>("collider_velocity_at_position", |contact| contact.velocities[1]),
    ];
    Tables { body_state, ..Tables::default() }
}

fn getter<D: GodotDimension, R: Reply>(
    name: &str,
    read: impl Fn(&ReportedContact<D>) -> R + Send + Sync + 'static,
) -> Method {
    Method::new(format!("get_contact_{name}"), move |body: Handle, index: i32| {
        let server = D::server();
        let (world, id) = server.locate(body)?;
        let contacts = world.contacts(id);
        contacts.get(index as usize).map(&read).ok_or_else(|| {
            ApiError::new(format_args!("there is no contact {index}: the body has {}", contacts.len()))
        })
    })
}
