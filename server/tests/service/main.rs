//! The service over real connections, with scripted engines.

mod access;
mod events;
mod queue;
mod results;
mod rig;
