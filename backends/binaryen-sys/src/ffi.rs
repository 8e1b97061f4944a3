//! The declarations of `shim/shim.cpp`.

use binaryen_sys::{BinaryenFeatures, BinaryenModuleRef};
use std::ffi::c_void;
use std::marker::PhantomData;

/// A borrowed slice.
#[repr(C)]
pub struct List<'a, T> {
    data: *const T,
    size: usize,
    borrow: PhantomData<&'a [T]>,
}

/// Borrowed bytes.
pub type Text<'a> = List<'a, u8>;

impl<'a, T> List<'a, T> {
    pub fn new(items: &'a [T]) -> Self {
        List { data: items.as_ptr(), size: items.len(), borrow: PhantomData }
    }

    pub fn as_slice(&self) -> &[T] {
        // SAFETY: it came from `new`, or from the shim, which passes non-null data that outlives the callback.
        unsafe { std::slice::from_raw_parts(self.data, self.size) }
    }
}

impl<'a> From<&'a str> for Text<'a> {
    fn from(text: &'a str) -> Self {
        List::new(text.as_bytes())
    }
}

impl Text<'_> {
    pub fn to_text(&self) -> String {
        String::from_utf8_lossy(self.as_slice()).into_owned()
    }
}

/// A closure through which the shim returns values.
#[repr(C)]
pub struct Sink<'a, T> {
    context: *mut c_void,
    accept: unsafe extern "C" fn(*mut c_void, &T),
    borrow: PhantomData<&'a mut ()>,
}

impl<'a, T> Sink<'a, T> {
    pub fn new<F: FnMut(&T)>(closure: &'a mut F) -> Self {
        unsafe extern "C" fn accept<T, F: FnMut(&T)>(context: *mut c_void, value: &T) {
            // SAFETY: `context` is the closure, which the sink borrows exclusively.
            unsafe { (*context.cast::<F>())(value) }
        }
        Sink { context: std::ptr::from_mut(closure).cast(), accept: accept::<T, F>, borrow: PhantomData }
    }
}

#[repr(C)]
pub struct Item<'a> {
    pub kind: u32,
    pub name: Text<'a>,
    pub import_module: Text<'a>,
    pub import_field: Text<'a>,
    pub memory: Text<'a>,
    pub ty: u64,
    pub min: u64,
    pub max: u64,
    pub imported: bool,
    pub mutable_or_shared: bool,
}

/// An item and another name for it.
#[repr(C)]
pub struct Rename<'a> {
    pub kind: u32,
    pub from: Text<'a>,
    pub to: Text<'a>,
}

#[repr(C)]
pub struct Pair<'a> {
    pub key: Text<'a>,
    pub value: Text<'a>,
}

#[repr(C)]
pub struct Job<'a> {
    pub passes: List<'a, Text<'a>>,
    pub arguments: List<'a, Pair<'a>>,
    pub optimize_level: i32,
    pub shrink_level: i32,
    pub closed_world: bool,
    pub low_memory_unused: bool,
}

unsafe extern "C" {
    pub fn reed_install_hints();
    pub fn reed_read(wasm: Text, source_map: Text, features: BinaryenFeatures, error: Sink<Text>) -> BinaryenModuleRef;
    pub fn reed_write(module: BinaryenModuleRef, names: bool, polish: bool, wasm: Sink<Text>, map: Option<&Sink<Text>>);
    pub fn reed_print(module: BinaryenModuleRef, out: Sink<Text>);
    pub fn reed_validate(module: BinaryenModuleRef, errors: Sink<Text>) -> bool;
    pub fn reed_copy(module: BinaryenModuleRef) -> BinaryenModuleRef;
    pub fn reed_items(module: BinaryenModuleRef, out: Sink<Item>);
    pub fn reed_has_item(module: BinaryenModuleRef, kind: u32, name: Text) -> bool;
    pub fn reed_has_export(module: BinaryenModuleRef, name: Text) -> bool;
    pub fn reed_exports(module: BinaryenModuleRef, out: Sink<Rename>);
    pub fn reed_add_export(module: BinaryenModuleRef, export: Rename);
    pub fn reed_rename(module: BinaryenModuleRef, renames: List<Rename>);
    pub fn reed_absorb(host: BinaryenModuleRef, unit: BinaryenModuleRef);
    pub fn reed_section(module: BinaryenModuleRef, name: Text, out: Sink<Text>);
    pub fn reed_set_section(module: BinaryenModuleRef, name: Text, data: Text);
    pub fn reed_passes(out: Sink<Pair>);
    pub fn reed_run(module: BinaryenModuleRef, job: &Job);
    pub fn reed_rehearse(module: BinaryenModuleRef, job: &Job, out: Sink<Text>) -> bool;
}
