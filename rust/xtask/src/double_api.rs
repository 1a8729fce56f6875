//! The API of Godot 4.4 as a double-precision build has it, for gdext to generate its bindings from.
//!
//! Godot finds a method by a hash that covers its default arguments, and a vector of doubles hashes otherwise than one
//! of floats. So those hashes are worked out again here, which spares building an editor to dump them.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::Value;

use crate::files::{self, in_checkout};

/// The types that are made of Godot's `real_t`, and that some method has a default of.
const REAL_TYPES: [&str; 5] = ["Vector2", "Vector3", "Rect2", "Transform2D", "Transform3D"];

/// Writes the file, unless it is up to date, and returns its path.
pub fn provide() -> Result<PathBuf> {
    let (path, text) = (in_checkout("target/double_api.json"), convert()?.0.to_string());
    if files::read_text(&path).ok().as_ref() != Some(&text) {
        files::write(&path, text)?;
    }
    Ok(path)
}

/// Also returns the methods that keep a wrong hash, since the formula does not give their known one.
fn convert() -> Result<(Value, Vec<String>)> {
    let mut api: Value = serde_json::from_str(&gdextension_api::version_4_4::load_extension_api_json())?;
    let types = list(&api["global_enums"]).iter().find(|known| known["name"] == "Variant.Type");
    let types = Vec::from_iter(types.iter().flat_map(|types| list(&types["values"])).map(|kind| {
        (text(&kind["name"]).trim_start_matches("TYPE_").replace('_', ""), kind["value"].as_u64())
    }));
    let mut unknown = Vec::new();
    for class in api["classes"].as_array_mut().into_iter().flatten() {
        for method in class.get_mut("methods").and_then(Value::as_array_mut).into_iter().flatten() {
            if defaults(method).any(|argument| REAL_TYPES.contains(&text(&argument["type"]))) {
                let [single, double] = [false, true].map(|is_double| method_hash(method, &types, is_double));
                match double.filter(|_| method["hash"] == Value::from(single)) {
                    Some(hash) => method["hash"] = hash.into(),
                    None => unknown.push(text(&method["name"]).into()),
                }
            }
        }
    }
    Ok((api, unknown))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn defaults(method: &Value) -> impl Iterator<Item = &Value> {
    list(&method["arguments"]).iter().filter(|argument| argument.get("default_value").is_some())
}

fn method_hash(method: &Value, types: &[(String, Option<u64>)], is_double: bool) -> Option<u32> {
    let (result, arguments) = (method.get("return_value"), list(&method["arguments"]));
    let mut words = vec![result.is_some().into(), arguments.len() as u32];
    for value in result.into_iter().chain(arguments) {
        let name = text(&value["type"]);
        let (kind, class) = match name.split_once("::") {
            Some(("typedarray", _)) => ("Array", None),
            Some((_, name)) => ("int", Some(name)),
            None if name == "Variant" => ("nil", None),
            None if types.iter().any(|(known, _)| known.eq_ignore_ascii_case(name)) => (name, None),
            None => ("Object", Some(name)),
        };
        words.push(types.iter().find(|(known, _)| known.eq_ignore_ascii_case(kind))?.1? as u32);
        words.extend(class.map(string_hash));
    }
    words.push(defaults(method).count() as u32);
    for argument in defaults(method) {
        words.push(default_hash(text(&argument["type"]), text(&argument["default_value"]), is_double)?);
    }
    words.extend(["is_const", "is_vararg"].map(|flag| u32::from(method[flag] == true)));
    Some(finish(murmur(words)))
}

fn default_hash(kind: &str, value: &str, is_double: bool) -> Option<u32> {
    let words = |number: f64, is_double: bool| match is_double {
        true => vec![number.to_bits() as u32, (number.to_bits() >> 32) as u32],
        false => vec![(number as f32).to_bits()],
    };
    if kind == "Color" || REAL_TYPES.contains(&kind) {
        let numbers = value.split(['(', ',', ')']).filter_map(|number| number.trim().parse().ok());
        return Some(finish(murmur(numbers.flat_map(|number| words(number, is_double && kind != "Color")))));
    }
    match value {
        "null" | "false" => Some(0),
        "\"\"" => Some(string_hash("")),
        _ if kind == "float" => Some(murmur(words(value.parse().ok()?, true))),
        _ => value.parse().ok().map(integer_hash),
    }
}

/// Bernstein's.
fn string_hash(text: &str) -> u32 {
    text.bytes().fold(5381, |hash: u32, byte| hash.wrapping_mul(33).wrapping_add(byte.into()))
}

/// Wang's, from 64 bits to 32.
fn integer_hash(number: i64) -> u32 {
    let rounds = [(31, 21), (11, 65), (22, 1)];
    let first = (number as u64).wrapping_mul((1 << 18) - 1).wrapping_sub(1);
    rounds.into_iter().fold(first, |hash, (shift, factor)| (hash ^ hash >> shift).wrapping_mul(factor)) as u32
}

/// The rounds of Appleby's MurmurHash3, from Godot's seed.
fn murmur(words: impl IntoIterator<Item = u32>) -> u32 {
    words.into_iter().fold(0x07f0_7c65, |hash: u32, word| {
        let mixed = word.wrapping_mul(0xcc9e_2d51).rotate_left(15).wrapping_mul(0x1b87_3593);
        (hash ^ mixed).rotate_left(13).wrapping_mul(5).wrapping_add(0xe654_6b64)
    })
}

fn finish(hash: u32) -> u32 {
    let rounds = [(16, 0x85eb_ca6b), (13, 0xc2b2_ae35), (16, 1)];
    rounds.into_iter().fold(hash, |hash, (shift, factor)| (hash ^ hash >> shift).wrapping_mul(factor))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_library_calls_no_method_whose_hash_is_unknown() {
        let (_, unknown) = convert().unwrap();
        for path in files::find_all(&in_checkout("rust/extension/src"), "rs") {
            let source = files::read_text(&path).unwrap();
            for name in &unknown {
                let calls = [format!(".{name}("), format!(".{name}_ex(")];
                assert!(!calls.iter().any(|call| source.contains(call)), "{name} in {}", path.display());
            }
        }
    }
}
