//! Commands and flags, with their variables, defaults and choices, as the program's help gives
//! them.

use crate::promises::{Promises, REQUIRES, breaks};
use crate::{RELEASES, Release, assert_unbroken, printed};

const BASELINE: &str = "command-line.txt";

/// The entries under a heading, each on one line.
fn section(help: &str, heading: &str) -> Vec<String> {
    let mut entries: Vec<String> = Vec::new();
    for line in help
        .lines()
        .skip_while(|line| *line != heading)
        .skip(1)
        .take_while(|line| !line.is_empty())
    {
        match entries.last_mut() {
            Some(entry) if line.starts_with(&" ".repeat(7)) => {
                *entry += &format!("  {}", line.trim())
            }
            _ => entries.push(line.trim().to_owned()),
        }
    }
    entries
}

fn promises_of(command: &str, help: &str) -> Promises {
    let mut promises = Promises::from([command.to_owned()]);
    let arguments = section(help, "Arguments:").into_iter().enumerate();
    let arguments =
        arguments.map(|(index, entry)| (vec![format!("argument {}", index + 1)], entry));
    let flags = section(help, "Options:").into_iter().map(|entry| {
        let names = entry.split("  ").next().unwrap();
        let value = if names.contains(" <") { " VALUE" } else { "" };
        let names = names
            .split([' ', ',', '['])
            .filter(|word| word.starts_with('-'));
        (names.map(|name| format!("{name}{value}")).collect(), entry)
    });
    for (names, entry) in arguments.chain(flags) {
        for name in names
            .iter()
            .filter(|name| !["-h", "--help"].contains(&name.as_str()))
        {
            promises.insert(format!("{command} {name}"));
            if entry.starts_with('<') {
                promises.insert(format!("{command}{REQUIRES}{name}"));
            }
            for note in ["env", "default", "possible values"] {
                let Some((_, rest)) = entry.split_once(&format!("[{note}: ")) else {
                    continue;
                };
                let values = rest
                    .split(']')
                    .next()
                    .unwrap()
                    .trim_end_matches('=')
                    .split(", ");
                promises.extend(values.map(|value| format!("{command} {name} {note}: {value}")));
            }
        }
    }
    let usage = help
        .lines()
        .find(|line| line.starts_with("Usage:"))
        .unwrap();
    let required = usage.split(' ').filter(|word| word.starts_with("--"));
    promises.extend(required.map(|flag| format!("{command}{REQUIRES}{flag}")));
    promises
}

fn walk(words: &[&str]) -> Promises {
    let help = printed(&[&words[1..], &["-h"]].concat());
    let mut promises = promises_of(&words.join(" "), &help);
    for entry in section(&help, "Commands:") {
        let word = entry.split(' ').next().unwrap();
        if word != "help" {
            promises.extend(walk(&[words, &[word]].concat()));
        }
    }
    promises
}

pub fn record(release: Release) {
    release.write(BASELINE, &Vec::from_iter(walk(&["reknock"])).join("\n"));
}

#[test]
fn every_released_command_and_flag_is_kept() {
    let present = walk(&["reknock"]);
    for release in RELEASES {
        let released = release.read(BASELINE).lines().map(str::to_owned).collect();
        assert_unbroken(&breaks(&released, &present));
    }
}

#[test]
fn a_changed_flag_is_a_break_and_a_new_one_is_not() {
    for (command, from, to, expected) in [
        (
            "serve",
            "--listen",
            "--bind",
            Some("gone: serve --listen VALUE"),
        ),
        (
            "serve",
            "REKNOCK_LISTEN",
            "REKNOCK_BIND",
            Some("gone: serve --listen VALUE env: REKNOCK_LISTEN"),
        ),
        (
            "serve",
            "30d",
            "7d",
            Some("gone: serve --retention VALUE default: 30d"),
        ),
        (
            "serve",
            "--json",
            "--json <WHEN>",
            Some("gone: serve --json"),
        ),
        (
            "serve",
            "[OPTIONS]",
            "[OPTIONS] --listen <AT>",
            Some("new: serve requires --listen"),
        ),
        (
            "sql",
            ", sqlite",
            "",
            Some("gone: sql --dialect VALUE possible values: sqlite"),
        ),
        ("sql", ", sqlite", ", sqlite, mysql", None),
        ("sql", "[OPTIONS] --dialect <DIALECT>", "[OPTIONS]", None),
        (
            "serve",
            "Options:\n",
            "Options:\n      --colour <WHEN>  Something new\n",
            None,
        ),
    ] {
        let help = printed(&[command, "-h"]);
        assert!(help.contains(from), "{from} is not in {help}");
        let found = breaks(
            &promises_of(command, &help),
            &promises_of(command, &help.replace(from, to)),
        );
        assert_eq!(
            found.first().map(String::as_str),
            expected,
            "{from} became {to}"
        );
    }
}
