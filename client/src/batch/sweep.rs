//! The values that a macro takes in turn.

use racewalk_proto::v1;

/// The most values of one macro.
const MOST_VALUES: i64 = 10_000;

#[derive(Clone)]
pub struct Sweep {
    pub name: String,
    /// There is at least one.
    pub values: Vec<String>,
}

impl Sweep {
    /// From `NAME=VALUES`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (name, values) = text.split_once('=').ok_or("expected a name and values, as in N=2..8")?;
        Self::new(name, values.split(','))
    }

    /// Each item is a value, or a range that includes its end.
    pub fn new<'a>(name: &str, items: impl Iterator<Item = &'a str>) -> Result<Self, String> {
        let mut values = Vec::new();
        for item in items.map(str::trim) {
            match item.split_once("..").map(|(from, to)| (from.trim().parse::<i32>(), to.trim().parse::<i32>())) {
                None if item.is_empty() => return Err("a value is missing".to_owned()),
                None => values.push(item.to_owned()),
                Some((Ok(from), Ok(to))) if (0..MOST_VALUES).contains(&(i64::from(to) - i64::from(from))) => {
                    values.extend((from..=to).map(|value| value.to_string()));
                }
                Some(_) => return Err(format!("`{item}` is not a rising range of up to {MOST_VALUES} whole numbers")),
            }
        }
        match name.trim() {
            "" => Err("the macro has no name".to_owned()),
            _ if values.is_empty() => Err("a value is missing".to_owned()),
            name => Ok(Self { name: name.to_owned(), values }),
        }
    }
}

/// How many combinations of values there are.
pub fn count(sweeps: &[Sweep]) -> usize {
    sweeps.iter().fold(1, |count, sweep| count.saturating_mul(sweep.values.len()))
}

/// One combination. The first macro changes fastest.
pub fn combination(sweeps: &[Sweep], mut number: usize) -> Vec<v1::Define> {
    let pick = |Sweep { name, values }: &Sweep| {
        let value = values[number % values.len()].clone();
        number /= values.len();
        v1::Define { name: name.clone(), value }
    };
    sweeps.iter().map(pick).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_includes_its_end() {
        assert_eq!(Sweep::parse("N = -1 .. 1, 8").unwrap().values, ["-1", "0", "1", "8"]);
        for wrong in ["N", "=1", "N=", "N=3..2", "N=1..x", "N=1..2000000000", "N=1,,2"] {
            assert!(Sweep::parse(wrong).is_err(), "{wrong}");
        }
    }
}
