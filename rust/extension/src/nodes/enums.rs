//! Enums on a class, which gdext's macros cannot declare. It goes through gdext's private registries.

use std::fmt;
use std::marker::PhantomData;

use godot::meta::conv::ByValue;
use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::private::{__GODOT_DOCS_REGISTRY, DocsItem, DocsShard, InherentImplDocs};
use godot::register::private::constant::{ConstantKind, ExportConstant, IntegerConstant};
use godot::register::property::SimpleVar;

/// A class that has an enum.
pub trait HasEnum: GodotClass {
    const ENUM: &str;
}

/// A property of `C`'s enum, which help and scripts know by that name. A script can still pass any integer.
pub struct Ordinal<C>(pub i64, PhantomData<fn() -> C>);

impl<C> Ordinal<C> {
    pub fn new(value: i64) -> Self {
        Self(value, PhantomData)
    }
}

impl<C> Clone for Ordinal<C> {
    fn clone(&self) -> Self {
        Self::new(self.0)
    }
}

impl<C> fmt::Debug for Ordinal<C> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl<C: HasEnum> GodotConvert for Ordinal<C> {
    type Via = i64;

    fn godot_shape() -> GodotShape {
        let godot_name = Some(format!("{}.{}", C::class_id(), C::ENUM).into());
        let (variant_type, enumerators) = (VariantType::INT, Vec::new().into());
        GodotShape::Enum { variant_type, enumerators, godot_name, is_bitfield: false }
    }
}

impl<C: HasEnum> ToGodot for Ordinal<C> {
    type Pass = ByValue;

    fn to_godot(&self) -> i64 {
        self.0
    }
}

impl<C: HasEnum> FromGodot for Ordinal<C> {
    fn try_from_godot(value: i64) -> Result<Self, ConvertError> {
        Ok(Self::new(value))
    }
}

impl<C: HasEnum> SimpleVar for Ordinal<C> {}
impl<C: HasEnum> Export for Ordinal<C> {}

/// Gives a class its enum, whose values count from zero. Each is a name and its help.
pub fn register_enum<C: HasEnum>(values: &[(&str, &str)]) {
    let name = C::ENUM;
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
