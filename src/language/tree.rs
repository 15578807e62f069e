//! An expression as it was written.

use smallvec::SmallVec;

use crate::base::number::Number;
use crate::base::source::{Name, Span};
use crate::language::dice::{Die, Modifier};
use crate::value::Value;

#[derive(Clone, Debug)]
pub struct Expression {
    pub form: Form,
    pub span: Span,
    /// Levels of nesting, kept so that later stages can recurse safely.
    pub height: u16,
}

#[derive(Clone, Debug)]
pub enum Form {
    Null,
    Bool(bool),
    Number(Number),
    Text(String),
    Name(String),
    /// `@name`
    Table(String),
    Dice(Box<DiceTerm>),
    List(Vec<Expression>),
    Record(Vec<(Expression, Expression)>),
    /// A cell such as `one of {2d6} trolls`.
    Template(Vec<Expression>),
    /// `[item for ...]`, or with a key `{key: item for ...}`.
    Comprehension {
        key: Option<Box<Expression>>,
        item: Box<Expression>,
        clauses: Vec<Clause>,
    },
    /// `target[keys]`, and `target.field` with the field as text.
    Index(Box<Expression>, Vec<Expression>),
    /// A function, or if the name starts with `@`, a table that is chosen by a value.
    Call(Box<Name>, Vec<Expression>),
    Negate(Box<Expression>),
    Not(Box<Expression>),
    Binary(Operator, Box<[Expression; 2]>),
    /// Condition, then, else.
    If(Box<[Expression; 3]>),
    /// The value that is named, then the body.
    Let(Box<Name>, Box<[Expression; 2]>),
    /// Stands in for something already reported, so that it causes no further reports.
    Broken,
}

#[derive(Clone, Debug)]
pub enum Clause {
    For(Name, Expression),
    If(Expression),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    NotIn,
    Add,
    Subtract,
    Multiply,
    Divide,
}

#[derive(Clone, Debug)]
pub struct DiceTerm {
    pub count: Amount,
    pub sides: Sides,
    pub modifiers: SmallVec<[Modifier<Amount>; 1]>,
}

#[derive(Clone, Debug)]
pub enum Sides {
    Known(Die),
    Computed(Box<Expression>),
}

/// A number within a dice term.
#[derive(Clone, Debug)]
pub enum Amount {
    Known(i64),
    Computed(Box<Expression>),
}

impl Amount {
    fn computed(&self) -> Option<&Expression> {
        if let Amount::Computed(expression) = self { Some(expression) } else { None }
    }

    fn known(&self) -> Option<i64> {
        if let Amount::Known(number) = self { Some(*number) } else { None }
    }
}

impl DiceTerm {
    /// The dice, unless one of the term's numbers is only known during a run.
    pub fn known(&self) -> Option<crate::base::problem::Fallible<crate::language::dice::Dice>> {
        let Sides::Known(die) = &self.sides else { return None };
        if self.modifiers.iter().any(|modifier| matches!(modifier, Modifier::Select(_, Amount::Computed(_)))) {
            return None;
        }
        let modifiers = self.modifiers.iter().flat_map(|modifier| modifier.try_map(|amount| amount.known().ok_or(())));
        Some(crate::language::dice::Dice::new(self.count.known()?, die.clone(), modifiers))
    }
}

impl Expression {
    pub fn new(form: Form, span: Span) -> Self {
        let mut expression = Self { form, span, height: 0 };
        let mut tallest = 0;
        expression.for_each_child(|child| tallest = tallest.max(child.height));
        // Each clause is a loop within the one before it.
        let clauses = if let Form::Comprehension { clauses, .. } = &expression.form { clauses.len() } else { 0 };
        expression.height = tallest.saturating_add(u16::try_from(clauses + 1).unwrap_or(u16::MAX));
        expression
    }

    pub fn for_each_child<'a>(&'a self, mut visit: impl FnMut(&'a Expression)) {
        match &self.form {
            Form::Null
            | Form::Bool(_)
            | Form::Number(_)
            | Form::Text(_)
            | Form::Name(_)
            | Form::Table(_)
            | Form::Broken => {}
            Form::Dice(term) => {
                term.count.computed().into_iter().for_each(&mut visit);
                if let Sides::Computed(sides) = &term.sides {
                    visit(sides);
                }
                for modifier in &term.modifiers {
                    if let Modifier::Select(_, Amount::Computed(amount)) = modifier {
                        visit(amount);
                    }
                }
            }
            Form::List(items) | Form::Template(items) | Form::Call(_, items) => items.iter().for_each(visit),
            Form::Record(fields) => fields.iter().flat_map(|(key, value)| [key, value]).for_each(visit),
            Form::Comprehension { key, item, clauses } => {
                let lists = clauses.iter().map(|(Clause::For(_, part) | Clause::If(part))| part);
                lists.chain(key.as_deref()).chain([&**item]).for_each(visit);
            }
            Form::Index(target, keys) => std::iter::once(&**target).chain(keys).for_each(visit),
            Form::Negate(operand) | Form::Not(operand) => visit(operand),
            Form::Binary(_, parts) | Form::Let(_, parts) => parts.iter().for_each(visit),
            Form::If(parts) => parts.iter().for_each(visit),
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Form::Text(text) = &self.form { Some(text) } else { None }
    }

    pub fn is_text(&self, other: &str) -> bool {
        self.text().is_some_and(|text| crate::base::text::same(text, other))
    }

    /// For `@skills_(career)`: how the names of the tables start, and the value that ends one.
    pub fn chosen_table(&self) -> Option<(&str, &Expression)> {
        let Form::Call(name, arguments) = &self.form else { return None };
        name.text.strip_prefix('@').zip(arguments.first())
    }

    pub fn is_table(&self) -> bool {
        matches!(self.form, Form::Table(_)) || self.chosen_table().is_some()
    }

    /// The value of an expression that is plain data, with nothing to work out.
    pub fn literal(&self) -> Option<Value> {
        Some(match &self.form {
            Form::Null => Value::Null,
            Form::Bool(flag) => Value::Bool(*flag),
            Form::Number(number) => Value::Number(*number),
            Form::Text(text) => text.as_str().into(),
            Form::List(items) => Value::List(items.iter().map(Self::literal).collect::<Option<_>>()?),
            Form::Record(fields) => {
                let field = |(key, value): &(Self, Self)| Some((key.literal()?.to_string().into(), value.literal()?));
                Value::Record(fields.iter().map(field).collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }
}
