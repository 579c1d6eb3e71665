//! The Rust client for Reknock, and the request and reply types that the server itself uses.

#[cfg(feature = "http")]
mod client;
pub mod operations;
pub mod types;

#[cfg(feature = "http")]
pub use client::{Client, Error};
