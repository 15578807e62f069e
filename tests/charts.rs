//! `rollbook odds` in each format.

use rollbook::{ChartFormat, Job, Request};
use textwrap::core::display_width;

use crate::support::{load, rollbook};

/// Too many totals to count, but quick to sample.
const SAMPLED: &str = "sum([d1000000 for n in range(1, 40)]) > 20000000";

fn chart(expression: &str, format: ChartFormat) -> String {
    Job::expression(expression).unwrap().odds().unwrap().chart(format, expression)
}

fn text(expression: &str) -> String {
    let text = chart(expression, ChartFormat::Text);
    assert!(text.lines().all(|line| display_width(line) <= 80), "{text}");
    text
}

/// The words of the line that starts with a label, without its bar.
fn row(text: &str, label: &str) -> String {
    let line = text.lines().find(|line| line.trim_start().starts_with(&format!("{label}  "))).expect(text);
    line.split_whitespace().filter(|word| word.is_ascii()).collect::<Vec<_>>().join(" ")
}

#[test]
fn numbers_have_percent_rarity_and_at_least() {
    insta::assert_snapshot!(rollbook(&["odds", "2d3"]).output(), @r"
       Chance            At least
    2  11.11%  1 in 9        100%  ████████████
    3  22.22%  1 in 4.5    88.89%  ████████████████████████
    4  33.33%  1 in 3      66.67%  ████████████████████████████████████
    5  22.22%  1 in 4.5    33.33%  ████████████████████████
    6  11.11%  1 in 9      11.11%  ████████████

    Mean 4, spread 1.15.
    Exact odds.
    ");
}

#[test]
fn other_outcomes_come_likeliest_first() {
    insta::assert_snapshot!(text("pick(['a', 'b', 'b', 'b', null, null, ''])"), @r"
             Chance
    b        42.86%  1 in 2.3  ████████████████████████████████████
    (none)   28.57%  1 in 3.5  ████████████████████████
    (empty)  14.29%  1 in 7    ████████████
    a        14.29%  1 in 7    ████████████

    Exact odds.
    ");
}

#[test]
fn only_the_impossible_and_the_certain_are_rounded_to_the_ends() {
    let rare = text("d1000 == 1 and d10000 == 1");
    assert_eq!(row(&rare, "true"), "true <0.01% 1 in 10,000,000");
    assert_eq!(row(&rare, "false"), "false >99.99%");
    // These chances are 0 and 1 in floating point.
    let rarer = text("all(repeat(500, d6 == 6))");
    assert_eq!(row(&rarer, "true"), "true <0.01% 1 in >1e300");
    assert_eq!(row(&rarer, "false"), "false >99.99%");
    assert_eq!(row(&text("7"), "7"), "7 100% 100%");
}

#[test]
fn a_cut_tail_is_reported_in_every_format() {
    for format in [ChartFormat::Text, ChartFormat::Svg] {
        assert!(chart("d6!", format).contains("An endless tail is cut; what is left out has a chance of 1 in "));
    }
    let remainder = Job::expression("d6!").unwrap().odds().unwrap().remainder();
    assert!(chart("d6!", ChartFormat::Json).contains(&format!("\"remainder\":{remainder:?},")));
    assert!(remainder > 0.0 && remainder < 1e-9);
    assert!(chart("d6!", ChartFormat::Csv).ends_with(&format!("\n(remainder),{remainder:?},\n")));
}

#[test]
fn an_estimate_says_so_in_every_format() {
    let odds = Job::expression(SAMPLED).unwrap().odds().unwrap();
    let (samples, (low, high)) = (odds.samples().unwrap(), odds.of(true).unwrap().interval().unwrap());
    let [text, svg, csv, json] =
        [ChartFormat::Text, ChartFormat::Svg, ChartFormat::Csv, ChartFormat::Json].map(|format| odds.chart(format, ""));
    for chart in [&text, &svg] {
        assert!(chart.replace(',', "").contains(&format!("An estimate from {samples} runs")), "{chart}");
        assert!(!chart.contains("Exact"));
    }
    assert!(row(&text, "true").contains(&format!("{:.2}-{:.2}%", 100.0 * low, 100.0 * high)), "{text}");
    assert_eq!(svg.matches("stroke-width").count(), 2, "a whisker for each bar");
    assert!(
        csv.starts_with("value,estimate,low,high,samples\n") && csv.ends_with(&format!("{low},{high},{samples}\n"))
    );
    assert!(json.starts_with(&format!(r#"{{"exact":false,"samples":{samples},"#)) && !json.contains("fraction"));
}

#[test]
fn many_numbers_are_grouped_and_many_words_are_cut() {
    let numbers = text("d5000");
    assert_eq!(row(&numbers, "201 to 400"), "201 to 400 4.00% 1 in 25 96.00%");
    assert!(numbers.contains("The 5,000 outcomes are grouped") && numbers.lines().count() < 40);
    assert_eq!(chart("d5000", ChartFormat::Svg).matches("</rect>").count(), 25);
    let words = text("'room ' + d2000");
    assert_eq!(row(&words, "(1,975 others)"), "(1,975 others) 98.75% 1 in 1.01");
    assert!(words.contains("Only the likeliest of 2,000 outcomes"));
    assert_eq!(chart("d5000", ChartFormat::Csv).lines().count(), 5001);
}

#[test]
fn odd_numbers_and_long_labels_stay_within_the_width() {
    for expression in ["d200 / 1000000007", "d200 + 9223372036854770000", "d200 * -40000000000000000", "1 / d300"] {
        assert!(text(expression).contains("are grouped"));
        assert!(!chart(expression, ChartFormat::Svg).contains("NaN"));
    }
    assert!(text("join(repeat(100, '竜の巣'), ' ') + d2").contains('…'));
}

#[test]
fn csv_has_full_precision_and_fractions() {
    let csv = rollbook(&["odds", "d3 - 2", "--format", "csv"]).output();
    let third = "0.3333333333333333,1/3";
    assert_eq!(csv, format!("value,probability,fraction\n-1,{third}\n0,{third}\n1,{third}\n"));
}

#[test]
fn text_from_the_rules_stays_text() {
    let rulebook = load(r#"tables.t.rows = ["<script>&\uffff", "=1+1", "a,\"b\"", "\u001b[31mred"]"#).unwrap();
    let odds = rulebook.job(&Request::new().expression("@t")).unwrap().odds().unwrap();
    let svg = odds.chart(ChartFormat::Svg, "</title>\u{7}");
    assert!(svg.contains("&lt;script&gt;&amp;\u{fffd}") && !svg.contains(['\u{7}', '\u{1b}', '\u{ffff}']));
    assert_eq!(svg.matches("</title>").count(), svg.matches("<title>").count());
    let csv = odds.chart(ChartFormat::Csv, "");
    assert!(csv.contains("\n'=1+1,0.25,") && csv.contains("\n\"a,\"\"b\"\"\",0.25,"), "{csv}");
    assert!(!odds.chart(ChartFormat::Text, "").contains('\u{1b}'));
}

#[test]
fn a_picture_is_headed_by_its_question() {
    let svg =
        rollbook(&["odds", "sex", "--in", "fayetteville/character", "--set", "race=Elf", "--format", "SVG"]).output();
    assert!(svg.contains("<title>sex in fayetteville&#x2f;character, race = Elf</title>"), "{svg}");
    assert!(rollbook(&["odds", "d6", "--format", "png"]).failure(2).contains("text, json, csv, excel, svg"));
}

const CLASSES: &str = r#"
[[steps]]
name = "class"
choose = ["Sage", "=Thief", "<b>", "Monk"]
default = "'Sage'"
allow = "option != 'Monk'"
[[steps]]
name = "luck"
value = "d2"
[[steps]]
name = "hp"
value = "(if class == 'Sage' then d2 else d4) + luck"
"#;

fn by(arguments: &[&str]) -> crate::support::Ran {
    let folder = crate::support::Folder::new().with("classes.toml", CLASSES);
    folder.run(&[&["odds", "hp", "--in", "classes.toml", "--by"], arguments].concat())
}

#[test]
fn by_gives_a_column_for_each_value_in_every_format() {
    insta::assert_snapshot!(by(&["class"]).output(), @r"
    class    Sage  =Thief     <b>
    2      25.00%  12.50%  12.50%
    3      50.00%  25.00%  25.00%
    4      25.00%  25.00%  25.00%
    5          0%  25.00%  25.00%
    6          0%  12.50%  12.50%
    Mean        3       4       4

    Exact odds.
    The rules refuse 1 value: Monk.
    ");
    assert_eq!(by(&["luck", "--format", "csv"]).output(), "value,1,2\n2,0.5,0.0\n3,0.5,0.5\n4,0.0,0.5\n");
    assert!(by(&["class", "--format", "excel"]).output().starts_with("\u{feff}value,Sage,'=Thief,<b>\n"));
    let json: serde_json::Value = serde_json::from_str(&by(&["CLASS", "--format", "json"]).output()).unwrap();
    assert_eq!([&json["columns"][1]["value"], &json["refused"][0]], ["=Thief", "Monk"]);
    assert_eq!(json["columns"][1]["outcomes"][0]["fraction"], "1/8");
    let picture = by(&["class", "--format", "svg"]).output();
    assert!(picture.contains("&lt;b&gt;, 6: 12.50%") && !picture.contains("<b>"), "{picture}");
}

#[test]
fn by_takes_named_values_and_refuses_what_it_cannot_compare() {
    assert_eq!(row(&by(&["luck=5, 10"]).output(), "Mean"), "Mean 6.5 11.5");
    assert!(by(&["class=Monk"]).failure(1).contains("refuses `Monk`"));
    assert!(by(&["clas"]).failure(2).contains("did you mean `class`"));
    assert!(by(&["class", "--set", "class=Sage"]).failure(2).contains("is set"));
    let many = rollbook(&["odds", "age", "--in", "adnd/character", "--by", "age"]).failure(2);
    assert!(many.contains("values to compare") && many.contains("`age=a,b,c`"), "{many}");
}

#[test]
fn many_columns_are_printed_as_several_tables() {
    let text = rollbook(&["odds", "alignment", "--in", "adnd/character", "--by", "class"]).output();
    assert!(text.lines().all(|line| display_width(line) <= 80) && text.ends_with("Exact odds.\n"), "{text}");
    assert!(text.lines().filter(|line| line.starts_with("class  ")).count() > 2 && text.contains("100%"), "{text}");
}
