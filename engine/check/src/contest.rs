//! Searching with the reduction that pays: stubborn sets store fewer states than ample sets, and often take longer.

use std::sync::Mutex;

use racewalk_reduce::Reduced;
use racewalk_report::Reason;
use racewalk_search::{Monitor, Settings, explore};

use crate::stages::{Searched, try_out};

/// Searches a space that has learnt nothing yet. It turns to stubborn sets if they finish in a small share of the
/// effort, or if memory runs out without them.
pub fn search<'p>(mut reduced: Reduced<'p>, settings: Settings, monitor: &Monitor) -> Searched<'p> {
    let stubborn = Mutex::new(reduced.with_stubborn_sets().filter(|_| !reduced.is_stubborn()));
    if let Some(searched) = try_out(&mut reduced, settings, monitor) {
        return searched;
    }
    let attempt = |max_effort: Option<u64>| -> Option<Searched<'p>> {
        let mut stubborn = stubborn.lock().expect("no holder panics");
        let (mut space, settings) =
            (stubborn.clone()?, Settings { max_effort, patience: None, vault: None, ..settings });
        let tried = try_out(&mut space, settings, monitor);
        if !space.is_stubborn() {
            *stubborn = None;
            return None;
        }
        let searched = tried.unwrap_or_else(|| {
            let found = explore(&mut space, settings, monitor);
            (space, found)
        });
        searched.1.limit.is_none().then_some(searched)
    };
    let winner = Mutex::new(None);
    let rival = |effort: u64| attempt(Some(effort)).map(|won| *winner.lock().expect("no holder panics") = Some(won));
    let found = explore(&mut reduced, Settings { rival: Some(&|effort| rival(effort).is_some()), ..settings }, monitor);
    let is_wanting = found.limit == Some(Reason::Memory) && !found.answers(settings.sought);
    let second_try = || is_wanting.then(|| attempt(None)).flatten();
    winner.into_inner().expect("no holder panics").or_else(second_try).unwrap_or((reduced, found))
}
