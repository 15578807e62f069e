//! Keeping a template from bringing the process down.
//!
//! The engine counts its instructions, but prints, compares and frees a value without regard to its depth or size,
//! and panics on a few misuses. A panic cannot be caught in a release build, so the compiled template is inspected, and
//! given a test after each instruction that can make a value grow.

use std::collections::BTreeMap;
use std::ops::Range;

use minijinja::machinery::{self, CodeGenerator, Instruction, Instructions, Token};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Value, ValueKind};
use minijinja::{AutoEscape, Environment, Error, ErrorKind, State};

use crate::base::limits;

/// The kind of a [`refusal`]. The engine itself has no use for it, as templates cannot include others.
pub const REFUSED: ErrorKind = ErrorKind::BadInclude;
/// Tests that no template can name: of any value, of one that goes into a namespace, and of a slice's step.
const TESTS: [&str; 3] = ["in-bounds", "can-be-kept", "can-be-a-step"];
/// Enough for the longest tag inside the longest chain of `elif`.
const STACK_BYTES: usize = 64 << 20;

type Fault = (Error, Option<Range<usize>>);

self_cell::self_cell!(
    pub struct Guarded {
        owner: String,
        #[covariant]
        dependent: Instructions,
    }
);

/// The mistake and its remedy, with a semicolon between them.
pub fn refusal(words: impl Into<String>) -> Error {
    Error::new(REFUSED, words.into())
}

pub fn environment() -> Environment<'static> {
    let mut environment = Environment::new();
    // A release has this off by default, and then blames a filter for the misspelt name before it.
    environment.set_debug(true);
    environment.set_fuel(Some(limits::TEMPLATE_WORK));
    environment.set_recursion_limit(100);
    for (name, depth) in [(TESTS[0], 0), (TESTS[1], 1)] {
        environment.add_test(name, move |state: &mut State, value: &Value| {
            let mut size = 0;
            measure(value, depth, &mut size)?;
            state.consume_fuel(size / 4).map(|()| true)
        });
    }
    environment.add_test(TESTS[2], |step: &Value| match step.as_i64() {
        Some(i64::MIN) => Err(refusal("this slice's step is too large; write a smaller one")),
        _ => Ok(true),
    });
    environment.add_function("range", |lower: isize, upper: Option<isize>, step: Option<isize>| {
        if [Some(lower), upper, step].iter().flatten().any(|number| number.unsigned_abs() > usize::MAX / 8) {
            return Err(refusal("this range's numbers are too large; write smaller ones"));
        }
        minijinja::functions::range(lower, upper, step)
    });
    environment
}

fn measure(value: &Value, depth: u64, size: &mut u64) -> Result<(), Error> {
    *size += 1 + value.as_str().filter(|_| depth > 0).map_or(0, |text| text.len() as u64 / 8);
    if *size > limits::VALUE_SIZE {
        return Err(ErrorKind::OutOfFuel.into());
    }
    let Some(object) = value.as_object() else { return Ok(()) };
    // These two change after they are measured, and a namespace could come to hold itself.
    if depth > 0 && ["::Namespace", "::Loop"].iter().any(|name| object.type_name().ends_with(name)) {
        return Err(refusal(
            "a namespace or `loop` cannot go inside another value; put in only the parts that you need",
        ));
    } else if depth > 2 * limits::VALUE_DEPTH {
        return Err(refusal("this value is nested too deeply; put its parts side by side in one list"));
    }
    for item in object.try_iter().into_iter().flatten() {
        if value.kind() == ValueKind::Map {
            measure(&value.get_item(&item)?, depth + 1, size)?;
        }
        measure(&item, depth + 1, size)?;
    }
    Ok(())
}

impl Guarded {
    pub fn compile(source: String) -> Result<Self, Fault> {
        let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build();
        let syntax = syntax.unwrap_or_default();
        check_chains(&source, syntax.clone())?;
        limits::maybe_grow(STACK_BYTES, STACK_BYTES, || {
            Self::try_new(source, |source| {
                let tree = machinery::parse(source, "template", syntax).map_err(|error| {
                    let range = error.range();
                    (error, range)
                })?;
                let mut generator = CodeGenerator::new("template", source);
                generator.compile_stmt(&tree);
                let mut instructions = generator.finish().0;
                check_loops(&instructions)?;
                add_tests(&mut instructions);
                Ok(instructions)
            })
        })
    }

    pub fn fill(&self, environment: &Environment, names: Value, escape: AutoEscape) -> Result<String, Error> {
        let (mut filled, blocks) = (String::new(), BTreeMap::new());
        limits::with_stack(|| {
            let mut output = machinery::make_string_output(&mut filled);
            machinery::eval(environment, self.borrow_dependent(), names, &blocks, &mut output, escape).map(drop)
        })?;
        if filled.len() > limits::TEMPLATE_BYTES { Err(ErrorKind::WriteFailure.into()) } else { Ok(filled) }
    }
}

fn refused_at(words: impl Into<String>, span: Option<machinery::Span>) -> Fault {
    (refusal(words), span.map(|span| span.start_offset as usize..span.end_offset as usize))
}

/// The parser bounds brackets and blocks, but not a chain such as `1 + 1 + ...`, which is just as deep a tree.
fn check_chains(source: &str, syntax: SyntaxConfig) -> Result<(), Fault> {
    // For each open bracket, the length of its longest item so far and of the present one. Items lie side by side.
    let (mut outer, mut longest, mut length, mut branches) = (Vec::new(), 0, 0, 0);
    for (token, span) in machinery::tokenize(source, false, syntax).map_while(Result::ok) {
        length += 1;
        match token {
            Token::VariableStart | Token::BlockStart => (outer, longest, length) = (Vec::new(), 0, 0),
            Token::Ident("elif") => branches += 1,
            Token::Comma => (longest, length) = (longest.max(length), 0),
            Token::ParenOpen | Token::BracketOpen | Token::BraceOpen => {
                outer.push((std::mem::take(&mut longest), std::mem::take(&mut length)));
            }
            Token::ParenClose | Token::BracketClose | Token::BraceClose => {
                let (longest_outside, before) = outer.pop().unwrap_or_default();
                (longest, length) = (longest_outside, before + longest.max(length));
            }
            _ => {}
        }
        if branches.max(length + outer.iter().map(|(_, before)| before).sum::<usize>()) > limits::TEMPLATE_CHAIN {
            return Err(refused_at("this chain is too long for a template; use a list or a loop", Some(span)));
        }
    }
    Ok(())
}

fn check_loops(instructions: &Instructions) -> Result<(), Fault> {
    use Instruction::*;
    let all = || (0..).map_while(|at| Some((at, instructions.get(at)?)));
    let mut open_blocks = vec![0];
    for (at, instruction) in all() {
        let change = match instruction {
            PushLoop(_) | PushWith | PushAutoEscape | BeginCapture(_) => 1,
            PopLoopFrame | PopFrame | PopAutoEscape | EndCapture => -1,
            _ => 0,
        };
        open_blocks.push(open_blocks[at as usize] + change);
    }
    for (at, instruction) in all() {
        let words = match instruction {
            Jump(to) if open_blocks.get(*to as usize) != open_blocks.get(at as usize) => {
                "`break` and `continue` cannot leave any block but `if`; move this out of the block that it is in"
            }
            CallMethod("cycle", None | Some(1)) => "`cycle` has no values; write `loop.cycle('odd', 'even')`",
            _ => continue,
        };
        return Err(refused_at(words, (0..=at).rev().find_map(|at| instructions.get_span(at))));
    }
    Ok(())
}

/// Each instruction that needs a test becomes a jump to a copy of itself beside that test, so no other has to move.
fn add_tests(instructions: &mut Instructions) {
    use Instruction::*;
    let end = instructions.add(Jump(u32::MAX));
    for at in 0..end {
        let Some(instruction) = instructions.get_mut(at) else { break };
        let (test, is_before) = match instruction {
            BuildList(_) | BuildTuple(_) | BuildMap(_) | Add | Mul | ApplyFilter(..) | CallFunction(..) => {
                (TESTS[0], false)
            }
            Eq | Ne | Gt | Gte | Lt | Lte | In | CompareAndPreserve(_) | PerformTest(..) => (TESTS[0], true),
            SetAttr(_) => (TESTS[1], true),
            Slice => (TESTS[2], true),
            _ => continue,
        };
        let moved = std::mem::replace(instruction, DupTop);
        let mut copy = vec![DupTop, PerformTest(test, Some(1), !0), DiscardTop];
        if matches!(moved, SetAttr(_)) {
            // The value lies under its namespace.
            copy.insert(0, Swap);
            copy.push(Swap);
        }
        copy.insert(if is_before { copy.len() } else { 0 }, moved);
        copy.push(Jump(at + 1));
        let (span, line) = (instructions.get_span(at), instructions.get_line(at).unwrap_or(1) as u16);
        let mut add = |instruction| match span {
            Some(span) => instructions.add_with_span(instruction, span),
            None => instructions.add_with_line(instruction, line),
        };
        let places: Vec<u32> = copy.into_iter().map(&mut add).collect();
        instructions.get_mut(at).into_iter().for_each(|instruction| *instruction = Jump(places[0]));
    }
}
