//! Enums on a class, which gdext's macros cannot declare. It goes through gdext's private registries.

use godot::prelude::*;
use godot::private::{__GODOT_DOCS_REGISTRY, DocsItem, DocsShard, InherentImplDocs};
use godot::register::private::constant::{ConstantKind, ExportConstant, IntegerConstant};

/// Gives a class an enum whose values count from zero. Each is a name and its help.
pub fn register_enum<C: GodotClass>(name: &str, values: &[(&str, &str)]) {
    let enumerators = values.iter().enumerate().map(|(index, (value, _))| IntegerConstant::new(value, index));
    let kind = ConstantKind::Enum { name: name.into(), enumerators: enumerators.collect() };
    ExportConstant::new(C::class_id(), kind).register();

    let entry = |(index, (value, help)): (usize, &(&str, &str))| {
        format!("<constant name=\"{value}\" value=\"{index}\" enum=\"{name}\">{help}</constant>")
    };
    let constants_xml = values.iter().enumerate().map(entry).collect::<String>().leak();
    let help = DocsItem::InherentImpl(InherentImplDocs { constants_xml, ..InherentImplDocs::default() });
    if let Ok(mut pages) = __GODOT_DOCS_REGISTRY.lock() {
        pages.push(DocsShard::new::<C>(help));
    }
}
