//! Reads a crate's paths from its tokens, so that those in macros count and those in comments do not.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

pub struct Layers<'a> {
    /// The module whose children the table lists, as a path from the crate's root.
    pub within: &'a [&'a str],
    /// Lowest first. A module may import those below it, and those beside it short of a cycle.
    pub table: &'a [&'a [&'a str]],
}

impl Layers<'_> {
    /// What breaks the rules in the crate whose `src` folder this is.
    pub fn faults(&self, source: &Path) -> Vec<String> {
        let layer_of = |module: &str| self.table.iter().position(|layer| layer.contains(&module));
        let (mut faults, mut imports) = (Vec::new(), BTreeMap::new());
        let mut absent: BTreeSet<&str> = self.table.concat().into_iter().collect();
        let files: Vec<_> =
            files_in(source).into_iter().map(|file| (module_of(&file, source), file)).collect();
        let root = files.iter().find(|(module, _)| module == self.within).expect("the module exists");
        let exports = re_exports(&root.1);

        for (module, file) in &files {
            let Some(from) = self.child(module) else { continue };
            absent.remove(from);
            let Some(own_layer) = layer_of(from) else {
                faults.push(format!("{}: `{from}` is in no layer", file.display()));
                continue;
            };
            for path in paths_in(&tokens(file), module) {
                let mut fault =
                    |what| faults.push(format!("{}: `{}` {what}", file.display(), path.join("::")));
                let Some(name) = self.child(&path) else {
                    if path == self.within {
                        fault("hides what it is used for");
                    }
                    continue;
                };
                let to = exports.get(name).filter(|_| layer_of(name).is_none()).map_or(name, String::as_str);
                match layer_of(to) {
                    Some(layer) if layer > own_layer => fault("is in a higher layer"),
                    Some(layer) if layer == own_layer && to != from => {
                        imports.insert((from, to.to_owned()), file);
                    }
                    // The root may also pass on what is in another crate.
                    None if !exports.contains_key(name) => fault("is in no layer"),
                    _ => {}
                }
            }
        }
        for ((from, to), file) in &imports {
            let (mut seen, mut next) = (BTreeSet::new(), vec![to.as_str()]);
            while let Some(module) = next.pop() {
                let onward = imports.keys().filter(|(importer, _)| *importer == module);
                next.extend(onward.map(|(_, imported)| imported.as_str()).filter(|&to| seen.insert(to)));
            }
            if seen.contains(from) {
                faults.push(format!("{}: importing `{to}` closes a cycle", file.display()));
            }
        }
        faults.extend(absent.iter().map(|module| format!("there is no module `{module}`")));
        faults
    }

    /// The segment of a path that follows `within`.
    fn child<'p>(&self, path: &'p [String]) -> Option<&'p str> {
        let (parents, rest) = path.split_at_checked(self.within.len())?;
        rest.first().filter(|_| parents == self.within).map(String::as_str)
    }
}

/// The lines outside `folder` that begin like `pattern`, in which `..` stands for any text.
/// It is a fault too if there is none inside, since the rule then guards nothing.
pub fn misplaced(source: &Path, pattern: &str, folder: &str) -> Vec<String> {
    let matches = |line: &str| {
        let mut pieces = pattern.split("..");
        let rest = line.trim_start().strip_prefix(pieces.next()?)?;
        pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)).map(drop)
    };
    let (mut faults, mut is_used) = (Vec::new(), false);
    for file in files_in(source) {
        for (number, _) in (1..).zip(read(&file).lines()).filter(|(_, line)| matches(line).is_some()) {
            if file.starts_with(source.join(folder)) {
                is_used = true;
            } else {
                faults.push(format!("{}:{number}: `{pattern}` belongs in {folder}/", file.display()));
            }
        }
    }
    faults.extend((!is_used).then(|| format!("`{pattern}` is nowhere in {folder}/")));
    faults
}

fn files_in(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_in(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|end| end == "rs").then(|| path.into())),
    }
}

fn module_of(file: &Path, source: &Path) -> Vec<String> {
    let path = file.strip_prefix(source).unwrap().with_extension("");
    let segments = path.iter().map(|segment| segment.to_string_lossy().into_owned());
    segments.filter(|segment| segment != "mod" && segment != "lib").collect()
}

fn read(file: &Path) -> String {
    fs::read_to_string(file).unwrap()
}

fn tokens(file: &Path) -> Vec<TokenTree> {
    read(file).parse::<TokenStream>().unwrap().into_iter().collect()
}

fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}

/// Each name that a file's `use` items bind, with the first segment of its path.
fn re_exports(file: &Path) -> BTreeMap<String, String> {
    let tokens = tokens(file);
    let uses = (0..tokens.len()).filter(|&at| is(&tokens[at], "use"));
    let origin = |path: Vec<String>| path.into_iter().find(|segment| segment != "crate").unwrap_or_default();
    uses.flat_map(|at| expand(&tokens[at + 1..], Vec::new()))
        .map(|(path, name)| (name, origin(path)))
        .collect()
}

/// The paths that begin with `crate` or `super`, as seen from the crate's root.
fn paths_in(tokens: &[TokenTree], module: &[String]) -> Vec<Vec<String>> {
    let mut paths = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let earlier = |back: usize, text| at >= back && is(&tokens[at - back], text);
        if let TokenTree::Group(group) = token {
            let inline = earlier(2, "mod").then(|| tokens[at - 1].to_string());
            let module: Vec<_> = module.iter().cloned().chain(inline).collect();
            if !earlier(1, "pub") {
                paths.extend(paths_in(&Vec::from_iter(group.stream()), &module));
            }
        } else if (is(token, "crate") || is(token, "super")) && !earlier(3, "super") {
            paths.extend(expand(&tokens[at..], module.to_vec()).into_iter().map(|(path, _)| path));
        }
    }
    paths
}

/// Follows the path at the start of `tokens` on from `path`. Returns each end, and the name that it binds.
fn expand(tokens: &[TokenTree], mut path: Vec<String>) -> Vec<(Vec<String>, String)> {
    let [first, rest @ ..] = tokens else { return Vec::new() };
    match first {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
            let inner = Vec::from_iter(group.stream());
            return inner.split(|token| is(token, ",")).flat_map(|part| expand(part, path.clone())).collect();
        }
        _ if is(first, "self") => {}
        _ if is(first, "crate") => path.clear(),
        _ if is(first, "super") => drop(path.pop()),
        _ => path.push(first.to_string()),
    }
    let name = match rest {
        [colon, second, rest @ ..] if is(colon, ":") && is(second, ":") => return expand(rest, path),
        [keyword, alias, ..] if is(keyword, "as") => alias.to_string(),
        _ => path.last().cloned().unwrap_or_default(),
    };
    vec![(path, name)]
}
