//! Joins ES modules into one scope, dependencies first.
//!
//! Nothing is renamed, so it takes only what needs no renaming: named imports without `as`,
//! exported declarations, and top-level names that are unique. Anything else fails the build.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use oxc::allocator::Allocator;
use oxc::ast::ast::{ImportDeclaration, ImportDeclarationSpecifier, Statement};
use oxc::semantic::SemanticBuilder;
use oxc::span::GetSpan;

use crate::{Result, minify, read};

/// The module that has no file: `constants` stands in for it.
const BUILT: &str = "built.js";

pub fn join(entry: &Path, constants: &str) -> Result<String> {
    let mut bundle = Bundle {
        code: constants.to_owned(),
        ..Bundle::default()
    };
    bundle.add(entry, true)?;
    for (name, user) in &bundle.globals {
        if let Some(owner) = bundle.declared.get(name) {
            return Err(format!("{owner}: `{name}` hides the global that {user} uses").into());
        }
    }
    Ok(bundle.code)
}

#[derive(Default)]
struct Bundle {
    code: String,
    seen: HashSet<PathBuf>,
    /// Top-level names, each with the file that declares it.
    declared: BTreeMap<String, String>,
    /// Global names, each with a file that uses it.
    globals: BTreeMap<String, String>,
}

impl Bundle {
    fn add(&mut self, path: &Path, is_entry: bool) -> Result<()> {
        if path.ends_with(BUILT) {
            return Ok(());
        }
        let source = read(path)?;
        if !self.seen.insert(path.canonicalize()?) {
            return Ok(());
        }
        let file = path.display().to_string();
        let allocator = Allocator::default();
        let program =
            minify::parse(&allocator, &source).map_err(|error| format!("{file}: {error}"))?;

        let mut body = String::new();
        for statement in &program.body {
            let span = match statement {
                Statement::ImportDeclaration(import) if is_plain(import) => {
                    self.add(&path.with_file_name(import.source.value.as_str()), false)?;
                    continue;
                }
                Statement::ExportDeclaration(export) if is_entry => export.span,
                Statement::ExportDeclaration(export) => export.declaration.span(),
                other if other.is_module_declaration() => {
                    let text = other.span().source_text(&source);
                    return Err(format!("{file}: cannot bundle `{text}`").into());
                }
                other => other.span(),
            };
            body.push_str(span.source_text(&source));
            body.push_str(";\n");
        }
        self.code.push_str(&body);

        let scoping = SemanticBuilder::new()
            .build(&program)
            .semantic
            .into_scoping();
        for (name, &symbol) in scoping.get_bindings(scoping.root_scope_id()) {
            if !scoping.symbol_flags(symbol).is_import()
                && let Some(other) = self.declared.insert(name.to_string(), file.clone())
            {
                return Err(format!("{file}: `{name}` is also declared in {other}").into());
            }
        }
        for name in scoping.root_unresolved_references().keys() {
            self.globals.insert(name.to_string(), file.clone());
        }
        Ok(())
    }
}

fn is_plain(import: &ImportDeclaration) -> bool {
    import.source.value.starts_with('.')
        && import.specifiers.iter().flatten().all(|specifier| {
            matches!(specifier, ImportDeclarationSpecifier::ImportSpecifier(named)
                if named.imported.name().as_str() == named.local.name.as_str())
        })
}
