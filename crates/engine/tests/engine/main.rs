//! The real engine in this process, for what needs a stepped clock or a faulty database.

mod clock_steps;
mod erasure;
mod faults;
mod faulty;
mod history;
mod parsers;
mod retention;
mod rig;
mod routing;
mod timers;
