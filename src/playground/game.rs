use serde_json::Value;
#[derive(Default)]
pub struct Player;
impl Player {
    pub fn act(&mut self, _: super::File, action: Value, _: &crate::limits::Limits) -> Value {
        action
    }
}
