//! A session on files of this machine, which it follows as they are saved.

use std::path::PathBuf;
use std::sync::Arc;

use super::files::Files;
use crate::driver::Setup;
use crate::limits::Limits;
use crate::play::page::Session;

pub struct Site {
    pub session: Session,
    /// Those that the command line names.
    named: Vec<PathBuf>,
    files: Arc<Files>,
}

impl Site {
    pub fn new(path: PathBuf, setup: Setup, is_coaching: bool, limits: &Limits) -> Self {
        let given = setup.set_files.iter().filter_map(|text| text.split_once('=')).map(|(_, path)| path.into());
        let named: Vec<PathBuf> = given.chain([path.clone()]).collect();
        let files = watched(&named);
        let session = Session::new(files.clone(), path, setup, is_coaching, limits);
        files.seal();
        Self { session, named, files }
    }

    /// Says whether any had changed. Only the file and the command line decide what may be read: the page's settings come after.
    pub(super) fn follow_files(&mut self, limits: &Limits) -> bool {
        let have_changed = self.files.have_changed();
        if have_changed {
            self.files = watched(&self.named);
            self.session.open(self.files.clone(), limits);
            self.files.seal();
            self.session.apply_settings(limits);
        }
        have_changed
    }
}

fn watched(paths: &[PathBuf]) -> Arc<Files> {
    let files = Arc::<Files>::default();
    paths.iter().for_each(|path| files.note(path));
    files
}
