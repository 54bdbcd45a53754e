//! The previewer's page calls these.

use wasm_bindgen::prelude::*;

use super::values::{from_js, to_js};
use crate::base::failure::Failure;
use crate::rules::backlog::ClashChoice;
use crate::ui::preview::{EditorChange, Picked, Workspace};

type Thrown<T> = Result<T, JsValue>;

#[wasm_bindgen]
pub struct BacklogWorkspace(Workspace);

#[wasm_bindgen]
impl BacklogWorkspace {
    #[wasm_bindgen(constructor)]
    pub fn new(#[wasm_bindgen(unchecked_param_type = "Snapshot")] snapshot: JsValue) -> Thrown<Self> {
        Ok(Self(Workspace::new(from_js(snapshot)?)))
    }

    pub fn follow(&mut self, #[wasm_bindgen(unchecked_param_type = "Snapshot")] snapshot: JsValue) -> Thrown<()> {
        from_js(snapshot).map(|snapshot| self.0.follow(snapshot))
    }

    pub fn project(&self) -> String {
        self.0.project().into()
    }

    #[wasm_bindgen(unchecked_return_type = "BoardModel")]
    pub fn board(&self, #[wasm_bindgen(unchecked_param_type = "BacklogFilter")] filter: JsValue) -> Thrown<JsValue> {
        Ok(to_js(&self.0.scene().board(&from_js(filter)?)))
    }

    #[wasm_bindgen(unchecked_return_type = "CardModel[]")]
    pub fn cards(
        &self,
        #[wasm_bindgen(unchecked_param_type = "CardState")] column: JsValue,
        #[wasm_bindgen(unchecked_param_type = "number[]")] rows: Vec<usize>,
    ) -> Thrown<JsValue> {
        Ok(to_js(&self.0.scene().cards(from_js(column)?, &rows)))
    }

    #[wasm_bindgen(unchecked_return_type = "GraphModel")]
    pub fn graph(
        &self,
        #[wasm_bindgen(unchecked_param_type = "BacklogFilter")] filter: JsValue,
        selected: Option<String>,
        sought: Option<String>,
    ) -> Thrown<JsValue> {
        Ok(to_js(&self.0.scene().graph(selected.as_deref(), sought.as_deref(), &from_js(filter)?)))
    }

    #[wasm_bindgen(unchecked_return_type = "string[]")]
    pub fn matches(
        &self,
        #[wasm_bindgen(unchecked_param_type = "BacklogFilter")] filter: JsValue,
        with_drafts: bool,
    ) -> Thrown<JsValue> {
        Ok(to_js(&self.0.scene().matches(&from_js(filter)?, with_drafts)))
    }

    #[wasm_bindgen(unchecked_return_type = "DetailModel | null")]
    pub fn detail(&self, key: &str) -> JsValue {
        to_js(&self.0.scene().detail(key))
    }

    pub fn suppose(&mut self, key: &str, is_shipped: bool) {
        self.0.suppose(key, is_shipped);
    }

    #[wasm_bindgen(js_name = supposeNothing)]
    pub fn suppose_nothing(&mut self) {
        self.0.suppose_nothing();
    }

    #[wasm_bindgen(unchecked_return_type = "string[]")]
    pub fn paths(&self) -> JsValue {
        to_js(&self.0.paths())
    }

    pub fn has(&self, path: &str) -> bool {
        self.0.text(path).is_some()
    }

    #[wasm_bindgen(js_name = editorText)]
    pub fn editor_text(&self, path: &str) -> Option<String> {
        self.0.editor_text(path)
    }

    #[wasm_bindgen(js_name = editorChanges, unchecked_return_type = "EditorChange[]")]
    pub fn editor_changes(&self, path: &str, held: &str) -> JsValue {
        to_js(&self.0.editor_changes(path, held))
    }

    pub fn edit(
        &mut self,
        path: &str,
        #[wasm_bindgen(unchecked_param_type = "EditorChange[]")] changes: JsValue,
    ) -> Thrown<()> {
        from_js::<Vec<EditorChange>>(changes).map(|changes| self.0.edit(path, &changes))
    }

    #[wasm_bindgen(unchecked_return_type = "EditorProblem[]")]
    pub fn problems(&self, path: Option<String>, limit: usize) -> JsValue {
        to_js(&self.0.scene().problems(path.as_deref(), limit))
    }

    #[wasm_bindgen(unchecked_return_type = "EditorTally")]
    pub fn tally(&self) -> JsValue {
        to_js(&self.0.scene().tally())
    }

    #[wasm_bindgen(unchecked_return_type = "EditorCompletion[]")]
    pub fn completions(&self, path: &str, position: usize, typed: &str) -> JsValue {
        to_js(&self.0.scene().completions(path, position, typed))
    }

    #[wasm_bindgen(unchecked_return_type = "EditorOffer[]")]
    pub fn offers(&self) -> JsValue {
        to_js(&self.0.offers())
    }

    #[wasm_bindgen(js_name = acceptOffer)]
    pub fn accept_offer(&mut self, words: &str) {
        self.0.accept_offer(words);
    }

    pub fn repair(&mut self, problem: usize) {
        self.0.repair(problem);
    }

    #[wasm_bindgen(js_name = repairSafely)]
    pub fn repair_safely(&mut self) {
        self.0.repair_safely();
    }

    #[wasm_bindgen(unchecked_return_type = "BacklogFileStatus[]")]
    pub fn unsaved(&self) -> JsValue {
        to_js(&self.0.unsaved())
    }

    /// The body of the request that saves a file, if it has unsaved edits.
    #[wasm_bindgen(js_name = saveRequest)]
    pub fn save_request(&self, path: &str) -> Option<String> {
        serde_json::to_string(&self.0.save_request(path)?).ok()
    }

    /// The bytes that a save would write.
    pub fn bytes(&self, path: &str) -> Vec<u8> {
        self.0.text(path).unwrap_or_default().into()
    }

    /// Takes what `saveRequest` gave.
    pub fn saved(&mut self, request: &str) -> Result<(), JsError> {
        self.0.saved(serde_json::from_str(request)?);
        Ok(())
    }

    pub fn discard(&mut self, path: &str) {
        self.0.discard(path);
    }

    #[wasm_bindgen(js_name = diskText)]
    pub fn disk_text(&self, path: &str) -> Option<String> {
        self.0.disk_text(path)
    }

    #[wasm_bindgen(unchecked_return_type = "Clash[]")]
    pub fn clashes(
        &self,
        path: &str,
        #[wasm_bindgen(unchecked_param_type = "ClashChoice[]")] choices: JsValue,
    ) -> Thrown<JsValue> {
        Ok(to_js(&self.0.clashes(path, &from_js::<Vec<ClashChoice>>(choices)?)))
    }

    pub fn combine(
        &mut self,
        path: &str,
        #[wasm_bindgen(unchecked_param_type = "ClashChoice[]")] choices: JsValue,
    ) -> Thrown<()> {
        from_js::<Vec<ClashChoice>>(choices).map(|choices| self.0.combine(path, &choices))
    }
}

#[wasm_bindgen]
pub struct PickedFiles(Picked);

#[wasm_bindgen]
impl PickedFiles {
    #[wasm_bindgen(constructor)]
    pub fn new(paths: Vec<String>) -> Thrown<Self> {
        Picked::new(paths).map(Self).map_err(thrown)
    }

    #[wasm_bindgen(unchecked_return_type = "[name: string, path: string][]")]
    pub fn wanted(&mut self) -> JsValue {
        to_js(&self.0.wanted())
    }

    pub fn give(&mut self, name: &str, bytes: Vec<u8>) -> Thrown<()> {
        self.0.give(name, bytes).map_err(thrown)
    }

    pub fn open(&self) -> BacklogWorkspace {
        BacklogWorkspace(Workspace::new(self.0.snapshot()))
    }
}

fn thrown(failure: Failure) -> JsValue {
    js_sys::Error::new(&failure.to_string()).into()
}
