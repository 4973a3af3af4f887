//! The service over real connections, with scripted engines.

mod access;
mod accounts;
mod assignments;
mod browsers;
mod events;
mod plugins;
mod queue;
mod quotas;
mod records;
mod results;
mod rig;
mod store;
