//! A user's message, and the parts that messages are made of.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::ui::plugins::opencode::api::Note;
use crate::ui::plugins::opencode::events::Model;

/// What the `chat.message` hook gets.
#[derive(Deserialize)]
pub struct Message {
    pub message: UserMessage,
    pub parts: Vec<Part>,
}

#[derive(Deserialize)]
pub struct UserMessage {
    #[serde(rename = "sessionID")]
    pub session_id: String,
    pub agent: Option<String>,
    pub model: Option<Model>,
}

#[derive(Deserialize)]
pub struct Part {
    #[serde(rename = "type")]
    pub kind: String,
    pub text: Option<String>,
    pub synthetic: Option<bool>,
    pub ignored: Option<bool>,
    pub metadata: Option<PartMetadata>,
}

#[derive(Deserialize)]
pub struct PartMetadata {
    thirdshift: Option<IgnoredAny>,
}

impl Message {
    pub fn is_ours(&self) -> bool {
        self.parts.iter().any(|part| part.metadata.as_ref().is_some_and(|metadata| metadata.thirdshift.is_some()))
    }

    /// Without attached files, and without what other plugins added.
    pub fn typed_text(&self) -> String {
        text_of(&self.parts)
    }
}

pub fn text_of(parts: &[Part]) -> String {
    let is_plain = |part: &&Part| part.kind == "text" && part.synthetic != Some(true) && part.ignored != Some(true);
    parts.iter().filter(is_plain).filter_map(|part| part.text.as_deref()).collect::<Vec<_>>().join("\n")
}

/// The person alone sees an `ignored` part, and the model alone a `synthetic` one.
pub fn parts_of(note: Note) -> Vec<Value> {
    let hidden = note.for_model.iter().map(|text| our_part(text, json!({ "synthetic": true })));
    std::iter::once(our_part(&note.shown, json!({ "ignored": true }))).chain(hidden).collect()
}

/// A text part that says it is ours.
pub fn our_part(text: &str, mut fields: Value) -> Value {
    fields["type"] = "text".into();
    fields["text"] = text.into();
    fields["metadata"] = json!({ "thirdshift": true });
    fields
}
