//! Parallel breadth-first search over an exact visited set.
