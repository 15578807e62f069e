//! What the library offers a program that draws rules and sheets: grids, amendments, and the steps behind a sheet.
//! The page itself is tested in a browser, from `src/page/tests`.

use rollbook::tooling::{Amendment, Grid, Sort, including};
use rollbook::{Error, Format, Memory, Printer, Request, Rulebook, Saved, Update};

const BASE: &str = r#"
[tables.hand]
roll = "d100"
[tables.hand.rows]
01-75 = "Right"
76-97 = "Left"
98-00 = "{again(2)}"

[tables.kin]
columns = ["size", "trades"]
otherwise = [0, []]
[tables.kin.rows]
"Hill Folk" = [3, ["Smith", "Miner"]]
Marsh = ["+1", ["Eel, smoked"]]

[tables.sky]
roll = "d6"
columns = ["sky", "wind"]
[tables.sky.rows]
1-4 = ["Fair", 1]
5-6 = ["Rain", "{d4} knots"]

[tables.beast]
rows = ["Wolf", "1", "Bear"]

[tables.luck.weights]
Good = 1
Bad = 3

[tables.toll]
match = ["who", "load"]
otherwise = 9
rows = [["Monk", "*", 0], [["Monk", "Pedlar"], "5+", 2], ["*", "*", 1]]

[[steps]]
name = "hand"
value = "@hand"
"#;
const OURS: &str = "# Ours.\ninclude = [\"base.toml\"]\n";

fn load(ours: &str) -> Result<Rulebook, Error> {
    Rulebook::load_with(&Memory::default().with("base.toml", BASE).with("ours.toml", ours), "ours.toml", [""; 0])
}

fn cell(row: usize, column: usize, typed: &str) -> Amendment {
    Amendment::Cell { row, column, typed: typed.to_owned() }
}

fn row(cells: &[&str]) -> Amendment {
    Amendment::Row(cells.iter().map(ToString::to_string).collect())
}

fn lines(grid: &Grid) -> Vec<String> {
    let words = |row: &rollbook::tooling::GridRow| {
        Vec::from_iter(row.cells.iter().map(|cell| cell.words.clone()).chain(row.chance.clone())).join(" | ")
    };
    grid.rows.iter().map(words).collect()
}

/// What the amendments add to the file, and the table that comes of it.
#[track_caller]
fn amended(table: &str, amendments: &[Amendment]) -> (String, Vec<String>) {
    let amend = |text: String, amendment| load(&text).unwrap().amend(&text, table, amendment).unwrap();
    let text = amendments.iter().fold(OURS.to_owned(), amend);
    (text.strip_prefix(OURS).unwrap().trim().to_owned(), lines(&load(&text).unwrap().grid(table).unwrap()))
}

#[test]
fn a_grid_has_the_rows_with_their_chances() {
    let grid = |name| load(OURS).unwrap().grid(name).unwrap();
    assert_eq!(grid("@hand").header, ["d100", "result"]);
    assert_eq!(
        lines(&grid("hand")),
        ["01-75 | Right | 75%", "76-97 | Left | 22%", "98-00 | {repeat(2, again())} | 3%"]
    );
    assert_eq!(lines(&grid("luck")), ["1 | Good | 25%", "3 | Bad | 75%"]);
    let typed = Vec::from_iter(grid("kin").rows.into_iter().flat_map(|row| row.cells).filter_map(|cell| cell.typed));
    assert_eq!(typed, ["3", "Smith, Miner", "+1", r#"["Eel, smoked"]"#, "0", ""]);
}

#[test]
fn a_range_takes_from_its_neighbours_and_leaves_to_them() {
    let (toml, table) = amended("hand", &[cell(1, 0, "71-97")]);
    assert_eq!(toml, "[change.tables.hand.rows]\n71-97 = \"Left\"");
    assert_eq!(table[..2], ["01-70 | Right | 70%", "71-97 | Left | 27%"]);
    let (_, table) = amended("hand", &[cell(1, 0, "71-97"), cell(1, 0, "81 to 90"), row(&["85", "Both"])]);
    let keys = Vec::from_iter(table.iter().map(|line| &line[..line.rfind(" |").unwrap()]));
    assert_eq!(keys, ["01-80 | Right", "81-84, 86-90 | Left", "85 | Both", "91-00 | {repeat(2, again())}"]);
    for (typed, message) in [("10-75", "no row is there to take 01-09"), ("most", "`most` is not a range")] {
        let error = load(OURS).unwrap().amend(OURS, "hand", &cell(0, 0, typed)).unwrap_err();
        assert_eq!(error.diagnostics()[0].message(), message);
    }
}

#[test]
fn a_cell_is_changed_alone() {
    let (toml, table) = amended("kin", &[cell(0, 2, "Smith, Brewer"), cell(0, 1, "4"), cell(2, 1, "2")]);
    let rows = r#""Hill Folk" = { trades = ["Smith", "Brewer"], size = 4 }"#;
    assert_eq!(toml, format!("[change.tables.kin]\notherwise = {{ size = 2 }}\n\n[change.tables.kin.rows]\n{rows}"));
    assert_eq!(table, ["Hill Folk | 4 | Smith, Brewer", "Marsh | +1 | Eel, smoked", "(otherwise) | 2 | -"]);
    let (_, table) = amended("sky", &[cell(1, 0, "4-6"), cell(1, 1, "say \"Hail\""), cell(0, 2, "{2d6}")]);
    assert_eq!(table, ["1-3 | Fair | {2d6} | 50%", "4-6 | say \"Hail\" | {d4} knots | 50%"]);
}

#[test]
fn lists_and_match_tables_can_be_amended() {
    let (_, table) = amended("beast", &[cell(0, 1, "Lynx"), row(&["", "Boar"])]);
    assert_eq!(table, ["1 | Lynx | 25%", "2 | 1 | 25%", "3 | Bear | 25%", "4 | Boar | 25%"]);
    assert_eq!(amended("luck", &[cell(0, 0, "7")]).1, ["7 | Good | 70%", "3 | Bad | 30%"]);
    let (_, table) = amended("toll", &[cell(1, 2, "3"), cell(1, 1, "6+"), cell(3, 2, "8")]);
    assert_eq!(table, ["Monk | * | 0", "Monk or Pedlar | 6+ | 3", "* | * | 1", "(otherwise) |  | 8"]);
    assert_eq!(amended("kin", &[row(&["Town", "1", "Clerk"]), Amendment::Withdraw]).0, "");
}

#[test]
fn an_amendment_keeps_what_the_file_says() {
    let ours =
        format!("{OURS}[change.tables.kin.rows]\n# Why.\n'hill folk' = {{ size = '{{original + 1}}' }} # Tall.\n");
    let text = load(&ours).unwrap().amend(&ours, "kin", &cell(0, 2, "Smith")).unwrap();
    assert!(
        text.ends_with("# Why.\n'hill folk' = { size = '{original + 1}', trades = [\"Smith\"] } # Tall.\n"),
        "{text}"
    );
    assert_eq!(including("include = 'a.toml'\n", "b.toml").unwrap(), "include = [\"a.toml\", \"b.toml\"]\n");
    assert_eq!(including(OURS, "base.toml").unwrap(), OURS);
}

/// Every cell is typed over with what the grid offers for it, and every range with itself, which writes its whole row.
#[test]
fn retyping_the_bundled_tables_changes_no_rule() {
    for name in ["adnd/character", "basic/character", "fayetteville/character", "oriental/character"] {
        let mut text = format!("include = ['{name}']\n");
        let load = |text: &str| Rulebook::load_with(&Memory::default().with("ours.toml", text), "ours.toml", [""; 0]);
        let before = load(&text).unwrap();
        for table in before.names().iter().filter(|named| matches!(named.sort, Sort::Rolled | Sort::Lookup)) {
            let (grid, mut own) = (before.grid(&table.name).unwrap(), String::new());
            for (at, row) in grid.rows.iter().enumerate() {
                for (column, typed) in
                    row.cells.iter().enumerate().filter_map(|(at, cell)| Some((at, cell.typed.as_ref()?)))
                {
                    own = before.amend(&own, &table.name, &cell(at, column, typed)).unwrap();
                }
            }
            text += &own;
        }
        let [old, new] = [before, load(&text).unwrap()].map(|rulebook| rulebook.snapshot().unwrap());
        let differing = old.lines().zip(new.lines()).find(|(old, new)| old != new);
        assert_eq!(differing, None, "{name}");
    }
}

const CREW: &str = "steps = [{ name = 'hands', each = 'post in [\"bow_man\"]', call = 'hand.toml' }, \
    { name = 'more', for = 'n in range(1, 2)', call = 'hand.toml' }]";
const HAND: &str = r#"
sheet.heading = "Hand"
steps = [
  { name = "die", value = "d6", private = true },
  { name = "half", value = "die / 2", private = true },
  { name = "coins", label = 'Pay "<b>"', value = "half * 4", gains = "Coins" },
  { name = "home", choose = ["Hill", "Marsh"], add = { coins = 1 } },
]"#;

fn crew() -> (Memory, Rulebook) {
    let files = Memory::default().with("crew.toml", CREW).with("hand.toml", HAND);
    (files.clone(), Rulebook::load_with(&files, "crew.toml", [""; 0]).unwrap())
}

#[test]
fn a_sheet_can_name_its_steps_as_an_update_does() {
    let (files, rulebook) = crew();
    let (job, mut html) = (rulebook.job(&Request::new()).unwrap(), Vec::new());
    let mut runner = job.runner(1);
    let (value, sheet) = runner.run_with_sheet(0).unwrap();
    Printer::new(&job, Format::Html, 1, None).naming_steps().item(&mut html, 0, value, sheet.as_ref()).unwrap();
    let html = String::from_utf8(html).unwrap();
    let names = Vec::from_iter(html.split("data-step=\"").skip(1).map(|rest| rest.split('"').next().unwrap()));
    let homes = Vec::from_iter(names.iter().copied().filter(|name| name.ends_with("home")));
    assert_eq!(homes, ["hands.bow_man.home", "more.1.home", "more.2.home"]);
    assert!(html.contains(r#"data-step="more.2.coins" data-label="Pay &quot;&lt;b&gt;&quot;""#), "{html}");
    names.iter().for_each(|name| assert_eq!(rulebook.about(name).unwrap().name, *name));
    for name in homes {
        let (saved, update) = (Saved::new("ours.toml", "crew.toml", &[], 1).unwrap(), Update::new().reroll(name));
        saved.resume_with(saved.rules(&files, &update).unwrap(), &update).unwrap().session().run(0).unwrap();
    }
}

#[test]
fn a_step_says_what_it_comes_from_and_what_it_takes() {
    let steps = crew().1.steps("more.2").unwrap();
    let [die, _, coins, home] = &steps[..] else { panic!("{steps:?}") };
    assert_eq!(Vec::from_iter(coins.reads.iter().map(|(name, _)| name)), ["more.2.home", "more.2.half"]);
    assert_eq!((coins.may_set, coins.may_add, coins.gains.as_deref()), (false, true, Some("Coins")));
    assert!(die.rolls && die.may_set && die.is_private && home.is_choice && !home.may_add);
    assert_eq!(home.texts, ["Hill", "Marsh"]);
}

#[test]
fn the_working_can_have_every_private_step() {
    let job = crate::support::load(HAND).unwrap().job(&Request::new()).unwrap();
    let has_half =
        |mut session: rollbook::Session| session.run(0).unwrap().working.iter().any(|step| step.what == "half");
    assert_eq!([job.session(1), job.session(1).telling_private_steps()].map(has_half), [false, true]);
}
