//! `--vary`: a cell, and the values that it takes.

use std::str::FromStr;

use retick_battle::data::validation::quoted;
use retick_battle::data::{Spawn, limits};
use retick_battle::{Loader, Setup};

use crate::failure::Failure;

/// The most values in a sweep.
const MOST_VALUES: usize = 200;
const FORM: &str = "write TABLE.ID.COLUMN=VALUES, as in characters.orc.health=100..200";

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Vary {
    /// The table, the row's id and the column.
    cell: [String; 3],
    pub(super) values: Values,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Values {
    List(Vec<String>),
    Range(Range),
}

/// Numbers in the unit in which they were typed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Range {
    low: f64,
    high: f64,
    step: Option<f64>,
    is_percent: bool,
}

impl FromStr for Vary {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // An id may hold dots and signs of equality, and a value may too.
        let is_after_cell = |&(at, _): &(usize, &str)| text[..at].matches('.').count() >= 2;
        let (at, _) = text.match_indices('=').find(is_after_cell).ok_or(FORM)?;
        let (table, rest) = text[..at].split_once('.').ok_or(FORM)?;
        let (id, column) = rest.rsplit_once('.').ok_or(FORM)?;
        let values = match text[at + 1..].split_once("..") {
            Some((low, rest)) => Values::Range(Range::parse(low, rest)?),
            None => Values::List(list(&text[at + 1..])?),
        };
        Ok(Self { cell: [table, id, column].map(|part| part.trim().to_owned()), values })
    }
}

fn list(text: &str) -> Result<Vec<String>, String> {
    let values: Vec<String> = text.split(',').map(|value| value.trim().to_owned()).collect();
    let is_thousands =
        |it: &String| it.len() == 3 && it.starts_with('0') && it.parse::<u8>().is_ok();
    if values[1..].iter().any(is_thousands) {
        Err("a comma splits values, so write a number with no thousands separator".into())
    } else if values.len() > MOST_VALUES {
        Err(format!("a sweep has at most {MOST_VALUES} values"))
    } else {
        Ok(values)
    }
}

impl Range {
    /// `rest` is `HIGH` or `HIGH:STEP`.
    fn parse(low: &str, rest: &str) -> Result<Self, String> {
        let (high, step) = rest.split_once(':').map_or((rest, None), |it| (it.0, Some(it.1)));
        let is_percent = low.contains('%') || rest.contains('%');
        let number = |text: &str| {
            let digits = text.trim().trim_end_matches('%').trim();
            let is_sane = |number: &f64| number.abs() <= f64::from(limits::AMOUNT);
            let (shown, most) = (quoted(text), limits::AMOUNT);
            match digits.parse::<f64>().ok().filter(is_sane) {
                None => Err(format!("{shown} is not a number with a decimal point, up to {most}")),
                Some(it) if it != 0.0 && digits.ends_with(".000") => {
                    Err(format!("{shown} can be read in two ways; write {} or {it}", it * 1e3))
                }
                Some(it) if is_percent && !text.contains('%') && it != 0.0 && it.abs() <= 1.0 => {
                    Err(format!("{shown} may be a share or a percentage; write it with % too"))
                }
                Some(it) => Ok(it),
            }
        };
        let (low, high, step) = (number(low)?, number(high)?, step.map(number).transpose()?);
        if high - low < 1e-4 {
            Err("a range runs from a lower number to a higher one".into())
        } else if step.is_some_and(|step| step < 1e-6) {
            Err("a step must be above 0".into())
        } else {
            Ok(Self { low, high, step, is_percent })
        }
    }

    fn text(self, value: f64) -> String {
        // Adding 0 turns -0 into 0.
        format!("{}{}", (value * 1e6).round() / 1e6 + 0.0, if self.is_percent { "%" } else { "" })
    }

    /// A value inside it that only a column of fractions takes.
    pub(super) fn fraction(self) -> String {
        self.text(self.low + 0.37 * (self.high - self.low).clamp(0.0, 1.0))
    }

    /// Its own step, or else ten equal ones.
    pub(super) fn coarse(self, is_whole: bool) -> Steps {
        let tenth = (self.high - self.low) / 10.0;
        Steps {
            range: self,
            step: self.step.unwrap_or(if is_whole { tenth.ceil() } else { tenth }),
        }
    }

    /// Its own step, or else the least that a designer would type.
    pub(super) fn fine(self, is_whole: bool) -> Steps {
        let steps = [1e3, 1e2, 1e1, 1.0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6];
        let fraction = steps.into_iter().find(|step| step * 50.0 <= self.high - self.low);
        let least = fraction.filter(|_| !is_whole).unwrap_or(1.0);
        Steps { range: self, step: self.step.unwrap_or(least) }
    }
}

/// The values of a range, by number. The first and the last are its ends.
#[derive(Clone, Copy)]
pub(super) struct Steps {
    range: Range,
    step: f64,
}

impl Steps {
    pub(super) fn last(self) -> u64 {
        (((self.range.high - self.range.low) / self.step - 1e-6).ceil() as u64).max(1)
    }

    pub(super) fn value(self, number: u64) -> String {
        let Range { low, high, .. } = self.range;
        self.range.text(if number < self.last() { low + self.step * number as f64 } else { high })
    }

    pub(super) fn all(self) -> Result<Vec<String>, Failure> {
        if self.last() >= MOST_VALUES as u64 {
            let cause = format!("a sweep has at most {MOST_VALUES} values; take a longer step");
            return Err(Failure::WrongCall(cause));
        }
        Ok((0..=self.last()).map(|number| self.value(number)).collect())
    }
}

impl Vary {
    pub(super) fn name(&self) -> String {
        self.cell.join(".")
    }

    /// Its value, if it has only one.
    pub(super) fn fixed(&self) -> Option<&str> {
        match &self.values {
            Values::List(values) if values.len() == 1 => Some(&values[0]),
            _ => None,
        }
    }

    fn is_of_spawn(&self) -> bool {
        self.cell[0] == "spawn"
    }

    /// Sets a cell of the tables.
    pub(super) fn before_load(&self, loader: Loader, value: &str) -> Loader {
        let [table, id, column] = &self.cell;
        if self.is_of_spawn() { loader } else { loader.cell(table, id, column, value) }
    }

    /// Sets the count of a spawn.
    pub(super) fn after_load(&self, setup: &mut Setup, value: &str) -> Result<(), Failure> {
        if !self.is_of_spawn() {
            return Ok(());
        }
        let wrong = |cause: String| Failure::WrongCall(format!("{}: {cause}", self.name()));
        let (Setup { scenario, tables, .. }, [_, key, column]) = (setup, &self.cell);
        if column != "count" {
            return Err(wrong("only the `count` of a spawn can be varied".into()));
        }
        let count = value.parse().ok().filter(|count| (1..=limits::UNITS).contains(count));
        let count = count.ok_or_else(|| {
            wrong(format!("{} is not a whole number from 1 to {}", quoted(value), limits::UNITS))
        })?;
        let is_named = |spawn: &Spawn| {
            tables.characters[spawn.character].id == *key
                || scenario.teams[usize::from(spawn.team.0)].name == *key
                || spawn.group.is_some_and(|group| scenario.groups[usize::from(group.0)] == *key)
        };
        let all = 0..scenario.spawns.len();
        let named: Vec<usize> = all.clone().filter(|&at| is_named(&scenario.spawns[at])).collect();
        let numbered = key.parse::<usize>().ok().and_then(|it| it.checked_sub(1));
        let at = match named[..] {
            [only] => Ok(only),
            [] => numbered.filter(|at| all.contains(at)).ok_or_else(|| {
                format!("no spawn has {} for its character, team, group or number", quoted(key))
            }),
            [first, ..] => Err(format!(
                "{} spawns have that name; name one by its number, as in spawn.{}.count",
                named.len(),
                first + 1
            )),
        };
        scenario.spawns[at.map_err(wrong)?].count = count;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn range(values: &str) -> Range {
        match format!("a.b.c={values}").parse::<Vary>().unwrap().values {
            Values::Range(range) => range,
            Values::List(list) => panic!("{list:?}"),
        }
    }

    #[test]
    fn a_range_holds_both_its_ends_and_only_numbers_that_its_column_takes() {
        let sweep = |values, is_whole| range(values).coarse(is_whole).all().unwrap().join(" ");
        assert_eq!(sweep("1..4", true), "1 2 3 4");
        assert_eq!(sweep("100..200:40", true), "100 140 180 200");
        assert_eq!(sweep("0.1..0.4:0.1", false), "0.1 0.2 0.3 0.4");
        assert_eq!(sweep("0..10%:5", false), "0% 5% 10%");
        assert_eq!(range("3..4").fine(false).value(1), "3.01");
        assert!(range("1..1000:1").coarse(true).all().is_err());
    }

    #[test]
    fn a_number_of_a_range_that_can_be_read_in_two_ways_is_refused() {
        let refusal = |values| format!("a.b.c={values}").parse::<Vary>().unwrap_err();
        assert_eq!(refusal("1.000..2.000"), "`1.000` can be read in two ways; write 1000 or 1");
        assert!(refusal("0.05..30%").starts_with("`0.05` may be a share or a percentage"));
        assert!(refusal("0..1:10%").starts_with("`1` may be a share or a percentage"));
        assert_eq!(range("10..30%").coarse(false).value(0), "10%");
        assert_eq!(range("0.000..1.125").coarse(false).value(10), "1.125");
    }

    #[test]
    fn an_id_may_hold_dots_and_a_value_a_sign_of_equality() {
        let vary: Vary = "buffs.v1.2.modifiers=armour = 0".parse().unwrap();
        assert_eq!((&*vary.cell[1], vary.fixed()), ("v1.2", Some("armour = 0")));
        for wrong in
            ["orc.health=1", "a.b.c", "a.b.c=2..1", "a.b.c=1..x", "a.b.c=1..2:0", "a.b.c=2,000"]
        {
            assert!(wrong.parse::<Vary>().is_err(), "{wrong}");
        }
    }
}
