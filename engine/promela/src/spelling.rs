//! Guessing which name was meant.

/// Longer names are not compared, since the cost is quadratic.
const LONGEST: usize = 64;

/// The candidate nearest to `name`, if it is near enough to be a slip. Ties go to the first in alphabetical order.
pub fn closest<'n>(name: &str, candidates: impl IntoIterator<Item = &'n str>) -> Option<&'n str> {
    let allowed = (name.len() / 3).min(3);
    candidates
        .into_iter()
        .filter(|&candidate| candidate != name && name.len() <= LONGEST)
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= allowed)
        .map(|candidate| (distance(name.as_bytes(), candidate.as_bytes()), candidate))
        .filter(|&(edits, _)| edits <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}

/// How many insertions, deletions, replacements and swaps of neighbours turn one into the other. Case is ignored.
fn distance(from: &[u8], to: &[u8]) -> usize {
    let same = |i: usize, j: usize| from[i].eq_ignore_ascii_case(&to[j]);
    let mut previous: Vec<usize> = (0..=to.len()).collect();
    let (mut before_previous, mut row) = (previous.clone(), previous.clone());
    for i in 0..from.len() {
        row[0] = i + 1;
        for j in 0..to.len() {
            row[j + 1] = (previous[j] + usize::from(!same(i, j))).min(previous[j + 1] + 1).min(row[j] + 1);
            if i > 0 && j > 0 && same(i, j - 1) && same(i - 1, j) {
                row[j + 1] = row[j + 1].min(before_previous[j - 1] + 1);
            }
        }
        std::mem::swap(&mut before_previous, &mut previous);
        std::mem::swap(&mut previous, &mut row);
    }
    previous[to.len()]
}

#[cfg(test)]
mod tests {
    use super::closest;

    #[test]
    fn slips_are_matched_and_other_words_are_not() {
        let names = ["stock", "sold", "byte", "N"];
        assert_eq!(closest("stok", names), Some("stock"));
        assert_eq!(closest("btye", names), Some("byte"));
        assert_eq!(closest("n", names), Some("N"));
        assert_eq!(closest("x", names), None);
        assert_eq!(closest("queue", names), None);
    }
}
