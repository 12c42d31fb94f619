//! Checks and minifies a bundle. It is built only with the feature `minify`.

use std::collections::BTreeMap;
use std::path::Path;

use oxc::allocator::Allocator;
use oxc::ast::ast::{Program, TemplateLiteral, VariableDeclaration, VariableDeclarationKind};
use oxc::ast_visit::{Visit, VisitMut, walk};
use oxc::codegen::{Codegen, CodegenOptions, CommentOptions};
use oxc::minifier::{CompressOptions, ManglePropertiesOptions, Minifier, MinifierOptions};
use oxc::parser::Parser;
use oxc::semantic::SemanticBuilder;
use oxc::span::{GetSpan, SourceType};

use crate::{Result, read};

/// Properties whose names are shortened. List only those that never leave their own bundle, and that
/// are never spelt as a string.
const INTERNAL_PROPERTIES: &str = "^(answer|attempt|busy|challenge|challenges|checkExpiry|\
    confirmId|connect|deadline|failure|fileUrl|followsMiss|forgetChallenges|hasOwnRule|helpUrl|\
    hiddenAtRest|isShed|misses|newPuzzle|notice|probe|probing|progress|question|redraw|resumeSubmit|\
    scope|secondsLeft|showRequired|silent|submitBlocked|sync|translate|translating|verify|watchId)$";

/// CSS custom properties whose names are shortened, to the letter at the same position. A cached
/// widget may load a newer lazy file, so only add to the end.
const INTERNAL_CSS: &str = "paper ink muted line outline box-line accent error success highlight \
    veil surface radius symbol columns text-scale";
/// Class names that are shortened, wherever one follows a dot or is a whole string. List only those that
/// no lazy file uses, and that begin no property's name.
const INTERNAL_CLASSES: &str = "suggested problem primary colour actions box-top box-left";
const LETTERS: &str = "etnriaoslcdupmhfgvbywkxzqj";

fn parse<'a>(allocator: &'a Allocator, source: &'a str) -> Result<Program<'a>> {
    let parsed = Parser::new(allocator, source, SourceType::mjs()).parse();
    match parsed.diagnostics.first() {
        Some(problem) => Err(problem.to_string().into()),
        None => Ok(parsed.program),
    }
}

/// Modules share one scope, so no top-level name may equal another, or a global that is in use.
pub fn check<'a>(modules: impl Iterator<Item = &'a Path>) -> Result<()> {
    let (mut declared, mut globals) = (BTreeMap::new(), BTreeMap::new());
    for path in modules {
        let (allocator, source, file) = (
            Allocator::default(),
            read(path)?,
            path.display().to_string(),
        );
        let program = parse(&allocator, &source).map_err(|error| format!("{file}: {error}"))?;
        // The bundler knows a module's statements only by how their line begins.
        for statement in program
            .body
            .iter()
            .filter(|one| one.is_module_declaration())
        {
            let (before, text) = source.split_at(statement.span().start as usize);
            let starts_line = before.is_empty() || before.ends_with('\n');
            if !starts_line || !(text.starts_with("import ") || text.starts_with("export ")) {
                return Err(format!(
                    "{file}: cannot bundle `{}`",
                    statement.span().source_text(&source)
                )
                .into());
            }
        }
        let scoping = SemanticBuilder::new()
            .build(&program)
            .semantic
            .into_scoping();
        for (name, &symbol) in scoping.get_bindings(scoping.root_scope_id()) {
            if !scoping.symbol_flags(symbol).is_import()
                && let Some(other) = declared.insert(name.to_string(), file.clone())
            {
                return Err(format!("{file}: `{name}` is also declared in {other}").into());
            }
        }
        for name in scoping.root_unresolved_references().keys() {
            globals.insert(name.to_string(), file.clone());
        }
    }
    for (name, user) in &globals {
        if let Some(owner) = declared.get(name) {
            return Err(format!("{owner}: `{name}` hides the global that {user} uses").into());
        }
    }
    Ok(())
}

pub fn script(source: &str) -> Result<String> {
    let allocator = Allocator::default();
    let mut program = parse(&allocator, source)?;
    let options = MinifierOptions {
        compress: Some(CompressOptions::smallest()),
        mangle_properties: Some(ManglePropertiesOptions::from_pattern(INTERNAL_PROPERTIES)?),
        ..MinifierOptions::default()
    };
    let minified = Minifier::new(options).minify(&allocator, &mut program);
    ConstToLet.visit_program(&mut program);
    // Annotations stay: they tell a site's bundler to leave our dynamic import alone.
    let comments = CommentOptions {
        annotation: true,
        ..CommentOptions::disabled()
    };
    let code = Codegen::new()
        .with_options(CodegenOptions {
            comments,
            ..CodegenOptions::minify()
        })
        .with_scoping(minified.scoping)
        .with_private_member_mappings(minified.class_private_mappings)
        .build(&program)
        .code;
    let mut code = code.replace("/* @__PURE__ */ ", "");
    for (name, letter) in INTERNAL_CSS.split(' ').zip(LETTERS.chars()) {
        code = code.replace(&format!("--{name}"), &format!("--{letter}"));
    }
    code = double_quote(&code)?;
    for (name, letter) in INTERNAL_CLASSES.split(' ').zip(LETTERS.chars()) {
        code = code
            .replace(&format!(".{name}"), &format!(".{letter}"))
            .replace(&format!("\"{name}\""), &format!("\"{letter}\""));
    }
    Ok(code)
}

/// oxc keeps `const` at the top level and has `let` elsewhere, but one keyword compresses better.
struct ConstToLet;

impl VisitMut<'_> for ConstToLet {
    fn visit_variable_declaration(&mut self, declaration: &mut VariableDeclaration) {
        if declaration.kind.is_const() {
            declaration.kind = VariableDeclarationKind::Let;
        }
    }
}

/// oxc prints every string in backticks, but Brotli's dictionary knows double quotes.
fn double_quote(code: &str) -> Result<String> {
    struct Quotes(Vec<u8>);
    impl Visit<'_> for Quotes {
        fn visit_template_literal(&mut self, literal: &TemplateLiteral) {
            let text = &mut self.0[literal.span.start as usize..literal.span.end as usize];
            if literal.expressions.is_empty() && !text.contains(&b'"') && !text.contains(&b'\n') {
                (text[0], text[text.len() - 1]) = (b'"', b'"');
            }
            walk::walk_template_literal(self, literal);
        }
    }
    let mut quotes = Quotes(code.into());
    quotes.visit_program(&parse(&Allocator::default(), code)?);
    Ok(String::from_utf8(quotes.0)?)
}
