//! All the tests, as one program so that they link once. Each module is a topic.

mod docs;
mod support;
