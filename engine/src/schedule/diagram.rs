//! The graph of a schedule, as text for Mermaid or Graphviz.

use std::fmt::Write;

use super::Schedule;
use super::plan::dependencies;

/// Which systems wait for which, and why. It comes from [`Schedule::graph`].
///
/// An edge that others imply is left out. Between stages there is one edge, since every system of a
/// stage waits for all of the stage before.
#[derive(Clone, Debug)]
pub struct Diagram {
    /// Each stage's name, and its systems' labels. Systems are numbered through all the stages.
    stages: Vec<(String, Vec<String>)>,
    edges: Vec<(usize, usize, Vec<String>)>,
}

const BETWEEN_STAGES: &str = "commands and events are applied";

impl Schedule {
    /// The graph of the systems.
    pub fn graph(&self) -> Diagram {
        let (mut diagram, mut first) = (Diagram { stages: Vec::new(), edges: Vec::new() }, 0);
        for stage in &self.stages {
            for (later, earlier) in dependencies(&stage.systems).into_iter().enumerate() {
                diagram.edges.extend(earlier.into_iter().map(|earlier| {
                    let reasons =
                        stage.systems[earlier].access.reasons(&stage.systems[later].access);
                    (first + earlier, first + later, reasons)
                }));
            }
            let labels = (stage.systems.iter()).map(|entry| {
                format!("{}{}", entry.name, if entry.enabled { "" } else { " (off)" })
            });
            diagram.stages.push((stage.name.clone(), labels.collect()));
            first += stage.systems.len();
        }
        diagram
    }
}

impl Diagram {
    /// The graph as a Mermaid flowchart.
    pub fn mermaid(&self) -> String {
        // Entity codes keep every name text, whatever it holds.
        let escape = |text: &str| -> String {
            let is_safe = |c: char| c.is_alphanumeric() || " _-,.:()".contains(c);
            text.chars()
                .map(|c| if is_safe(c) { c.to_string() } else { format!("#{};", u32::from(c)) })
                .collect()
        };
        let (mut out, mut numbers) = ("flowchart TD\n".to_owned(), 0_usize..);
        for (stage, (name, systems)) in self.stages.iter().enumerate() {
            _ = writeln!(out, "  subgraph stage{stage}[\"{}\"]", escape(name));
            for (label, number) in systems.iter().zip(&mut numbers) {
                _ = writeln!(out, "    s{number}[\"{}\"]", escape(label));
            }
            out += "  end\n";
            if stage > 0 {
                _ = writeln!(out, "  stage{} ==>|\"{BETWEEN_STAGES}\"| stage{stage}", stage - 1);
            }
        }
        for (from, to, reasons) in &self.edges {
            let reasons: Vec<_> =
                reasons.iter().map(|reason| escape(&reason.replace('`', ""))).collect();
            _ = writeln!(out, "  s{from} -->|\"{}\"| s{to}", reasons.join("<br>"));
        }
        out
    }

    /// The graph in Graphviz's DOT language.
    pub fn dot(&self) -> String {
        let escape = |text: &str| {
            text.replace('\\', "\\\\")
                .replace('"', "\\\"")
                .replace('\n', "\\n")
                .replace('&', "&amp;")
        };
        let (mut out, mut numbers) =
            ("digraph schedule {\n  compound=true;\n".to_owned(), 0_usize..);
        for (stage, (name, systems)) in self.stages.iter().enumerate() {
            _ = writeln!(out, "  subgraph cluster{stage} {{\n    label=\"{}\";", escape(name));
            _ = writeln!(out, "    stage{stage} [shape=point, style=invis];");
            for (label, number) in systems.iter().zip(&mut numbers) {
                _ = writeln!(out, "    s{number} [shape=box, label=\"{}\"];", escape(label));
            }
            out += "  }\n";
            if let Some(before) = stage.checked_sub(1) {
                let ends = format!("ltail=cluster{before}, lhead=cluster{stage}");
                _ = writeln!(
                    out,
                    "  stage{before} -> stage{stage} [{ends}, label=\"{BETWEEN_STAGES}\"];"
                );
            }
        }
        for (from, to, reasons) in &self.edges {
            _ = writeln!(
                out,
                "  s{from} -> s{to} [label=\"{}\"];",
                escape(&reasons.join("\n").replace('`', ""))
            );
        }
        out + "}\n"
    }
}
