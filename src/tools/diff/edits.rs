//! The tables, functions and steps that differ, line by line.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Both;
use crate::base::matching::stretches;
use crate::load::document::StepKey;
use crate::tools::outline::{Item, Row, Subject};

fn is_cosmetic(key: &str) -> bool {
    StepKey::named(key).is_some_and(|key| StepKey::COSMETIC.contains(&key))
}

#[derive(Debug)]
pub struct Edit {
    pub heading: String,
    /// Absent on the side that lacks the item.
    pub subjects: Both<Option<Subject>>,
    /// It is a step that has a new place among the others.
    pub is_moved: bool,
    /// Each as `key = value`, with the side that has it.
    pub keys: Vec<(usize, String)>,
    pub rows: Vec<RowEdit>,
    pub can_alter_values: bool,
}

#[derive(Debug)]
pub struct RowEdit {
    /// The side that has the row. If both do, only its chance differs.
    pub side: Option<usize>,
    pub key: String,
    pub cells: String,
    pub chances: Both<Option<f64>>,
}

pub fn between(old: &[Item], new: &[Item]) -> Vec<Edit> {
    let [olds, news] =
        [old, new].map(|items| items.iter().map(|item| (&*item.heading, item)).collect::<FxHashMap<_, _>>());
    let moved = moved_steps([old, new], |heading| olds.contains_key(heading) && news.contains_key(heading));
    let kept = new.iter().map(|item| [olds.get(&*item.heading).copied(), Some(item)]);
    let removed = old.iter().filter(|item| !news.contains_key(&*item.heading)).map(|item| [Some(item), None]);
    kept.chain(removed).filter_map(|items| Edit::new(items, &moved)).collect()
}

fn moved_steps(outlines: Both<&[Item]>, is_shared: impl Fn(&str) -> bool) -> FxHashSet<&str> {
    let [old, new] = outlines.map(|items| {
        let steps = items.iter().filter(|item| matches!(item.subject, Subject::Step(_)));
        steps.map(|item| &*item.heading).filter(|heading| is_shared(heading)).collect::<Vec<_>>()
    });
    let changes = stretches(&old, &new).into_iter().filter(|stretch| !stretch.is_same);
    changes.flat_map(|change| &new[change.new]).copied().collect()
}

impl Edit {
    fn new(items: Both<Option<&Item>>, moved: &FxHashSet<&str>) -> Option<Self> {
        let heading = &items[1].or(items[0])?.heading;
        let mut keys = changed_keys(items.map(|item| item.map_or(&[][..], |item| &item.keys)));
        // A new step takes the section of its neighbour, which is no news.
        keys.retain(|(_, (key, _))| items[0].is_some() || key != "section");
        let (rows, is_moved) = (changed_rows(items), moved.contains(&**heading));
        let is_structural = is_moved || !rows.is_empty() || items.iter().any(Option::is_none);
        (is_structural || !keys.is_empty()).then(|| Self {
            heading: heading.clone(),
            subjects: items.map(|item| item.map(|item| item.subject)),
            is_moved,
            can_alter_values: is_structural || keys.iter().any(|(_, (key, _))| !is_cosmetic(key)),
            keys: keys.into_iter().map(|(side, (key, value))| (side, format!("{key} = {value}"))).collect(),
            rows,
        })
    }
}

/// The old and new values of a key come together.
fn changed_keys(keys: Both<&[(String, String)]>) -> Vec<(usize, &(String, String))> {
    let sets = keys.map(|keys| keys.iter().collect::<FxHashSet<_>>());
    let mut by_key = indexmap::IndexMap::<&str, Vec<_>>::new();
    for side in [0, 1] {
        for entry in keys[side].iter().filter(|entry| !sets[1 - side].contains(entry)) {
            by_key.entry(&entry.0).or_default().push((side, entry));
        }
    }
    by_key.into_values().flatten().collect()
}

fn changed_rows(items: Both<Option<&Item>>) -> Vec<RowEdit> {
    let [old, new] = items.map(|item| item.map_or(&[][..], |item| &item.rows));
    let [old_words, new_words] =
        [old, new].map(|rows| rows.iter().map(|row| (&row.key, &row.cells)).collect::<Vec<_>>());
    let columns = items.map(|item| item.map_or(&[][..], |item| &item.columns));
    let mut edits = Vec::new();
    for stretch in stretches(&old_words, &new_words) {
        let (gone, come) = (&old[stretch.old], &new[stretch.new]);
        let pairs = || gone.iter().zip(come);
        if stretch.is_same {
            let reweighed = pairs().filter(|(old, new)| old.chance != new.chance);
            edits.extend(
                reweighed.map(|(old, new)| RowEdit { chances: [old, new].map(share), ..RowEdit::new(None, new) }),
            );
        } else if gone.len() == come.len() && pairs().all(|(old, new)| old.key == new.key) {
            edits.extend(pairs().flat_map(|(old, new)| changed_cells([old, new], columns)));
        } else {
            edits.extend(gone.iter().map(|row| RowEdit::new(Some(0), row)));
            edits.extend(come.iter().map(|row| RowEdit::new(Some(1), row)));
        }
    }
    edits
}

/// Two rows under one key, each cut down to the columns in which they differ.
fn changed_cells(rows: Both<&Row>, columns: Both<&[String]>) -> impl Iterator<Item = RowEdit> {
    let has_columns = !rows[0].key.is_empty() && (0..2).all(|side| rows[side].cells.len() == columns[side].len());
    let named = [0, 1].map(|side| columns[side].iter().zip(&rows[side].cells).collect::<Vec<_>>());
    let edit = |side: usize| {
        let whole = RowEdit::new(Some(side), rows[side]);
        let own = named[side].iter().filter(|cell| !named[1 - side].contains(cell));
        let own: Vec<String> = own.map(|(column, cell)| format!("{column} = {cell}")).collect();
        if has_columns { (!own.is_empty()).then(|| RowEdit { cells: own.join(", "), ..whole }) } else { Some(whole) }
    };
    [edit(0), edit(1)].into_iter().flatten()
}

fn share(row: &Row) -> Option<f64> {
    row.chance.as_ref().map(|chance| chance.share)
}

impl RowEdit {
    fn new(side: Option<usize>, row: &Row) -> Self {
        let chances = [0, 1].map(|each| share(row).filter(|_| side == Some(each)));
        Self { side, key: row.key.clone(), cells: row.cells.join(" | "), chances }
    }
}
