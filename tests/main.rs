//! All the tests, as one program so that they link once. Each module is a topic.

mod brute_force;
mod charts;
mod command;
mod diffs;
mod docs;
mod expressions;
mod import;
mod limits;
mod odds;
mod seeds;
mod snapshots;
mod steps;
mod explain;
mod playing;
mod sheets;
mod support;
mod tables;
