//! From a program to the IR.

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Failure};
use crate::ir::{Rules, Start};
use crate::limits::Limits;
use crate::meaning::tree::Block;
use crate::meaning::{Program, Project, Settings};

pub struct Compiled {
    pub program: Program,
    pub rules: Rules,
    pub starts: Vec<Start>,
    pub warnings: Vec<Diagnostic>,
}

pub fn compile(_: &Arc<Project>, _: &Settings, _: Option<&Block>, _: &Limits) -> Result<Compiled, Failure> {
    todo!()
}
