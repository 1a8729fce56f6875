//! One served virtual: reads the arguments, runs the function, and contains any failure.

use std::panic::{AssertUnwindSafe, catch_unwind};

use godot::builtin::VariantType;
use godot::sys;
use impetus_geometry::HAS_DOUBLES;
use impetus_server::Handle;

use super::FloatMode;
use super::arguments::{Argument, Arguments, Reply};
use crate::report::{ApiError, Result};

type RawCall = dyn Fn(Arguments, sys::GDExtensionTypePtr) -> Result + Send + Sync;

pub struct Method {
    pub(super) name: String,
    /// Picks between the signatures that different versions of Godot give one name.
    pub(super) hash: Option<u32>,
    pub(super) parameters: Vec<VariantType>,
    pub(super) result: Option<VariantType>,
    /// A getter only copies, or computes under the server's lock, which sets the float mode itself. Reading the
    /// mode would take longer than the rest of the call, and each node calls several in each tick.
    is_getter: bool,
    body: Box<RawCall>,
    write_default: unsafe fn(sys::GDExtensionTypePtr),
}

impl Method {
    pub fn new<Signature>(name: impl Into<String>, handler: impl Handler<Signature>) -> Self {
        handler.into_method(name.into())
    }

    /// Serves only the signature with this hash, in preference to a method listed without one.
    pub fn for_hash(self, hash: u32) -> Self {
        Self { hash: Some(hash), ..self }
    }

    /// # Safety
    /// The arguments and the result slot must be those of the virtual that this method mirrors.
    #[inline]
    pub(super) unsafe fn call(&self, arguments: Arguments, result: sys::GDExtensionTypePtr) -> Result {
        let _mode = (!self.is_getter).then(FloatMode::standard);
        let status = catch_unwind(AssertUnwindSafe(|| (self.body)(arguments, result)))
            .unwrap_or_else(|_| Err(ApiError::new("Impetus failed internally; please report this")));
        if status.is_err() {
            // SAFETY: the caller vouches for the slot.
            unsafe { (self.write_default)(result) };
        }
        status
    }

    /// The RID that a call is about, if any.
    ///
    /// # Safety
    /// As for `call`.
    pub(super) unsafe fn subject(&self, mut arguments: Arguments) -> Handle {
        if self.parameters.first() != Some(&VariantType::RID) {
            return Handle::NONE;
        }
        // SAFETY: the first argument is a RID.
        unsafe { Handle::read(&mut arguments) }
    }
}

/// Whether a result of this type reaches Godot without a conversion, which would flush a denormal.
fn is_copied(result: VariantType) -> bool {
    use VariantType as Type;
    let reals = [Type::VECTOR2, Type::VECTOR3, Type::BASIS, Type::TRANSFORM2D, Type::TRANSFORM3D];
    [Type::BOOL, Type::INT, Type::OBJECT].contains(&result) || (!HAS_DOUBLES && reals.contains(&result))
}

/// A function from [`Argument`]s to a [`Result`].
pub trait Handler<Signature> {
    fn into_method(self, name: String) -> Method;
}

macro_rules! handlers {
    () => { handlers!(@impl); };
    ($first:ident $($rest:ident)*) => {
        handlers!(@impl $first $($rest)*);
        handlers!($($rest)*);
    };
    (@impl $($parameter:ident)*) => {
        // The first bound infers the parameters; the second keeps borrowed ones inside the call.
        impl<Function, R: Reply, $($parameter: Argument),*> Handler<fn($($parameter),*) -> R> for Function
        where
            Function: Fn($($parameter),*) -> Result<R> + Fn($($parameter::Lent<'_>),*) -> Result<R>,
            Function: Send + Sync + 'static,
        {
            #[allow(non_snake_case, unused_mut, unused_variables, clippy::too_many_arguments)]
            fn into_method(self, name: String) -> Method {
                #[inline(always)]
                fn apply<R, $($parameter),*>(function: impl Fn($($parameter),*) -> R, $($parameter: $parameter),*) -> R {
                    function($($parameter),*)
                }
                let body = move |mut arguments: Arguments, result| {
                    // SAFETY: only `Method::call` runs this, and its caller vouches for the signature.
                    unsafe { apply(&self, $($parameter::read(&mut arguments)),*)?.write(result) };
                    Ok(())
                };
                let parameters: &[&[VariantType]] = &[$($parameter::TYPES),*];
                Method {
                    is_getter: R::TYPE.is_some_and(is_copied) && parameters.concat() == [VariantType::RID],
                    name,
                    hash: None,
                    parameters: parameters.concat(),
                    result: R::TYPE,
                    body: Box::new(body),
                    write_default: R::write_default,
                }
            }
        }
    };
}

handlers!(A B C D E F G H I J K);
