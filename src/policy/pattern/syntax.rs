//! Turns a pattern into the form that the engine compiles.
//!
//! regex-syntax's own translator will not do, for two reasons:
//! - The engine would try every alternative at each character, so the cost would grow with a list
//!   of names. Here, alternatives share their common start, as in a trie.
//! - The translator's modes are all Unicode or all bytes. In a rule, `.` and classes match whole characters,
//!   while `(?i)`, `\w` and `\b` know only ASCII.

use std::collections::BTreeMap;

use regex_syntax::ast::{
    self, Ast, ClassSet, ClassSetItem as Item, Flag, RepetitionKind, RepetitionRange,
};
use regex_syntax::hir::translate::TranslatorBuilder;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Dot, Hir, HirKind, Repetition};

/// Few names still agree after this many characters, and the engine recurses once for each.
const SHARED_CHARS: usize = 6;
const UNSUPPORTED: &str =
    "Unicode classes, nested classes and operations on classes are not supported";

/// Expressions that must match one after the other.
type Sequence = Vec<Hir>;

pub fn parse(text: &str) -> Result<Hir, String> {
    let ast = ast::parse::Parser::new()
        .parse(text)
        .map_err(|error| error.kind().to_string())?;
    Ok(any_of(alternatives(&ast, &mut false)?, SHARED_CHARS))
}

/// Groups capture nothing, since a rule asks only whether there is a match. The flags about line
/// breaks are ignored, since a header has none.
fn alternatives(ast: &Ast, ignores_case: &mut bool) -> Result<Vec<Sequence>, &'static str> {
    let case_flag = |flags: &ast::Flags| flags.flag_state(Flag::CaseInsensitive);
    let single = match ast {
        Ast::Alternation(all) => {
            let each = all.asts.iter().map(|ast| alternatives(ast, ignores_case));
            return Ok(each.collect::<Result<Vec<_>, _>>()?.concat());
        }
        Ast::Group(group) => {
            let mut inside = group.flags().and_then(case_flag).unwrap_or(*ignores_case);
            return alternatives(&group.ast, &mut inside);
        }
        Ast::Concat(all) => {
            let mut sequence = Sequence::new();
            for ast in &all.asts {
                match alternatives(ast, ignores_case)? {
                    mut one if one.len() == 1 => sequence.append(&mut one[0]),
                    several => sequence.push(any_of(several, SHARED_CHARS)),
                }
            }
            return Ok(vec![sequence]);
        }
        Ast::Flags(set) => {
            *ignores_case = case_flag(&set.flags).unwrap_or(*ignores_case);
            return Ok(vec![Sequence::new()]);
        }
        Ast::Repetition(repeated) => {
            let (min, max) = match repeated.op.kind {
                RepetitionKind::ZeroOrOne => (0, Some(1)),
                RepetitionKind::ZeroOrMore => (0, None),
                RepetitionKind::OneOrMore => (1, None),
                RepetitionKind::Range(RepetitionRange::Exactly(count)) => (count, Some(count)),
                RepetitionKind::Range(RepetitionRange::AtLeast(min)) => (min, None),
                RepetitionKind::Range(RepetitionRange::Bounded(min, max)) => (min, Some(max)),
            };
            let repeated = alternatives(&repeated.ast, ignores_case)?;
            let sub = Box::new(any_of(repeated, SHARED_CHARS));
            Hir::repetition(Repetition {
                min,
                max,
                greedy: true,
                sub,
            })
        }
        Ast::Empty(_) | Ast::Assertion(_) => in_ascii_mode(ast)?,
        Ast::Dot(_) => Hir::dot(Dot::AnyChar),
        Ast::Literal(literal) => class(range(literal.c, literal.c), *ignores_case, false),
        Ast::ClassPerl(perl) => class(members(&Item::Perl(*perl.clone()))?, false, false),
        Ast::ClassBracketed(bracketed) => match &bracketed.kind {
            ClassSet::Item(item) => class(members(item)?, *ignores_case, bracketed.negated),
            ClassSet::BinaryOp(_) => return Err(UNSUPPORTED),
        },
        Ast::ClassUnicode(_) => return Err(UNSUPPORTED),
    };
    Ok(vec![vec![single]])
}

/// Writes `abc|abd` as `a(b(c|d))`, down to `depth`.
fn any_of(sequences: Vec<Sequence>, depth: usize) -> Hir {
    if depth == 0 || sequences.len() == 1 {
        return Hir::alternation(sequences.into_iter().map(Hir::concat).collect());
    }
    // The key is the first expression as text, since `Hir` has neither an order nor a hash.
    let mut by_start = BTreeMap::<String, (Hir, Vec<Sequence>)>::new();
    for sequence in sequences {
        let mut rest = sequence.into_iter();
        let start = rest.next().unwrap_or_else(Hir::empty);
        let (_, rests) = by_start
            .entry(start.to_string())
            .or_insert((start, Vec::new()));
        rests.push(rest.collect());
    }
    let branch = |(start, rests)| Hir::concat(vec![start, any_of(rests, depth - 1)]);
    Hir::alternation(by_start.into_values().map(branch).collect())
}

fn class(mut members: ClassUnicode, ignores_case: bool, is_negated: bool) -> Hir {
    if ignores_case {
        let mut ascii = range('A', 'z');
        ascii.intersect(&members);
        for letter in ascii.iter().flat_map(|range| range.start()..=range.end()) {
            for case in [letter.to_ascii_uppercase(), letter.to_ascii_lowercase()] {
                members.push(ClassUnicodeRange::new(case, case));
            }
        }
    }
    if is_negated {
        members.negate();
    }
    Hir::class(Class::Unicode(members))
}

fn members(item: &Item) -> Result<ClassUnicode, &'static str> {
    match item {
        Item::Literal(literal) => Ok(range(literal.c, literal.c)),
        Item::Range(ends) => Ok(range(ends.start.c, ends.end.c)),
        Item::Perl(_) | Item::Ascii(_) => named_class(item),
        Item::Union(union) => {
            let mut ranges = Vec::new();
            for item in &union.items {
                ranges.extend(members(item)?.iter());
            }
            Ok(ClassUnicode::new(ranges))
        }
        _ => Err(UNSUPPORTED),
    }
}

/// A class such as `\w` or `[:^alpha:]`.
fn named_class(item: &Item) -> Result<ClassUnicode, &'static str> {
    let bracketed = Ast::class_bracketed(ast::ClassBracketed {
        span: *item.span(),
        negated: false,
        kind: ClassSet::Item(item.clone()),
    });
    let HirKind::Class(Class::Bytes(bytes)) = in_ascii_mode(&bracketed)?.into_kind() else {
        return Err(UNSUPPORTED);
    };
    // A negated class ends at the last byte, which stands for the last character.
    let end = |byte| match byte {
        u8::MAX => char::MAX,
        _ => byte.into(),
    };
    let ranges = bytes
        .iter()
        .map(|range| ClassUnicodeRange::new(range.start().into(), end(range.end())));
    Ok(ClassUnicode::new(ranges))
}

fn in_ascii_mode(ast: &Ast) -> Result<Hir, &'static str> {
    let mut translator = TranslatorBuilder::new().unicode(false).utf8(false).build();
    translator.translate("", ast).map_err(|_| UNSUPPORTED)
}

fn range(first: char, last: char) -> ClassUnicode {
    ClassUnicode::new([ClassUnicodeRange::new(first, last)])
}
