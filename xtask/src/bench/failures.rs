//! Lets a long run go on after a part of it has failed.

use anyhow::{Result, ensure};

#[derive(Default)]
pub struct Failures(Vec<String>);

impl Failures {
    /// What a part gave, unless it failed. Then its error is kept for the end.
    pub fn keep<T>(&mut self, part: &str, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.0.push(format!("{part}: {error:#}"))).ok()
    }

    /// Fails if any part did.
    pub fn finish(self) -> Result<()> {
        ensure!(self.0.is_empty(), "these are missing from the figures:\n{}", self.0.join("\n"));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use anyhow::anyhow;

    use super::*;

    #[test]
    fn every_failed_part_is_named_at_the_end() {
        let mut failures = Failures::default();
        assert_eq!(failures.keep::<u32>("first", Err(anyhow!("broken"))), None);
        assert_eq!(failures.keep("second", Ok(2)), Some(2));
        failures.keep::<u32>("third", Err(anyhow!("wrong")));
        let message = failures.finish().unwrap_err().to_string();
        assert!(message.ends_with(":\nfirst: broken\nthird: wrong"), "{message}");
    }
}
