//! How many states all walks have seen together, and how many there may be.
//!
//! The states with the lowest hashes are a random sample of those seen, and how low they are tells their number to
//! about 1%. The walks are in two teams, and the overlap of what the teams have seen tells the size of the space, as in
//! capture and recapture (Chapman's estimator). Unlike estimators that count sightings, this allows walks of very
//! different lengths. But all walks start in one state and find some states more easily than others, so the overlap is
//! larger than chance would make it, and the space comes out too small: often by orders of magnitude.

use std::collections::BTreeMap;

const SAMPLED: usize = 8192;
/// What the sample takes at most.
pub const SKETCH_BYTES: usize = 24 * SAMPLED;

#[derive(Default)]
pub struct Sketch {
    /// For each of the lowest hashes, whether each team has seen it.
    lowest: BTreeMap<u64, [bool; 2]>,
}

impl Sketch {
    /// Only hashes below this can be in the sample.
    pub fn threshold(&self) -> u64 {
        self.lowest.last_key_value().filter(|_| self.lowest.len() == SAMPLED).map_or(u64::MAX, |(&hash, _)| hash)
    }

    pub fn add(&mut self, hash: u64, team: usize) {
        if hash < self.threshold() {
            self.lowest.entry(hash).or_default()[team] = true;
            if self.lowest.len() > SAMPLED {
                self.lowest.pop_last();
            }
        }
    }

    /// The number of distinct hashes, which is exact while all are in the sample.
    pub fn seen(&self) -> u64 {
        (self.lowest.len() as f64 * (u64::MAX as f64 / self.threshold() as f64)) as u64
    }

    /// How many states the space seems to have for each that has been seen. It is at least 1.
    pub fn states_per_seen(&self) -> f64 {
        let count = |test: fn(&[bool; 2]) -> bool| self.lowest.values().filter(|teams| test(teams)).count() as f64;
        let (first, second, both) =
            (count(|teams| teams[0]), count(|teams| teams[1]), count(|teams| *teams == [true; 2]));
        (((first + 1.0) * (second + 1.0) / (both + 1.0) - 1.0) / self.lowest.len() as f64).max(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::super::bits::mix;
    use super::*;

    #[test]
    fn independent_teams_of_unequal_size_give_the_size_of_the_space() {
        const STATES: u64 = 1_000_000;
        let (mut sketch, mut seen) = (Sketch::default(), 0.0);
        for state in 0..STATES {
            let teams = [mix(state + STATES) % 100 < 40, mix(state + 2 * STATES) % 100 < 10];
            (0..2).filter(|&team| teams[team]).for_each(|team| sketch.add(mix(state), team));
            seen += f64::from(teams.contains(&true));
        }
        assert!((sketch.seen() as f64 / seen - 1.0).abs() < 0.04, "{}", sketch.seen());
        assert!((sketch.states_per_seen() * seen / STATES as f64 - 1.0).abs() < 0.1, "{}", sketch.states_per_seen());
    }
}
