//! Noticing that an indivisible step runs in a circle.

/// Detects a cycle on the current path of a depth-first walk, in logarithmic memory.
///
/// This is Brent's method: remember the point at each depth that is a power of two, and compare every later point
/// with the last one remembered above it. A depth-first walk that never ends always takes the first child that has no
/// end, so its path is eventually periodic and the method applies, although the walk branches.
#[derive(Debug)]
pub struct Lasso<T> {
    /// `marks[k]` is the ancestor at depth `2^k`.
    marks: Vec<T>,
}

impl<T> Default for Lasso<T> {
    fn default() -> Self {
        Self { marks: Vec::new() }
    }
}

impl<T> Lasso<T> {
    /// Reports the point at `depth`, which is 1 at the top, and tells whether it repeats an ancestor.
    ///
    /// Every ancestor must have been reported, most recently at its depth.
    pub fn closes(&mut self, depth: u64, equals: impl FnOnce(&T) -> bool, point: impl FnOnce() -> T) -> bool {
        if depth > 1 && equals(&self.marks[(depth - 1).ilog2() as usize]) {
            return true;
        }
        if depth.is_power_of_two() {
            self.marks.truncate(depth.ilog2() as usize);
            self.marks.push(point());
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_every_cycle_soon_and_never_early() {
        for stem in 0..40u64 {
            for period in 1..40u64 {
                let mut lasso = Lasso::default();
                let point = |depth: u64| if depth <= stem { depth } else { stem + 1 + (depth - stem - 1) % period };
                let found = (1..).find(|&d| lasso.closes(d, |&mark| mark == point(d), || point(d))).unwrap();
                assert!(found > stem + period && found <= 3 * (stem + 1 + period), "{stem} {period} {found}");
            }
        }
    }

    #[test]
    fn a_sibling_is_not_an_ancestor() {
        let mut lasso = Lasso::default();
        for (depth, point) in [(1, 'a'), (2, 'b'), (3, 'c'), (2, 'c'), (3, 'b')] {
            assert!(!lasso.closes(depth, |&mark| mark == point, || point));
        }
    }
}
