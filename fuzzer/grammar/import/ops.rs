//! Op definitions become `declare` items.

use super::records::Record;
use super::table::{Writer, full_name};
use super::traits;

impl<'a> Writer<'a, '_> {
    pub fn add_op(&mut self, op: Record<'a>) {
        let Some(name) = full_name(op).filter(|name| !self.table.ops.contains_key(name)) else { return };
        let (values, attributes): (Vec<_>, Vec<_>) = slots(op, "arguments", "operand")
            .into_iter()
            .partition(|(_, constraint)| constraint.is("TypeConstraint"));
        let results = slots(op, "results", "result");
        let mut lines = Vec::new();
        for (word, slots) in [("in", &values), ("out", &results)] {
            for (slot, constraint) in slots {
                lines.push(format!(
                    "{word} {slot}{}: {}",
                    arity(*constraint),
                    self.type_constraint(*constraint)
                ));
                if constraint.is("VariadicOfVariadic") {
                    lines.push(format!("segments {slot} {}", constraint.text("segmentAttrName")));
                }
            }
        }
        for (slot, constraint) in attributes {
            let is_optional = constraint.flag("isOptional") || !constraint.text("defaultValue").is_empty();
            lines.push(format!(
                "attr {slot}{}: {}",
                if is_optional { "?" } else { "" },
                self.attribute(constraint)
            ));
        }
        for (field, word) in [("regions", "region"), ("successors", "successor")] {
            lines.extend(
                slots(op, field, word)
                    .iter()
                    .map(|(slot, constraint)| format!("{word} {slot}{}", arity(*constraint))),
            );
        }
        let names =
            |slots: Vec<(String, Record)>| slots.into_iter().map(|(name, _)| name).collect::<Vec<_>>();
        lines.extend(traits::lines(self.catalog, op, &names(values), &names(results)));
        let body: String = lines.iter().map(|line| format!("  {line}\n")).collect();
        self.table.ops.insert(name.clone(), format!("declare {name}\n{body}"));
    }
}

/// The entries of one of an op's dags. Those without a name are called `stem`, `stem1` and so on.
fn slots<'a>(op: Record<'a>, field: &str, stem: &str) -> Vec<(String, Record<'a>)> {
    let mut taken: Vec<String> = ["arguments", "results", "regions"]
        .iter()
        .flat_map(|dag| op.dag(dag))
        .map(|entry| entry.name.into())
        .collect();
    let mut found = Vec::new();
    for entry in op.dag(field) {
        let Some(record) = entry.record else { continue };
        let mut name = entry.name.to_string();
        if name.is_empty() {
            let numbered = (1..).map(|n| format!("{stem}{n}"));
            name = std::iter::once(stem.to_string())
                .chain(numbered)
                .find(|name| !taken.contains(name))
                .unwrap_or(name);
            taken.push(name.clone());
        }
        // `Arg<..>` and `Res<..>` wrap a constraint to add effects.
        found.push((name, record.record("constraint").filter(|_| record.is("OpVariable")).unwrap_or(record)));
    }
    found
}

fn arity(constraint: Record) -> &'static str {
    const MARKS: [(&str, &str); 5] = [
        ("VariadicOfVariadic", "**"),
        ("Variadic", "*"),
        ("VariadicRegion", "*"),
        ("VariadicSuccessor", "*"),
        ("Optional", "?"),
    ];
    MARKS.iter().find(|(class, _)| constraint.is(class)).map_or("", |(_, mark)| mark)
}
