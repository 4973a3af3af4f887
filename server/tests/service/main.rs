//! The service over real connections, with scripted engines.

mod access;
mod accounts;
mod assignments;
mod events;
mod plugins;
mod queue;
mod quotas;
mod results;
mod rig;
mod store;
