//! What an editor shows of a file, in the terms of the Language Server Protocol. The server and the playground share it.

pub mod completion;
pub mod findings;
pub mod highlight;
pub mod hover;
pub mod marks;
pub mod positions;
#[cfg(feature = "cli")]
mod server;
mod symbols;

#[cfg(feature = "cli")]
pub use server::serve;
