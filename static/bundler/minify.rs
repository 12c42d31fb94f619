//! Makes scripts and style sheets small.

use oxc::allocator::Allocator;
use oxc::ast::ast::Program;
use oxc::codegen::{Codegen, CodegenOptions, CommentOptions};
use oxc::minifier::{CompressOptions, Minifier, MinifierOptions};
use oxc::parser::Parser;
use oxc::span::SourceType;

use crate::Result;

pub fn parse<'a>(allocator: &'a Allocator, source: &'a str) -> Result<Program<'a>> {
    let parsed = Parser::new(allocator, source, SourceType::mjs()).parse();
    match parsed.diagnostics.first() {
        Some(problem) => Err(problem.to_string().into()),
        None => Ok(parsed.program),
    }
}

pub fn script(source: &str) -> Result<String> {
    let allocator = Allocator::default();
    let mut program = parse(&allocator, source)?;
    let options = MinifierOptions {
        compress: Some(CompressOptions::smallest()),
        ..MinifierOptions::default()
    };
    let minified = Minifier::new(options).minify(&allocator, &mut program);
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
    Ok(code.replace("/* @__PURE__ */", ""))
}

/// Drops comments and needless white space. It does not know strings: ours hold neither.
pub fn style(source: &str) -> String {
    let mut pieces = source.split("/*");
    let mut bare = pieces.next().unwrap_or_default().to_owned();
    bare.extend(pieces.filter_map(|piece| Some(piece.split_once("*/")?.1)));

    let mut css = String::new();
    for word in bare.split_whitespace() {
        let joins = css.ends_with(['{', '}', ';', ':', ',', '>', '(', '/'])
            || word.starts_with(['{', '}', '>', ')', '/', '!']);
        if !joins && !css.is_empty() {
            css.push(' ');
        }
        css.push_str(word);
    }
    css.replace(";}", "}")
}
