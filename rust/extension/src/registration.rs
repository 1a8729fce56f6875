//! Offers both servers to Godot.

use godot::classes::{EditorInterface, Engine, PhysicsServer2DManager, PhysicsServer3DManager};
use godot::init::InitStage;
use godot::prelude::*;
use impetus_geometry::{D2, D3};
use impetus_server::Handle;

use crate::bridge::Bridge;
use crate::dimension::GodotDimension;
use crate::dispatch::Class;
use crate::report::Outcome;
use crate::servers::{space_get_contact_count, space_get_contacts};
use crate::{backend, nodes, settings};

/// As Project Settings lists it.
const ENGINE_NAME: &str = "Impetus";

pub fn start(stage: InitStage) {
    nodes::pixel::start(stage);
    match stage {
        InitStage::Servers => {
            // One library serves the editor and exported games. gdext would warn the players that it holds
            // help texts, and reads this flag for nothing else.
            godot::sys::set_editor_binary(true);
            classes().for_each(Class::register);
            PhysicsServer2DManager::singleton().register_server(ENGINE_NAME, &factory::<D2>());
            PhysicsServer3DManager::singleton().register_server(ENGINE_NAME, &factory::<D3>());
        }
        InitStage::Scene => {
            settings::define();
            nodes::register_enums();
        }
        InitStage::Editor => {
            classes().for_each(Class::register_help);
            if Engine::singleton().get_main_loop().is_some() {
                Callable::from_fn("wait_for_help", |_| wait_for_help()).call_deferred(&[]);
            }
        }
        _ => {}
    }
}

/// An editor that finds an extension while it runs reloads its help on a thread, and crashes if it quits
/// before that ends, as a project's first `--import` does. Showing any object makes it wait for the thread.
fn wait_for_help() {
    let inspector = EditorInterface::singleton().get_inspector();
    if let Some(mut inspector) = inspector.filter(|inspector| inspector.get_edited_object().is_none()) {
        for shown in &[Resource::new_gd().to_variant(), Variant::nil()] {
            inspector.call("edit", std::slice::from_ref(shown));
        }
    }
}

pub fn stop(stage: InitStage) {
    nodes::pixel::stop(stage);
    if stage == InitStage::Scene {
        nodes::remove_monitors();
    } else if stage == InitStage::Servers {
        backend::stop_threads();
        classes().for_each(Class::unregister);
    }
}

fn classes() -> impl Iterator<Item = &'static Class> {
    D2::backend().classes.all().into_iter().chain(D3::backend().classes.all())
}

fn factory<D: GodotDimension>() -> Callable {
    Callable::from_sync_fn(ENGINE_NAME, |_| {
        nodes::add_monitors::<D>();
        D::backend().start()
    })
}

/// Lets the tests see what Godot shows no script.
#[derive(GodotClass)]
#[class(base = Object, no_init, internal)]
struct ImpetusDispatch;

#[godot_api]
impl ImpetusDispatch {
    /// The points that a viewport would draw.
    #[func]
    fn get_debug_contacts(space: Rid, flat: bool) -> VarArray {
        fn drawn<D: GodotDimension>(space: Handle) -> Outcome<VarArray> {
            let (points, count) = (space_get_contacts::<D>(space)?, space_get_contact_count::<D>(space)?);
            Ok(points.as_slice()[..count as usize].iter().map(ToGodot::to_variant).collect())
        }
        let drawn = if flat { drawn::<D2> } else { drawn::<D3> };
        drawn(Bridge::import(space)).unwrap_or_default()
    }

    /// The result's type, -1 for none, then each argument's. Empty if the virtual is not served.
    #[func]
    fn get_signature(base: GString, method: GString) -> PackedInt32Array {
        let class = classes().find(|class| base == class.base());
        let Some((arguments, result)) = class.and_then(|class| class.signature(&method.to_string())) else {
            return PackedInt32Array::new();
        };
        let result = result.map_or(-1, |kind| kind.ord());
        std::iter::once(result).chain(arguments.iter().map(|kind| kind.ord())).collect()
    }
}
