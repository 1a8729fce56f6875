//! Node classes that extend each other, which gdext's macros cannot express.
//!
//! Their objects hold no Rust data. Each member is a function of the object's [`Key`], so nothing is borrowed
//! while a script runs, and that script may call or free the object.

mod bind;
mod call;

use std::fmt::Write;

use godot::meta::ClassId;
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyUsageFlags};

use crate::report::Result;

/// An object's address. It is never followed, and another object may get it once this one is freed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(usize);

impl Key {
    pub fn of<T: GodotClass>(object: &Gd<T>) -> Self {
        Self(object.obj_sys().addr())
    }

    /// From an argument of [`ValueType::Object`], which may have been null, freed or of another class.
    pub fn of_argument(argument: &Variant) -> Self {
        Self(argument.to::<i64>() as usize)
    }
}

#[derive(Clone, Copy)]
pub enum ValueType {
    Value(VariantType),
    /// Only as a result: an integer of the enum with this name, such as `Class.Enum`.
    Enum(&'static str),
    /// Of the class with this name.
    Object(&'static str),
    /// Only as a result. The function returns an untyped array.
    ArrayOf(&'static str),
    /// Only as a result: an `Array[Vector2i]`.
    Cells,
}

impl ValueType {
    fn variant_type(self) -> VariantType {
        match self {
            Self::Value(kind) => kind,
            Self::Enum(_) => VariantType::INT,
            Self::Object(_) => VariantType::OBJECT,
            Self::ArrayOf(_) | Self::Cells => VariantType::ARRAY,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub name: &'static str,
    pub kind: ValueType,
    pub default: Option<fn() -> Variant>,
}

/// Of a method, a virtual method or a signal.
pub struct Signature {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub result: Option<ValueType>,
    /// In Godot's BBCode.
    pub help: &'static str,
}

pub struct Property {
    pub name: &'static str,
    pub kind: VariantType,
    pub hint: PropertyHint,
    pub hint_text: &'static str,
    pub usage: PropertyUsageFlags,
    pub help: &'static str,
}

type Implementation = dyn Fn(Key, &[Variant]) -> Result<Variant> + Send + Sync;

struct Function {
    signature: Signature,
    /// What its errors call it.
    label: String,
    body: Box<Implementation>,
}

/// The life of an object. Only the hooks of its own class are called, and none of its parents'.
pub struct Hooks<Native: GodotClass = Node2D> {
    pub created: fn(Gd<Native>),
    pub notified: fn(Key, i32),
    pub warnings: fn(Key) -> PackedStringArray,
    pub freed: fn(Key),
}

/// A class that descends from one of Godot's nodes.
pub struct Declaration {
    name: &'static str,
    parent: &'static str,
    /// The first paragraph is the brief description.
    help: &'static str,
    /// Its nearest ancestor among Godot's own classes.
    native: ClassId,
    created: Box<dyn Fn(Gd<Node>) + Send + Sync>,
    notified: fn(Key, i32),
    warnings: fn(Key) -> PackedStringArray,
    freed: fn(Key),
    pub is_abstract: bool,
    /// Inherited properties that mean nothing here, and so are not in the inspector.
    pub hidden: &'static [&'static str],
    functions: Vec<Function>,
    /// Each with whether it has a setter.
    properties: Vec<(Property, bool)>,
    pub virtuals: Vec<Signature>,
    pub signals: Vec<Signature>,
    /// Each with the name and the help of its values, which count from zero.
    pub enums: Vec<(&'static str, Vec<(&'static str, &'static str)>)>,
}

impl Declaration {
    pub fn new<Native: Inherits<Node>>(
        name: &'static str,
        parent: &'static str,
        help: &'static str,
        hooks: Hooks<Native>,
    ) -> Self {
        let (is_abstract, functions, properties, virtuals, signals, enums) = Default::default();
        let Hooks { created, notified, warnings, freed } = hooks;
        let (native, created) = (Native::class_id(), Box::new(move |node: Gd<Node>| created(node.cast())));
        Self {
            name,
            parent,
            help,
            native,
            created,
            notified,
            warnings,
            freed,
            is_abstract,
            hidden: &[],
            functions,
            properties,
            virtuals,
            signals,
            enums,
        }
    }

    /// `body` gets an argument of the declared type for each parameter. If it refuses, that is logged, and
    /// the caller gets the default of the result's type.
    pub fn method<R: ToGodot>(
        &mut self,
        signature: Signature,
        body: impl Fn(Key, &[Variant]) -> Result<R> + Send + Sync + 'static,
    ) {
        let label = format!("{}.{}", self.name, signature.name);
        let body = Box::new(move |key, arguments: &[Variant]| Ok(body(key, arguments)?.to_variant()));
        self.functions.push(Function { signature, label, body });
    }

    /// A property with the hint `ENUM` is of the enum that was declared last.
    pub fn read_only<T: ToGodot>(
        &mut self,
        property: Property,
        get: impl Fn(Key) -> Result<T> + Send + Sync + 'static,
    ) {
        let result = Some(match self.enums.last().filter(|_| property.hint == PropertyHint::ENUM) {
            Some((name, _)) => ValueType::Enum(format!("{}.{name}", self.name).leak()),
            None => ValueType::Value(property.kind),
        });
        let name = format!("get_{}", property.name);
        self.method(Signature { name, parameters: Vec::new(), result, help: "" }, move |key, _| get(key));
        self.properties.push((property, false));
    }

    pub fn property<T: ToGodot + FromGodot + 'static>(
        &mut self,
        property: Property,
        get: impl Fn(Key) -> Result<T> + Send + Sync + 'static,
        set: impl Fn(Key, T) -> Result + Send + Sync + 'static,
    ) {
        let parameters =
            vec![Parameter { name: "value", kind: ValueType::Value(property.kind), default: None }];
        self.functions.push(Function {
            signature: Signature {
                name: format!("set_{}", property.name),
                parameters,
                result: None,
                help: "",
            },
            label: format!("{}.{}", self.name, property.name),
            body: Box::new(move |key, arguments| set(key, arguments[0].to()).map(|()| Variant::nil())),
        });
        self.read_only(property, get);
        self.properties.last_mut().expect("it was just added").1 = true;
    }

    /// The editor takes the types from the class itself, and only the texts from here.
    fn help_page(&self) -> String {
        let escape = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace("\n\n", "\n");
        let entry = |tag: &str, signature: &Signature| {
            let (name, help) = (&signature.name, escape(signature.help));
            format!("<{tag} name=\"{name}\"><description>{help}</description></{tag}>")
        };
        let (brief, description) = self.help.split_once("\n\n").unwrap_or((self.help, self.help));
        let methods = self.functions.iter().map(|function| &function.signature).chain(&self.virtuals);
        let methods: String = methods.map(|method| entry("method", method)).collect();
        let signals: String = self.signals.iter().map(|signal| entry("signal", signal)).collect();
        let mut constants = String::new();
        for (name, values) in &self.enums {
            for (index, (value, help)) in values.iter().enumerate() {
                _ = write!(
                    constants,
                    "<constant name=\"{value}\" value=\"{index}\" enum=\"{name}\">{help}</constant>"
                );
            }
        }
        let members =
            self.properties.iter().fold(String::new(), |mut text, (Property { name, help, .. }, _)| {
                _ = write!(text, "<member name=\"{name}\" type=\"\">{}</member>", escape(help));
                text
            });
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?><class name=\"{}\" inherits=\"{}\">\
             <brief_description>{}</brief_description><description>{}</description>\
             <methods>{methods}</methods><members>{members}</members><signals>{signals}</signals>\
             <constants>{constants}</constants></class>",
            self.name,
            self.parent,
            escape(brief),
            escape(description),
        )
    }
}
