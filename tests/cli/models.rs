//! Models that several tests use.

/// A lost update.
pub const RACE: &str = "\
byte total, done;
active [2] proctype adder() {
  byte seen;
  seen = total;
  total = seen + 1;
  done++;
  assert(done < 2 || total == 2)
}
";

/// Three states: before the statement, after it, and with the process gone.
pub const SOUND: &str = "byte x;\nactive proctype once() { x = 1 }\n";

/// More states than any machine holds.
pub const ENDLESS: &str = "\
int a, b, c;
active proctype count() {
  do
  :: a++
  :: b++
  :: c++
  :: assert(a + b + c != -1)
  od
}
";
