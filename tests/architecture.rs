//! Imports go one way, as docs/reference/architecture.md describes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// Each may import only those before it.
const FOLDERS: &str = "clock digest sync secret site_id puzzle render server store policy scheduler telemetry config flow web gate console http app captcha cli fuzzing";
const RENDER_FOLDERS: &str = "sizes bits png raster layout look symbols contact_sheet";

/// A module or an item, such as `["flow", "answer", "Answers"]`.
type Name = Vec<String>;

/// The names that a file's `use` statements give, from the crate's root.
#[derive(Default)]
struct Uses {
    imports: Vec<Name>,
    exports: Vec<Name>,
}

fn source_files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries
            .flat_map(|entry| source_files(&entry.unwrap().path()))
            .collect(),
        Err(_) => Vec::from_iter(
            path.extension()
                .filter(|&end| end == "rs")
                .map(|_| path.into()),
        ),
    }
}

/// Turns `a::{b, c::{d, e}}` into `a::b`, `a::c::d` and `a::c::e`.
fn flatten(tree: &str) -> Vec<String> {
    let (mut paths, mut prefixes) = (Vec::new(), vec![String::new()]);
    for piece in tree.split_inclusive(['{', '}', ',']) {
        let name = piece
            .trim_end_matches(['{', '}', ','])
            .split_whitespace()
            .next();
        let path = format!("{}{}", prefixes.last().unwrap(), name.unwrap_or_default());
        match piece.chars().last() {
            Some('{') => prefixes.push(path),
            last => {
                paths.extend(name.map(|_| path));
                prefixes.truncate(prefixes.len() - usize::from(last == Some('}')));
            }
        }
    }
    paths
}

/// The product's modules, without their tests.
fn modules() -> BTreeMap<Name, Uses> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut sources = BTreeMap::new();
    for file in source_files(&root) {
        let path = file.strip_prefix(&root).unwrap().with_extension("");
        let parts = path.iter().map(|part| part.to_str().unwrap().to_owned());
        let module = Name::from_iter(parts.filter(|part| part != "mod"));
        let skipped = [
            "lib",
            "main",
            "tests",
            "test_flow",
            "simulation",
            "conformance",
        ];
        if !module.iter().any(|part| skipped.contains(&part.as_str())) {
            sources.insert(module, fs::read_to_string(&file).unwrap());
        }
    }
    let read = |module: &Name, source: &str| {
        let (code, mut uses) = (
            source.split("\nmod tests {").next().unwrap(),
            Uses::default(),
        );
        for (keyword, is_export) in [
            ("\nuse ", false),
            ("\npub use ", true),
            ("\npub(super) use ", true),
        ] {
            let trees = code
                .split(keyword)
                .skip(1)
                .map(|rest| rest.split(';').next().unwrap());
            for path in trees.flat_map(flatten) {
                let mut name = module.clone();
                for part in path.split("::") {
                    match part {
                        "crate" => name.clear(),
                        "super" => drop(name.pop()),
                        "self" => {}
                        _ => name.push(part.into()),
                    }
                }
                (if is_export {
                    &mut uses.exports
                } else {
                    &mut uses.imports
                })
                .push(name);
            }
        }
        // A parent reaches its children with no `use`.
        for child in sources
            .keys()
            .filter(|other| other[..other.len() - 1] == **module)
        {
            let call = format!("{}::", child.last().unwrap());
            let mut lines = code.lines().filter(|line| line.starts_with(' '));
            if lines.any(|line| line.contains(&call)) {
                uses.imports.push(child.clone());
            }
        }
        uses
    };
    sources
        .iter()
        .map(|(module, source)| (module.clone(), read(module, source)))
        .collect()
}

/// The module that defines a name, past any re-exports. A name from another crate gives its importer.
fn home(name: &Name, modules: &BTreeMap<Name, Uses>) -> Name {
    let length = (1..=name.len()).rfind(|&length| modules.contains_key(&name[..length]));
    let (module, rest) = name.split_at(length.unwrap());
    let is_item = |export: &&Name| export.last() == rest.first() && *export != name;
    match modules[module].exports.iter().find(is_item) {
        Some(export) => home(export, modules),
        None => module.to_vec(),
    }
}

/// For each file, the other files that it imports.
fn imports() -> BTreeMap<Name, BTreeSet<Name>> {
    let modules = modules();
    let of = |module: &Name, uses: &Uses| {
        let homes = uses.imports.iter().map(|name| home(name, &modules));
        homes.filter(|home| home != module).collect()
    };
    let imports = BTreeMap::from_iter(
        modules
            .iter()
            .map(|(module, uses)| (module.clone(), of(module, uses))),
    );
    assert!(
        imports.values().map(BTreeSet::len).sum::<usize>() > 500,
        "too few imports were found"
    );
    imports
}

#[test]
fn each_folder_imports_only_those_before_it() {
    let rank = |order: &str, folder: &String| {
        let rank = order.split(' ').position(|name| name == folder);
        rank.unwrap_or_else(|| panic!("add {folder} to this test's list"))
    };
    for (file, imported) in imports() {
        for other in imported {
            let is_allowed = match (&file[..], &other[..]) {
                ([a, from, ..], [b, to, ..]) if a == "render" && b == "render" => {
                    rank(RENDER_FOLDERS, to) <= rank(RENDER_FOLDERS, from)
                }
                _ => rank(FOLDERS, &other[0]) <= rank(FOLDERS, &file[0]),
            };
            assert!(is_allowed, "{file:?} imports {other:?}");
        }
    }
}

#[test]
fn the_console_is_a_leaf() {
    let imports = imports();
    let importers = imports
        .iter()
        .filter(|(_, imported)| imported.iter().any(|other| other[0] == "console"));
    let folders = BTreeSet::from_iter(importers.map(|(file, _)| file[0].as_str()));
    assert_eq!(folders, ["app", "console"].into());
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let imports = imports();
    let reaches_itself = |file: &&Name| {
        let (mut seen, mut next) = (BTreeSet::new(), Vec::from_iter(&imports[*file]));
        while let Some(other) = next.pop() {
            if seen.insert(other) {
                next.extend(&imports[other]);
            }
        }
        seen.contains(file)
    };
    let in_circles = imports.keys().filter(reaches_itself);
    let in_circles = Vec::from_iter(in_circles.map(|file| file.join("::")));
    assert!(in_circles.is_empty(), "{in_circles:?}");
}
