//! All that the program prints. Results go to standard output, and the rest to standard error.

use std::cell::Cell;
use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};

use retick_battle::{Problem, Problems};
use retick_net::text::printable_json;
use serde::Serialize;

use crate::failure::Failure;

pub(crate) struct Console {
    json: bool,
    /// Whether the one object of `--json` has been printed.
    reported: Cell<bool>,
}

impl Console {
    pub(crate) fn new(json: bool) -> Self {
        Self { json, reported: Cell::new(false) }
    }

    /// Prints a command's result: as one JSON object with `--json`, and otherwise as text.
    pub(crate) fn report(&self, result: &(impl Serialize + Display)) -> Result<(), Failure> {
        self.reported.set(true);
        print(|out| if self.json { write_json(out, result) } else { write_text(out, result) })
    }

    /// Tells the user something that is not the result.
    pub(crate) fn note(&self, message: impl Display) {
        // With standard error closed, there is nowhere left to complain.
        let _ = write_text(&mut io::stderr(), message);
    }

    pub(crate) fn warn(&self, warnings: &Problems) {
        if !warnings.is_empty() {
            self.note(warnings);
        }
    }

    pub(crate) fn fail(&self, failure: &Failure) {
        #[derive(Serialize)]
        struct Failed<'a> {
            error: &'a str,
            problems: Vec<&'a Problem>,
        }

        let (error, problems) = match failure {
            Failure::Failed(message) | Failure::WrongCall(message) => (message.clone(), Vec::new()),
            Failure::Problems(problems) => (problems.to_string(), problems.iter().collect()),
        };
        match failure {
            Failure::Problems(all) if problems.len() > 1 => {
                self.note(format_args!(
                    "{error}\nerror: found {}",
                    count(all.error_count(), "mistake")
                ));
            }
            _ => self.note(format_args!("error: {error}")),
        }
        if self.json && !self.reported.get() {
            let _ = print(|out| write_json(out, &Failed { error: &error, problems }));
        }
    }
}

/// One of the `warnings` of `--json` that is not about a designer's file. It is an object with a
/// `message`, as those are.
#[derive(Serialize)]
pub(crate) struct Warning {
    pub(crate) message: String,
}

impl Warning {
    pub(crate) fn all(messages: Vec<String>) -> Vec<Self> {
        messages.into_iter().map(|message| Self { message }).collect()
    }
}

/// `1 row`, `2 rows`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn write_json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    writeln!(out, "{}", printable_json(&serde_json::to_string(value)?))
}

/// Results and messages quote other people's files and names, which must not steer the terminal.
fn write_text(out: &mut dyn Write, text: impl Display) -> io::Result<()> {
    let lines: Vec<_> = text.to_string().split('\n').map(retick::printable).collect();
    out.write_all((lines.join("\n") + "\n").as_bytes())
}

/// A reader that has seen enough, such as `head`, closes the pipe. That is no failure.
fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::Failed(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}
