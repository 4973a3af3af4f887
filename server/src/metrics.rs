//! Figures for Prometheus. They name no user and no job.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::schedule::Load;

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Label = [(&'static str, &'static str); 1];

pub struct Metrics {
    pub submitted: Counter,
    finished: Family<Label, Counter>,
    seconds: Histogram,
}

impl Default for Metrics {
    fn default() -> Self {
        let seconds = Histogram::new(exponential_buckets(1.0 / 64.0, 4.0, 10));
        Self { submitted: Counter::default(), finished: Family::default(), seconds }
    }
}

impl Metrics {
    pub fn finished(&self, outcome: &'static str, time: Duration) {
        self.finished.get_or_create(&[("outcome", outcome)]).inc();
        self.seconds.observe(time.as_secs_f64());
    }

    pub fn render(&self, lanes: &[Load]) -> String {
        let by_lane = |figure: fn(&Load) -> u64| {
            let gauges = Family::<Label, Gauge>::default();
            for lane in lanes {
                gauges.get_or_create(&[("lane", lane.name)]).set(figure(lane) as i64);
            }
            gauges
        };
        let mut registry = Registry::with_prefix("racewalk");
        registry.register("jobs_submitted", "Jobs taken", self.submitted.clone());
        registry.register("jobs_finished", "Jobs ended", self.finished.clone());
        registry.register("job_seconds", "Time from a job's submission to its end", self.seconds.clone());
        registry.register("jobs_waiting", "Jobs in the queue", by_lane(|lane| lane.waiting));
        registry.register("jobs_running", "Jobs that have a worker", by_lane(|lane| lane.running));
        registry.register("memory_reserved_bytes", "Memory set aside for workers", by_lane(|lane| lane.reserved));
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &registry).expect("a String grows as needed");
        text
    }
}
