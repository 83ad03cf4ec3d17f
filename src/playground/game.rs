//! The game beside the editor: the session of `play --web`, which here follows the text in each request.

use serde_json::Value;

use super::File;
use crate::driver::Setup;
use crate::limits::Limits;
use crate::play::page::{Action, Session};

#[derive(Default)]
pub struct Player {
    playing: Option<(File, Session)>,
}

impl Player {
    pub fn act(&mut self, file: File, action: Action, limits: &Limits) -> Value {
        let host = || limits.host.clone();
        let begin = || (file.clone(), Session::new(host(), file.name.clone(), Setup::default(), false, limits));
        let (loaded, session) = self.playing.get_or_insert_with(begin);
        if *loaded != file {
            session.reload(host(), limits);
            *loaded = file;
        }
        session.act(action, limits)
    }
}
