//! How values cross in a raw call: each argument is a pointer to its value, and so is the result.

use std::marker::PhantomData;

use godot::builtin::{Array, Callable, PackedArray, Rid, Variant, VariantType};
use godot::classes::PhysicsServer3DRenderingServerHandler;
use godot::meta::PackedElement;
use godot::obj::Gd;
use godot::sys::{self, GodotFfi};

use super::ObjectPointer;
use crate::bridge::{Bridge, Plain};

/// The arguments of a call that have not been read yet.
pub struct Arguments {
    /// A direct state's RID, which comes before the rest; otherwise null.
    pub(super) receiver: sys::GDExtensionConstTypePtr,
    pub(super) rest: *const sys::GDExtensionConstTypePtr,
}

impl Arguments {
    /// # Safety
    /// There must be a next argument, of type `T`, that lives for `'call`.
    #[inline]
    unsafe fn next<'call, T>(&mut self) -> &'call T {
        let mut pointer = std::mem::replace(&mut self.receiver, std::ptr::null());
        // SAFETY: the caller vouches for the argument.
        unsafe {
            if pointer.is_null() {
                pointer = *self.rest;
                self.rest = self.rest.add(1);
            }
            &*pointer.cast()
        }
    }
}

/// A parameter of a served function: any [`Bridge`] type, `&Variant`, `&Callable`, [`Out`] or [`OutSlice`].
///
/// A method of a direct state takes the handle of its body or space first, so one function can serve
/// both it and the server.
pub trait Argument {
    type Lent<'call>;
    /// The arguments of the virtual that this parameter takes up.
    const TYPES: &'static [VariantType];

    /// # Safety
    /// The next arguments must match `TYPES` and live for `'call`.
    unsafe fn read<'call>(arguments: &mut Arguments) -> Self::Lent<'call>;
}

impl<T: Bridge> Argument for T {
    type Lent<'call> = T;
    const TYPES: &'static [VariantType] = &[T::Godot::TYPE];

    #[inline]
    unsafe fn read<'call>(arguments: &mut Arguments) -> Self::Lent<'call> {
        // SAFETY: the argument is of this type, and `Plain` vouches for the layout.
        T::import(*unsafe { arguments.next() })
    }
}

macro_rules! borrowed {
    ($($type:ty: $variant:ident, $size:expr;)*) => {$(
        const _: () = assert!(size_of::<$type>() == $size);

        impl Argument for &$type {
            type Lent<'call> = &'call $type;
            const TYPES: &'static [VariantType] = &[VariantType::$variant];

            #[inline]
            unsafe fn read<'call>(arguments: &mut Arguments) -> Self::Lent<'call> {
                // SAFETY: the argument is of this type, which holds Godot's bytes and nothing else.
                unsafe { arguments.next() }
            }
        }
    )*};
}

borrowed! {
    Variant: NIL, 8 + 4 * size_of::<godot::builtin::real>();
    Callable: CALLABLE, 16;
}

impl Argument for Option<Gd<PhysicsServer3DRenderingServerHandler>> {
    type Lent<'call> = Self;
    const TYPES: &'static [VariantType] = &[VariantType::OBJECT];

    unsafe fn read<'call>(arguments: &mut Arguments) -> Self::Lent<'call> {
        // SAFETY: the argument is a bare pointer, as the class is not reference-counted.
        let object: ObjectPointer = *unsafe { arguments.next() };
        object.to_variant().try_to().ok()
    }
}

/// Where Godot wants one result, if it wants it. `T` must be laid out like Godot's own type.
pub struct Out<'call, T>(*mut T, PhantomData<&'call mut T>);

impl<T: Copy> Out<'_, T> {
    #[inline]
    pub fn is_wanted(&self) -> bool {
        !self.0.is_null()
    }

    #[inline]
    pub fn set(&mut self, value: T) {
        if self.is_wanted() {
            // SAFETY: Godot lends room for a `T` until the call returns.
            unsafe { self.0.write(value) }
        }
    }

    /// For a large result of which little changes. `T` must be a class whose constructor sets every field.
    #[inline]
    pub fn constructed(&mut self) -> Option<&mut T> {
        // SAFETY: Godot constructs results of class type, and lends them until the call returns.
        unsafe { self.0.as_mut() }
    }
}

impl<T: Copy + 'static> Argument for Out<'_, T> {
    type Lent<'call> = Out<'call, T>;
    const TYPES: &'static [VariantType] = &[VariantType::INT];

    #[inline]
    unsafe fn read<'call>(arguments: &mut Arguments) -> Self::Lent<'call> {
        // SAFETY: the argument is a pointer.
        Out(*unsafe { arguments.next() }, PhantomData)
    }
}

/// Godot's buffer for a list of results. It takes up two arguments: the pointer and the capacity.
pub struct OutSlice<'call, T> {
    start: *mut T,
    capacity: usize,
    count: usize,
    lifetime: PhantomData<&'call mut [T]>,
}

impl<T: Copy> OutSlice<'_, T> {
    #[inline]
    pub fn count(&self) -> usize {
        self.count
    }

    #[inline]
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Whether it is a local array of a function that Godot's main loop has called. A script's never is.
    pub fn is_on_stack(&self) -> bool {
        super::stack::holds(self.start.addr())
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.count == self.capacity
    }

    /// Does nothing once the buffer is full.
    #[inline]
    pub fn push(&mut self, value: T) {
        if !self.is_full() {
            // SAFETY: Godot lends room for `capacity` values until the call returns.
            unsafe { self.start.add(self.count).write(value) };
            self.count += 1;
        }
    }
}

impl<T: Copy + 'static> Argument for OutSlice<'_, T> {
    type Lent<'call> = OutSlice<'call, T>;
    const TYPES: &'static [VariantType] = &[VariantType::INT, VariantType::INT];

    #[inline]
    unsafe fn read<'call>(arguments: &mut Arguments) -> Self::Lent<'call> {
        // SAFETY: the arguments are a pointer and an integer.
        let (start, capacity): (*mut T, i64) = unsafe { (*arguments.next(), *arguments.next()) };
        let capacity = if start.is_null() { 0 } else { capacity.max(0) as usize };
        OutSlice { start, capacity, count: 0, lifetime: PhantomData }
    }
}

/// The result of a served function.
pub trait Reply {
    /// `None` for no result.
    const TYPE: Option<VariantType>;

    /// # Safety
    /// `slot` must be the result slot of a virtual that returns `TYPE`.
    unsafe fn write(self, slot: sys::GDExtensionTypePtr);

    /// Godot constructs results of class type, but leaves numbers and pointers uninitialised.
    ///
    /// # Safety
    /// As for `write`.
    unsafe fn write_default(_slot: sys::GDExtensionTypePtr) {}
}

impl Reply for () {
    const TYPE: Option<VariantType> = None;

    #[inline]
    unsafe fn write(self, _: sys::GDExtensionTypePtr) {}
}

impl<T: Bridge> Reply for T {
    const TYPE: Option<VariantType> = Some(T::Godot::TYPE);

    #[inline]
    unsafe fn write(self, slot: sys::GDExtensionTypePtr) {
        // SAFETY: the slot is of this type, and `Plain` vouches for the layout.
        unsafe { slot.cast::<T::Godot>().write(self.export()) }
    }

    unsafe fn write_default(slot: sys::GDExtensionTypePtr) {
        // SAFETY: as in `write`.
        unsafe { slot.cast::<T::Godot>().write(T::Godot::DEFAULT) }
    }
}

impl Reply for ObjectPointer {
    const TYPE: Option<VariantType> = Some(VariantType::OBJECT);

    #[inline]
    unsafe fn write(self, slot: sys::GDExtensionTypePtr) {
        // SAFETY: the slot holds a bare pointer, as no virtual returns a reference-counted class.
        unsafe { slot.cast::<Self>().write(self) }
    }

    unsafe fn write_default(slot: sys::GDExtensionTypePtr) {
        // SAFETY: the caller vouches for the slot.
        unsafe { Self::NULL.write(slot) }
    }
}

macro_rules! owned {
    ($([$($generics:tt)*] $type:ty: $variant:expr;)*) => {$(
        impl<$($generics)*> Reply for $type {
            const TYPE: Option<VariantType> = Some($variant);

            #[inline]
            unsafe fn write(self, slot: sys::GDExtensionTypePtr) {
                // SAFETY: the slot holds a constructed value of this type, which gdext replaces.
                unsafe { self.move_return_ptr(slot, sys::PtrcallType::Virtual) }
            }
        }
    )*};
}

owned! {
    [] Variant: VariantType::NIL;
    [] Array<Rid>: VariantType::ARRAY;
    [T: PackedElement] PackedArray<T>: T::VARIANT_TYPE;
}
