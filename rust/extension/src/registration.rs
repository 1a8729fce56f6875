//! Offers both servers to Godot.

use godot::classes::{EditorInterface, Engine, PhysicsServer2DManager, PhysicsServer3DManager};
use godot::init::InitStage;
use godot::prelude::*;
use impetus_geometry::{D2, D3};

use crate::backend::GodotDimension;
use crate::dispatch::{Class, has_class};
use crate::{backend, nodes, servers, settings};

/// As Project Settings lists it.
const ENGINE_NAME: &str = "Impetus";

pub fn start(stage: InitStage) {
    nodes::joints::start(stage);
    nodes::pixel::start(stage);
    match stage {
        InitStage::Servers => {
            // One library serves the editor and exported games. gdext would warn the players that it holds
            // help texts, and reads this flag for nothing else.
            godot::sys::set_editor_binary(true);
            D2::backend().install(servers::classes::<D2>(servers::d2::tables()), nodes::connect::<D2>());
            D3::backend().install(servers::classes::<D3>(servers::d3::tables()), nodes::connect::<D3>());
            classes().for_each(Class::register);
            // Godot can be built without either.
            if has_class("PhysicsServer2DManager") {
                PhysicsServer2DManager::singleton().register_server(ENGINE_NAME, &factory::<D2>());
            }
            if has_class("PhysicsServer3DManager") {
                PhysicsServer3DManager::singleton().register_server(ENGINE_NAME, &factory::<D3>());
            }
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
    nodes::joints::stop(stage);
    nodes::pixel::stop(stage);
    if stage == InitStage::Scene {
        nodes::remove_monitors();
    } else if stage == InitStage::Servers {
        backend::stop_threads();
        classes().for_each(Class::unregister);
    }
}

/// The servers and direct states of both dimensions.
pub fn classes() -> impl Iterator<Item = &'static Class> {
    D2::backend().classes().all().into_iter().chain(D3::backend().classes().all())
}

fn factory<D: GodotDimension>() -> Callable {
    Callable::from_sync_fn(ENGINE_NAME, |_| {
        nodes::add_monitors::<D>();
        D::backend().start()
    })
}
