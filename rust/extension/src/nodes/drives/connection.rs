//! A signal's connection that ends by itself.

use godot::prelude::*;

/// A signal's connection to a method of a node, for as long as this lives.
pub struct Connection {
    source: InstanceId,
    signal: &'static str,
    callable: Callable,
}

impl Connection {
    pub fn new<C: GodotClass>(
        mut source: Gd<Node>,
        signal: &'static str,
        node: InstanceId,
        method: fn(Gd<C>),
    ) -> Self {
        let callable =
            Callable::from_fn(signal, move |_| Gd::try_from_instance_id(node).into_iter().for_each(method));
        source.connect(signal, &callable);
        Self { source: source.instance_id(), signal, callable }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if let Ok(mut source) = Gd::<Node>::try_from_instance_id(self.source) {
            source.disconnect(self.signal, &self.callable);
        }
    }
}
