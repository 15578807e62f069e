//! Input past a limit is refused in words, under a memory cap, and input below one works.

use crate::support::Folder;

/// Runs a file in at most 1 GB of address space, where the system can enforce that.
fn run(folder: &Folder, arguments: &[&str]) -> (Option<i32>, String) {
    let mut command = folder.command();
    if cfg!(target_os = "linux") {
        command = std::process::Command::new("sh");
        command.current_dir(folder.path("")).args([
            "-c",
            "ulimit -v 1000000 && exec \"$0\" \"$@\"",
            env!("CARGO_BIN_EXE_rollbook"),
        ]);
    }
    let output = command.args(arguments).output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

#[track_caller]
fn refused(folder: &Folder, arguments: &[&str], reason: &str) {
    let (code, message) = run(folder, arguments);
    assert!(
        code == Some(1) && message.contains(reason) && message.contains("help:") && message.len() < 10_000,
        "{code:?} {reason}: {:.2000}",
        message
    );
}

fn file_is_refused(text: &str, reason: &str) {
    refused(&Folder::new().with("a.toml", text), &["run", "a.toml"], reason);
}

fn value_is_refused(expression: &str, reason: &str) {
    file_is_refused(&format!("[[steps]]\nname = 'a'\nvalue = '''{expression}'''"), reason);
}

#[test]
fn expressions() {
    value_is_refused(&"(".repeat(100_000), "nests more than 100 deep");
    value_is_refused(&"-".repeat(100_000), "nests more than 100 deep");
    value_is_refused(&"not ".repeat(100_000), "nests more than 100 deep");
    value_is_refused(&"1+".repeat(100_000), "more than 500 operations");
    value_is_refused(&format!("[1]{}", "[1]".repeat(100_000)), "more than 500 operations");
    value_is_refused(&format!("[1 {}]", "for x in [1] ".repeat(1_000)), "more than 500 operations");
    value_is_refused(&format!("[{}]", "1,".repeat(100_000)), "longer than 20000");
    value_is_refused("100001d6", "from 0 to 100000 dice");
    value_is_refused("d9999999999999", "sides");
    value_is_refused("d1000000000rr>1", "rolled again 1000000 times");
    let long = format!("{}1", "1+".repeat(400));
    assert_eq!(run(&Folder::new(), &["roll", &long]), (Some(0), "401\n".into()));
    assert_eq!(run(&Folder::new(), &["roll", "d1000000000", "--dice", "999999999"]), (Some(0), "999999999\n".into()));
}

#[test]
fn sizes() {
    value_is_refused("repeat(999999999999, 1)", "more than 1000000 items");
    value_is_refused("range(1, 999999999999)", "more than 1000000 items");
    value_is_refused("[range(1, 9999) for x in range(1, 9999)]", "items");
    let grows = |start, next| format!("[[steps]]\nname = 'a'\nstart = \"{start}\"\nwhile = true\nnext = \"{next}\"");
    file_is_refused(&grows("[1]", "a + a"), "more than 1000000 items");
    file_is_refused(&grows("[1]", "[a, a]"), "more than 1000000 items");
    file_is_refused(&grows("[1]", "[a]"), "nests more than 64 deep");
    file_is_refused(&grows("[1]", "a + [1]"), "items in all");
    file_is_refused(&grows("'x'", "a + a"), "text is longer");
    file_is_refused(&grows("'x'", "a + 'x'"), "MB of text");
    file_is_refused(&grows("2", "a * a"), "too large");
    file_is_refused(&grows("1", "a"), "after 100000 rounds");
}

#[test]
fn work() {
    value_is_refused(
        "let xs = range(1, 9999) in any([a + b + c < 0 for a in xs for b in xs for c in xs])",
        "too much work",
    );
    value_is_refused("repeat(99999, 99999d6)", "too much work");
    let recurs = |rules| {
        format!(
            "steps = [{{ name = 'a', value = 'f(60)' }}]\nfunctions.f = {{ parameters = ['n'], value = '{rules}' }}"
        )
    };
    file_is_refused(&recurs("f(n)"), "nested more than 500 deep");
    file_is_refused(
        &recurs(&*format!("{}f(n){}", "1 + (".repeat(90), ")".repeat(90)).leak()),
        "nested more than 500 deep",
    );
    file_is_refused(&recurs("if n == 0 then 0 else f(n - 1) + f(n - 1)"), "too much work");
    file_is_refused(
        "steps = [{ name = 'a', value = '@t' }]\ntables.t.rows = ['{@t} {@t}']",
        "nested more than 500 deep",
    );
    file_is_refused("steps = [{ name = 'a', value = 'd6', until = 'a > 6' }]", "never passed this test");
    file_is_refused("steps = [{ name = 'a', value = 'repeat(50, d6)', require = 'sum(a) < 0' }]", "never met");
}

#[test]
fn files() {
    file_is_refused(&"# padding\n".repeat(2_000_000), "larger than 16 MB");
    file_is_refused(&format!("a = {}", "[".repeat(100_000)), "nest too deeply");
    file_is_refused(&format!("tables.t.rows = [{}]", "1,".repeat(4_000_000)), "keys, values and operators");
    file_is_refused(&format!("tables.t.rows = [{}'{{nope}}']", "1,".repeat(100_000)), "a.toml:1:200020");
    file_is_refused("include = ['a.toml']", "in a circle");
    file_is_refused("steps = [{ name = 'a', call = 'a.toml' }]", "calls itself");
    let folder = Folder::new();
    (0..40).for_each(|n| folder.write(&format!("{n}.toml"), format!("include = ['{}.toml']", n + 1)));
    refused(&folder, &["run", "0.toml"], "more than 32 deep");
    // Each layer doubles the expression.
    folder.write("base.toml", "steps = [{ name = 'a', value = 'd6' }]");
    (0..60).for_each(|n| folder.write(&format!("{n}.toml"), "change.steps.a.value = 'original + original'"));
    folder.write(
        "all.toml",
        format!("include = ['base.toml', {}]", (0..60).map(|n| format!("'{n}.toml',")).collect::<String>()),
    );
    refused(&folder, &["run", "all.toml"], "too large");
}

#[test]
fn a_procedure_reads_only_toml_files() {
    let folder = Folder::new().with("secret.txt", "hunter2").with("a.toml", "include = ['secret.txt']");
    let (code, message) = run(&folder, &["run", "a.toml"]);
    assert!(code == Some(1) && !message.contains("hunter2"), "{message}");
}

#[test]
fn a_table_of_100_000_rows_works() {
    let rows: String = (1..=100_000).map(|n| format!("{n} = \"row {n}\"\n")).collect();
    let folder = Folder::new().with("a.toml", format!("[tables.t]\nroll = 'd100000'\n[tables.t.rows]\n{rows}"));
    assert_eq!(run(&folder, &["roll", "@t", "--in", "a.toml", "--dice", "77777"]), (Some(0), "row 77777\n".into()));
}
