//! Rolling on tables and looking them up.

use smallvec::SmallVec;

use super::{Chances, Client, Event, Machine, Scope};
use crate::base::limits;
use crate::base::problem::{Fact, Fallible, Problem};
use crate::base::text;
use crate::program::builtins::too_few;
use crate::program::{NodeId, NumberIndex, Operation, Pattern, Read, Table};
use crate::value::{Arena, Datum, Fields, Seen};

/// The one column that is wanted: its name, and its position if that is known.
type Column = Option<(Datum, Option<u32>)>;

impl<'p, C: Client> Machine<'p, C> {
    /// `passed` is the column wanted by a table whose row is this whole read.
    #[inline(never)]
    pub(super) fn read(&mut self, read: &Read, passed: Column) -> Fallible<Datum> {
        let table = self.program.table(read.table);
        let (row, key) = match *read.keys {
            [] => {
                let key = self.roll_key(table)?;
                (self.row_of_roll(read.table, key)?, key)
            }
            [key] if table.patterns.is_empty() => {
                let key = self.evaluate(key)?;
                (self.settle(read.table, self.find_row(table, key), &[key])?, key)
            }
            _ => self.match_row(read)?,
        };
        if let Some(value) = read.position.and_then(|position| self.constant_cell(table, row, position)) {
            return Ok(value);
        }
        let column = match read.column {
            Some(column) => Some((self.evaluate(column)?, read.position)),
            None => passed,
        };
        self.cell(table, row, key, column)
    }

    /// Rolls until the result is not one to roll again. For a list, that is the row's number.
    #[inline]
    fn roll_key(&mut self, table: &Table) -> Fallible<Datum> {
        if self.context.at_highest
            && let Some(top) = table.top
        {
            return Ok(Datum::Whole(top));
        }
        if table.rolls_again { self.roll_key_again(table) } else { self.roll_once(table) }
    }

    #[inline(never)]
    fn roll_key_again(&mut self, table: &Table) -> Fallible<Datum> {
        let key = C::until(self, |machine| {
            let key = machine.roll_once(table)?;
            let row = if let Datum::Whole(number) = key { table.numbers.row(number) } else { None };
            let again = row.is_some_and(|row| row == NumberIndex::AGAIN || table.rows[row as usize].rolls_again);
            if again {
                machine.note(Event::RowAgain);
            }
            Ok(Some(key).filter(|_| !again))
        });
        key?.ok_or_else(|| {
            let problem = Problem::new(format!(
                "table `{}` was rolled again {} times and never finished",
                table.name,
                limits::ATTEMPTS
            ));
            problem.at(table.span).help("give it a row that does not roll again")
        })
    }

    #[inline]
    fn roll_once(&mut self, table: &Table) -> Fallible<Datum> {
        match (table.roll, &table.chances) {
            // A count needs one number from each row, not a billion faces.
            (Some(_), Some(chances)) if C::EVERY_PATH && !table.names_key && !table.rolls_again => {
                let row = C::row(self, Chances::Running(chances))?;
                Ok(Datum::Whole(table.rows[row].rolls.unwrap_or_default().0))
            }
            (Some(roll), _) => match &self.program.node(roll).operation {
                Operation::Dice(dice) => self.roll(dice, roll).map(Datum::Whole),
                _ => self.evaluate(roll),
            },
            (None, chances) => {
                let chances = chances.as_deref().map_or(Chances::Even(table.listed().len()), Chances::Running);
                if chances.len() == 0 {
                    return Err(
                        Problem::new(format!("table `{}` has no rows to roll", table.name)).help("give it some `rows`")
                    );
                }
                Ok(Datum::Whole(self.pick_row(chances)? as i64 + 1))
            }
        }
    }

    #[inline]
    fn row_of_roll(&mut self, table: u32, key: Datum) -> Fallible<u32> {
        self.settle(table, self.find_row(self.program.table(table), key), &[key])
    }

    #[inline(always)]
    fn find_row(&self, table: &Table, key: Datum) -> Option<u32> {
        match key {
            Datum::Whole(number) => table.numbers.row(number).filter(|&row| row != NumberIndex::AGAIN),
            Datum::Symbol(name) => table.names.get(&name.folded()).copied().or_else(|| self.row_of_digits(table, key)),
            _ => self.find_odd_row(table, key),
        }
    }

    #[inline(never)]
    fn find_odd_row(&self, table: &Table, key: Datum) -> Option<u32> {
        let named = |name: &str| table.names.get(&self.arena.symbols.find(&text::fold(name))?.folded()).copied();
        match key {
            // A fraction belongs to a row only if it lies within the row's range.
            _ if key.is_number() => {
                let number = self.arena.as_number(key)?;
                let below = self.find_row(table, Datum::Whole(number.floor()));
                below
                    .filter(|_| below == self.find_row(table, Datum::Whole(number.ceil())))
                    .or_else(|| named(&number.to_string()))
            }
            Datum::True | Datum::False => named(if key == Datum::True { "true" } else { "false" }),
            _ => self.arena.as_str(key).and_then(named).or_else(|| self.row_of_digits(table, key)),
        }
    }

    /// The keys of a record are text, even those that began as numbers.
    #[inline(never)]
    fn row_of_digits(&self, table: &Table, key: Datum) -> Option<u32> {
        self.find_row(table, Datum::Whole(self.arena.as_str(key)?.parse().ok()?))
    }

    /// The row that was found, or `otherwise`, or the error.
    #[inline]
    fn settle(&mut self, table: u32, found: Option<u32>, keys: &[Datum]) -> Fallible<u32> {
        let row = found.or(self.program.table(table).otherwise).ok_or_else(|| self.no_row(table, keys))?;
        self.note(Event::Row { table, row, keys });
        Ok(row)
    }

    #[inline(never)]
    fn match_row(&mut self, read: &Read) -> Fallible<(u32, Datum)> {
        let table = self.program.table(read.table);
        self.with_all(&read.keys, |machine, keys| {
            let found = machine.first_match(table, keys);
            machine.work.spend(found.map_or(table.rows.len() as u64, u64::from) / 2)?;
            let row = machine.settle(read.table, found, keys)?;
            Ok((row, if table.names_key && keys.len() > 1 { Datum::List(machine.arena.list(keys)?) } else { keys[0] }))
        })
    }

    fn first_match(&self, table: &Table, keys: &[Datum]) -> Option<u32> {
        let fits = |pattern: &Pattern, key: Datum| match (pattern, key) {
            (Pattern::Any, _) => true,
            (Pattern::Among(numbers, _), Datum::Whole(number)) => numbers.contains(number),
            (Pattern::Among(numbers, values), _) => {
                let within =
                    |number: crate::Number| numbers.contains(number.floor()) && numbers.contains(number.ceil());
                values.iter().any(|&value| self.arena.equal(value, key))
                    || self.arena.as_number(key).is_some_and(within)
            }
        };
        let matches = |(pattern, &key): (&Pattern, &Datum)| match key {
            Datum::Unknown(key) if C::EVERY_PATH => {
                self.arena.tell_apart(key.roll(), |side| fits(pattern, self.arena.table(key)[side]).into())
                    == Datum::True
            }
            _ => fits(pattern, key),
        };
        table
            .patterns
            .chunks_exact(keys.len())
            .position(|patterns| patterns.iter().zip(keys).all(matches))
            .map(|row| row as u32)
    }

    /// The error that a lookup of these keys would give, without reading any cell.
    pub fn check_row(&self, index: u32, keys: &[Datum]) -> Fallible<()> {
        let table = self.program.table(index);
        let found =
            if table.patterns.is_empty() { self.find_row(table, keys[0]) } else { self.first_match(table, keys) };
        found.or(table.otherwise).map(drop).ok_or_else(|| self.no_row(index, keys))
    }

    #[cold]
    fn no_row(&self, table: u32, keys: &[Datum]) -> Problem {
        let table = self.program.table(table);
        let described: Vec<String> = keys.iter().map(|&key| self.arena.describe(key)).collect();
        let described = described.join(", ");
        let problem =
            Problem::new(format!("table `{}` has no row for {described}", table.name)).about(Fact::NoRow(described));
        let problem = problem.note(format!("the table is at {}", self.program.sources.place(table.span)));
        let names: Vec<&str> = table
            .names
            .values()
            .map(|&row| self.program.sources.text(table.rows[row as usize].span).trim_matches(['"', '\'']))
            .collect();
        let alike = |name| text::nearest(name, &names).filter(|nearest| text::is_slip(name, nearest));
        let add = "add that row, or give the table an `otherwise`";
        problem.help(match (keys, self.arena.as_str(keys[0]).and_then(alike)) {
            ([_], Some(nearest)) => format!("if `{nearest}` is meant, spell the two alike; if not, {add}"),
            ([Datum::Whole(number)], _) if table.numbers.row(*number).is_some() => {
                "that number is in `reroll`, and only a roll can be rolled again".to_owned()
            }
            ([key], _) if key.is_fraction() => "round the key with `floor`, `ceil` or `round`".to_owned(),
            _ => add.to_owned(),
        })
    }

    #[inline(always)]
    fn cell(&mut self, table: &Table, row: u32, key: Datum, column: Column) -> Fallible<Datum> {
        let row = &table.rows[row as usize];
        match (row.constant, column) {
            (Some(value), None) => Ok(value),
            (Some(value), Some((name, _))) => self.part(value, name),
            (None, _) => self.computed_cell(table, row.cell, key, column),
        }
    }

    /// One column of a row, if there is nothing in it to work out.
    #[inline]
    fn constant_cell(&self, table: &Table, row: u32, position: u32) -> Option<Datum> {
        let (row, position) = (&table.rows[row as usize], position as usize);
        match (row.constant, self.program.operation(row.cell)) {
            (Some(Datum::Record(fields)), _) if fields.keys() == table.columns => {
                Some(self.arena.item(fields.values(), position))
            }
            (_, Operation::Record(keys, cells)) if *keys == table.columns => self.program.constant(cells[position]),
            _ => None,
        }
    }

    #[inline(never)]
    fn computed_cell(&mut self, table: &Table, cell: NodeId, key: Datum, column: Column) -> Fallible<Datum> {
        let work = |machine: &mut Self| machine.nested(&table.name, |machine| machine.cell_column(table, cell, column));
        if table.names_key { self.with_locals(&[key], work) } else { work(self) }
    }

    /// Works out one column of a row and leaves the others unrolled.
    fn cell_column(&mut self, table: &Table, cell: NodeId, column: Column) -> Fallible<Datum> {
        let Some((name, position)) = column else { return self.evaluate(cell) };
        match self.program.operation(cell) {
            Operation::Record(keys, cells) => {
                let known = position.filter(|_| *keys == table.columns).map(|position| position as usize);
                let key = self.arena.key(name)?;
                match known.or_else(|| self.arena.position(*keys, key)) {
                    Some(at) => self.evaluate(cells[at]),
                    None => Err(self.arena.no_such_part(Datum::Record(Fields::new(*keys, *keys)), key)),
                }
            }
            Operation::Read(inner) if inner.column.is_none() && !C::EVERY_PATH => {
                let read = self.watched(Scope::Node(cell), |machine| machine.read(inner, Some((name, None))));
                read.map_err(|problem| problem.or_at(self.program.span(cell)))
            }
            _ => {
                let row = self.evaluate(cell)?;
                self.part(row, name)
            }
        }
    }

    #[inline(never)]
    pub(super) fn has_row(&mut self, table: u32, key: NodeId) -> Fallible<Datum> {
        let (table, key) = (self.program.table(table), self.evaluate(key)?);
        self.work.spend(table.patterns.len() as u64 / 2)?;
        Ok(if table.patterns.is_empty() { self.find_row(table, key) } else { self.first_match(table, &[key]) }
            .is_some()
            .into())
    }

    #[inline(never)]
    pub(super) fn cells(&mut self, table: u32) -> Fallible<Datum> {
        let (table, start) = (self.program.table(table), self.arena.pending.len());
        self.work.spend(table.rows.len() as u64)?;
        self.arena.check_length(table.rows.len())?;
        for row in 0..table.listed().len() as u32 {
            let cell = self.cell(table, row, Datum::Null, None)?;
            self.arena.pending.push(cell);
        }
        self.arena.collect(start).map(Datum::List)
    }

    #[inline(never)]
    pub(super) fn draw_rows(&mut self, index: u32, count: NodeId, node: NodeId) -> Fallible<Datum> {
        let (table, count) = (self.program.table(index), self.evaluate_as(count, Arena::need_count)?);
        let rollable = table.rollable.unwrap_or(table.rows.len());
        if count > rollable {
            return Err(too_few(count, rollable).note(format!(
                "table `{}` has {} that can come up",
                table.name,
                text::count(rollable, "row")
            )));
        }
        self.watched(Scope::Node(node), |machine| {
            let row_of =
                |machine: &Self, key| machine.find_row(table, key).map_or(Datum::Null, |row| Datum::Whole(row.into()));
            let start = machine.arena.pending.len();
            let keys = match machine.context.at_highest {
                true => highest_rolls(table, count)?,
                false => machine.different(count, |machine| machine.roll_key(table), row_of)?,
            };
            for key in keys {
                let row = machine.row_of_roll(index, key)?;
                let cell = machine.cell(table, row, key, None)?;
                machine.arena.pending.push(cell);
            }
            machine.arena.collect(start).map(Datum::List)
        })
    }

    /// Rolls `count` times, and again whenever the `identity` of a roll has come up before, as a referee would.
    pub(super) fn different(
        &mut self,
        count: usize,
        roll: impl Fn(&mut Self) -> Fallible<Datum>,
        identity: impl Fn(&Self, Datum) -> Datum,
    ) -> Fallible<SmallVec<[Datum; 8]>> {
        let (mut seen, mut drawn) = (Seen::default(), SmallVec::new());
        for _ in 0..count {
            let fresh = C::until(self, |machine| {
                Ok(Some(roll(machine)?)
                    .filter(|&rolled| seen.find(&machine.arena, identity(machine, rolled)).is_none()))
            })?;
            let fresh = fresh.ok_or_else(|| too_few(count, drawn.len()))?;
            seen.insert(&self.arena, identity(self, fresh));
            drawn.push(fresh);
        }
        Ok(drawn)
    }

    pub(super) fn pick_row(&mut self, chances: Chances) -> Fallible<usize> {
        match self.context.at_highest {
            true => Ok((0..chances.len()).rfind(|&at| chances.weight(at) > 0).unwrap_or(0)),
            false => C::row(self, chances),
        }
    }
}

/// The highest roll of each of the highest rows.
fn highest_rolls(table: &Table, count: usize) -> Fallible<SmallVec<[Datum; 8]>> {
    let mut rolls: Vec<i64> =
        table.rows.iter().filter(|row| !row.rolls_again).filter_map(|row| Some(row.rolls?.1)).collect();
    if rolls.len() < count {
        let problem = Problem::new(format!("the highest rows of table `{}` cannot be told from its die", table.name));
        return Err(problem.help("give it plain dice to roll, or remove the `maximum`"));
    }
    rolls.sort_unstable();
    Ok(rolls.into_iter().rev().take(count).map(Datum::Whole).collect())
}
