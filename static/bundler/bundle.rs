//! Joins ES modules into one scope, dependencies first.
//!
//! It is hand-written because the bundlers for Rust take minutes to compile. Nothing is renamed, so
//! it takes only imports of one line without `as`, and exported declarations.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::{Result, read};

/// The module that has no file: the build script's constants stand in for it.
const BUILT: &str = "built.js";
const DECLARATIONS: [&str; 5] = ["const ", "let ", "function ", "async function ", "class "];

pub struct Module {
    #[cfg_attr(not(feature = "minify"), expect(dead_code))]
    pub path: PathBuf,
    /// Without its imports and, unless it is the entry, without `export`.
    pub code: String,
}

/// An entry and all that it imports, in the order in which they run.
pub fn modules(entry: &Path) -> Result<Vec<Module>> {
    let mut modules = Vec::new();
    add(entry, true, &mut HashSet::new(), &mut modules)?;
    Ok(modules)
}

fn add(
    path: &Path,
    is_entry: bool,
    seen: &mut HashSet<PathBuf>,
    modules: &mut Vec<Module>,
) -> Result<()> {
    if path.ends_with(BUILT) {
        return Ok(());
    }
    let source = read(path)?;
    if !seen.insert(path.canonicalize()?) {
        return Ok(());
    }
    let mut code = String::new();
    for line in source.lines() {
        let unsupported = || format!("{}: cannot bundle `{line}`", path.display());
        let kept = match line.split_once(' ') {
            Some(("import", clause)) => {
                let imported = imported_path(clause).ok_or_else(unsupported)?;
                add(&path.with_file_name(imported), false, seen, modules)?;
                ""
            }
            Some(("export", rest)) if !DECLARATIONS.iter().any(|start| rest.starts_with(start)) => {
                return Err(unsupported().into());
            }
            Some(("export", declaration)) if !is_entry => declaration,
            _ => line,
        };
        code.extend([kept, "\n"]);
    }
    // Its last statement must not run on into the next module.
    code.push_str(";\n");
    modules.push(Module {
        path: path.into(),
        code,
    });
    Ok(())
}

/// From `{ a, b } from "./file.js";` or `"./file.js";`.
fn imported_path(clause: &str) -> Option<&str> {
    let (names, path) = clause.strip_suffix("\";")?.split_once('"')?;
    let is_plain = names.is_empty() || names.starts_with('{') && !names.contains(" as ");
    (is_plain && path.starts_with('.')).then_some(path)
}
