//! Questions as plain lines, for a pipe, a script or a screen reader.

use std::io::{self, BufRead, Read};

use rollbook::tooling::{faces, printable};
use rollbook::{Answer, Player, Question, Value};

use super::{options, prompt, so_far, tell, tell_news};

/// Input that is this far from making sense is not coming from a person.
const MOST_MISTAKES: usize = 20;
const LONGEST_LINE: u64 = 10_000;

pub struct Lines;

impl Player for Lines {
    fn answer(&mut self, question: &Question) -> Answer {
        tell_news(question);
        tell(wording(question));
        for _ in 0..MOST_MISTAKES {
            let mut line = Vec::new();
            if io::stdin().lock().take(LONGEST_LINE).read_until(b'\n', &mut line).unwrap_or(0) == 0 {
                tell("The input has ended, so the procedure decides the rest.");
                return Answer::Finish;
            }
            let line = String::from_utf8_lossy(&line);
            let line = printable(line.trim());
            match read(question, &line) {
                Some(answer) => return answer,
                None => tell(format_args!("`{line}` is not one of the answers. {}", hint(question))),
            }
        }
        Answer::Quit
    }
}

fn wording(question: &Question) -> String {
    // Beside options that are numbers, numbers for the options would only mislead.
    let is_numbered = question.options.iter().all(|(option, _)| option.to_string().parse::<usize>().is_err());
    let option = |(at, option): (usize, String)| {
        let number = if is_numbered { format!("{:>3}. ", at + 1) } else { "  - ".to_owned() };
        format!("{number}{option}{}", if question.default == Some(at) { "  [default]" } else { "" })
    };
    let options = options(question).enumerate().map(option);
    [prompt(question)]
        .into_iter()
        .chain(so_far(question))
        .chain(options)
        .chain([hint(question)])
        .collect::<Vec<_>>()
        .join("\n")
}

fn hint(question: &Question) -> String {
    if let Some(dice) = &question.dice {
        let (faces, back) = (dice.faces(), if question.may_go_back { "`back`, " } else { "" });
        let wanted = if dice.count == 1 { "the face".to_owned() } else { format!("{} faces", dice.count) };
        return format!(
            "Type {wanted} ({faces}), nothing to have it rolled, `rest` to have all the rest rolled, {back}or `quit`."
        );
    }
    let ways = [
        (!question.options.is_empty(), "an option"),
        (question.open, "your own words"),
        (question.default.is_some(), "nothing for the default"),
        (question.may_stop, if question.default.is_some() { "`done`" } else { "nothing or `done` for no more" }),
        (question.may_go_back, "`back`"),
    ];
    let ways: Vec<&str> = ways.into_iter().filter_map(|(is_open, way)| is_open.then_some(way)).collect();
    format!("Type {}, `finish` or `quit`.", ways.join(", "))
}

/// An option's name comes first, so that one called `Back` or `12` can be had.
fn read(question: &Question, line: &str) -> Option<Answer> {
    let named = |(option, _): &(Value, _)| {
        [option.to_string(), Question::name(option)].iter().any(|name| Value::from(&**name).same(&line.into()))
    };
    if let Some(at) = question.options.iter().position(named).filter(|_| !line.is_empty()) {
        return Some(Answer::Option(at));
    }
    let lower = line.to_lowercase();
    match (&*lower, line.parse::<usize>()) {
        ("", _) => question.default.map(Answer::Option).or(question.may_stop.then_some(Answer::Done)),
        ("done", _) => question.may_stop.then_some(Answer::Done),
        ("back", _) => question.may_go_back.then_some(Answer::Back),
        ("finish", _) => Some(Answer::Finish),
        ("quit", _) => Some(Answer::Quit),
        ("rest", _) if question.dice.is_some() => Some(Answer::RollTheRest),
        _ if question.dice.is_some() => faces(line).ok().map(Answer::Faces).filter(|faces| question.allows(faces)),
        (_, Ok(number)) if (1..=question.options.len()).contains(&number) => Some(Answer::Option(number - 1)),
        _ if question.open => Some(Answer::Words(line.to_owned())),
        (_, Ok(_)) => None,
        _ => {
            let mut begun =
                options(question).enumerate().filter(|(_, option)| option.to_lowercase().starts_with(&lower));
            begun.next().filter(|_| begun.next().is_none()).map(|(at, _)| Answer::Option(at))
        }
    }
}
