//! An operation's refusal in a form's own words.

use super::Field;

/// The field that a name in backticks stands for, and what is inside that field.
fn field_in<'a>(fields: &'a [Field], name: &'a str) -> Option<(&'a Field, &'a str)> {
    let (own, inner) = name.split_at(name.find(['.', '[']).unwrap_or(name.len()));
    let field = fields.iter().find(|field| field.name == own)?;
    Some((field, inner.trim_start_matches('.')))
}

pub fn blames(message: &str, field: &Field) -> bool {
    let mut names = message.split('`').skip(1).step_by(2);
    names.any(|name| field_in(std::slice::from_ref(field), name).is_some())
}

/// Leaves out what a parser says of JSON that nobody typed.
pub fn without_parser(message: &str) -> String {
    let message = message.rsplit_once(" at line ").map_or(message, |it| it.0);
    if let Some(name) = message.strip_prefix("missing field ") {
        return format!("{name} is required");
    }
    let message = message
        .replace(": missing field ", " needs ")
        .replace(": unknown field ", ": there is no such setting as ")
        .replace(" without quotes or a point", "")
        .replace(" without quotes", "");
    match message
        .split_once(": invalid ")
        .zip(message.rsplit_once(", expected "))
    {
        Some(((name, _), (_, wanted))) => {
            format!("{name}: expected {}", wanted.trim_end_matches(','))
        }
        None => message,
    }
}

pub fn with_labels(message: &str, fields: &[Field]) -> String {
    let mut worded = String::new();
    for (index, part) in message.split('`').enumerate() {
        worded += &match field_in(fields, part) {
            _ if index % 2 == 0 => part.to_owned(),
            Some((field, "")) => format!("“{}”", field.label),
            Some((field, inner)) => format!("`{inner}` in “{}”", field.label),
            None => format!("`{part}`"),
        };
    }
    worded
}
