//! Imports go one way, as docs/reference/architecture.md describes.

use std::fs;
use std::path::{Path, PathBuf};

/// Each may import only those before it.
const MODULES: &str = "clock digest sync site_id puzzle render server store policy scheduler telemetry config flow web console http app captcha cli fuzzing";
const RENDER_MODULES: &str = "sizes bits png raster layout look symbols contact_sheet tests";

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

/// The names that follow `prefix`, as in `crate::guard` or `crate::{http, server}`.
fn names_after<'a>(source: &'a str, prefix: &str) -> Vec<&'a str> {
    let first_name = |path: &'a str| {
        path.trim()
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .next()
    };
    let paths = source
        .split(prefix)
        .skip(1)
        .flat_map(|rest| match rest.strip_prefix('{') {
            Some(group) => group.split(';').next().unwrap().split(',').collect(),
            None => vec![rest],
        });
    paths.filter_map(first_name).collect()
}

fn assert_layered(folder: &str, prefix: &str, order: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let rank = |name: &str| order.split(' ').position(|module| module == name);
    let mut imports = 0;
    for file in source_files(&folder) {
        let first_part = file.strip_prefix(&folder).unwrap().iter().next().unwrap();
        let module = first_part.to_str().unwrap().trim_end_matches(".rs");
        if ["lib", "main", "mod"].contains(&module) {
            continue;
        }
        assert!(rank(module).is_some(), "add {module} to this test's list");
        let source = fs::read_to_string(&file).unwrap();
        let mut names = names_after(&source, prefix);
        // From the top file of a module, `super` reaches its siblings too.
        if file.parent() == Some(&folder) || file == folder.join(module).join("mod.rs") {
            names.extend(
                names_after(&source, "\nuse super::")
                    .into_iter()
                    .filter(|name| rank(name).is_some()),
            );
        }
        for imported in names {
            let is_allowed =
                module == "tests" || rank(imported).is_some_and(|own| Some(own) <= rank(module));
            assert!(is_allowed, "{} imports {imported}", file.display());
            imports += 1;
        }
    }
    assert!(imports > 10, "only {imports} imports were found");
}

#[test]
fn the_modules_are_layered() {
    assert_layered("src", "crate::", MODULES);
}

#[test]
fn the_folders_of_the_renderer_are_layered() {
    assert_layered("src/render", "crate::render::", RENDER_MODULES);
}
