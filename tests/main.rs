//! All the tests, as one program so that they link once. Each module is a topic.

mod brute_force;
mod command;
mod docs;
mod expressions;
mod import;
mod limits;
mod odds;
mod seeds;
mod steps;
mod support;
mod tables;
