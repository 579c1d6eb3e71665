//! `pg_service.conf`, which gives a name to a set of parameters.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::Environment;
use super::url::Pair;
use crate::{Error, Result};

/// Where Debian's libpq looks. Other builds name theirs in `PGSYSCONFDIR`.
const SYSTEM_FOLDER: &str = "/etc/postgresql-common";

pub fn read(service: &str, environment: &Environment) -> Result<Vec<Pair>> {
    let own = environment
        .variable("PGSERVICEFILE")
        .map(PathBuf::from)
        .or_else(|| environment.in_home(".pg_service.conf"));
    let folder = environment.variable("PGSYSCONFDIR");
    let shared = Path::new(folder.unwrap_or(SYSTEM_FOLDER)).join("pg_service.conf");
    for path in own.into_iter().chain([shared]) {
        let unreadable = |cause| Error::Setup(format!("cannot read {}: {cause}", path.display()));
        let text = match std::fs::read_to_string(&path) {
            Ok(text) => text,
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            Err(error) => return Err(unreadable(error.to_string())),
        };
        if let Some(pairs) = section(&text, service).map_err(unreadable)? {
            return Ok(pairs);
        }
    }
    Err(Error::Setup(format!(
        "no PostgreSQL service file defines the service {service:?}"
    )))
}

fn section(text: &str, service: &str) -> std::result::Result<Option<Vec<Pair>>, String> {
    let heading = format!("[{service}]");
    let text = text.trim_start_matches('\u{feff}');
    let mut lines = (1..).zip(text.lines().map(str::trim));
    if !lines.any(|(_, line)| line == heading) {
        return Ok(None);
    }
    let mut pairs = Vec::new();
    for (number, line) in lines.take_while(|(_, line)| !line.starts_with('[')) {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let Some((name, value)) = line.split_once('=') else {
            return Err(format!("line {number} is not name=value"));
        };
        pairs.push((name.trim_end().to_owned(), value.trim_start().into()));
    }
    // Here, unlike in a URL, the first of two values counts.
    pairs.reverse();
    Ok(Some(pairs))
}

#[cfg(test)]
mod tests {
    use reknock_testkit::fuzz::{cases, damaged, pick, text_of};

    use super::*;

    #[test]
    fn a_service_has_its_own_lines_and_no_others() {
        for mut rng in cases() {
            let value = text_of(&mut rng, "a=#[]'\\é", 1..10);
            let line_end = pick(&mut rng, &["\n", "\r\n", " \n\n# note\n"]);
            let own = format!(" password = {value}");
            let text = ["\u{feff}[a]", "host=a", "[ab]", &own, "[b]", "host=b"].join(line_end);
            let expected = vec![("password".to_owned(), value.as_str().into())];
            assert_eq!(section(&text, "ab"), Ok(Some(expected)));
            assert_eq!(section(&text, "c"), Ok(None));
            if let Err(problem) = section(&damaged(&mut rng, &text), "ab") {
                assert!(problem.starts_with("line "), "{problem}");
            }
        }
    }
}
