//! Every name that an expression can use, for an index or for completion.

use indexmap::IndexMap;
use serde::Serialize;

use crate::api::Rulebook;
use crate::base::source::Name;
use crate::program::builtins::BUILTINS;

/// A table, step or function.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Named {
    /// Which of those it is.
    pub sort: Sort,
    /// A table's has no `@`.
    pub name: String,
    /// What picks a table's row, or a call of a function.
    pub usage: String,
    /// One line about it.
    pub description: Option<String>,
    /// Where it is defined. A built-in function has no file.
    pub file: Option<String>,
    /// The files that add to a table or change it.
    pub changed_in: Vec<String>,
}

/// What a [`Named`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Sort {
    /// A table that is rolled on.
    Rolled,
    /// A table that is only looked up.
    Lookup,
    /// A step.
    Step,
    /// A function, of the rules or built in.
    Function,
}

impl Rulebook {
    /// The names in the procedure and in those that it calls, each once, and then the built-in functions.
    pub fn names(&self) -> Vec<Named> {
        let mut all = Vec::new();
        for (view, _) in self.views() {
            let file = |source| view.sources.get(source).name.to_string();
            let named = |sort, name: &Name, usage, description: &Option<Name>| Named {
                sort,
                name: name.text.clone(),
                usage,
                description: description.as_ref().map(|line| line.text.clone()),
                file: Some(file(name.span.source)),
                changed_in: Vec::new(),
            };
            // Only the copies that `again` makes have a space.
            for table in view.procedure.tables.values().filter(|table| !table.name.text.contains(' ')) {
                let sort = if table.is_rolled() { Sort::Rolled } else { Sort::Lookup };
                let changed_in = table.changes.iter().map(|span| file(span.source)).collect();
                all.push(Named { changed_in, ..named(sort, &table.name, view.how(table), &table.description) });
            }
            all.extend(view.procedure.steps.iter().map(|step| named(Sort::Step, &step.name, String::new(), &None)));
            all.extend(view.procedure.functions.values().map(|function| {
                named(Sort::Function, &function.name, super::steps::usage(function), &function.description)
            }));
        }
        all.extend(BUILTINS.iter().map(|builtin| Named {
            sort: Sort::Function,
            name: builtin.usage.split('(').next().unwrap_or_default().to_owned(),
            usage: builtin.usage.to_owned(),
            description: None,
            file: None,
            changed_in: Vec::new(),
        }));
        let mut distinct = IndexMap::new();
        all.into_iter().for_each(|named| _ = distinct.entry((named.sort, named.name.clone())).or_insert(named));
        distinct.into_values().collect()
    }
}
