//! Gives core the time, random bytes and the gateway's variables, as core does no I/O.

use std::{cell::RefCell, rc::Rc, time::Duration};

use slopdeck_core::{
    Millis,
    keys::{Key, Lock, Scope},
    settings::{BadSetting, Settings},
    wire::{Minted, WorkspaceId},
};
use wasm_bindgen::prelude::*;
use worker::{Date, Delay, Env, js_sys};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = crypto, js_name = getRandomValues)]
    fn get_random_values(bytes: &mut [u8]);
}

thread_local! {
    static SETTINGS: RefCell<Option<(Env, Rc<Settings>)>> = const { RefCell::new(None) };
}

pub fn now() -> Millis {
    Date::now().as_millis()
}

pub async fn sleep(span: Millis) {
    Delay::from(Duration::from_millis(span)).await;
}

pub fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    get_random_values(&mut bytes);
    bytes
}

/// A random hook key and deck key.
pub fn random_keys() -> [Key; 2] {
    [Scope::Hook, Scope::Deck].map(|scope| Key::mint(scope, random()))
}

/// A workspace's new keys: as the gateway keeps them, and as their owner gets them.
pub fn issue(workspace: WorkspaceId, [hook, deck]: [Key; 2]) -> (Lock, Minted) {
    let lock = Lock { workspace: workspace.clone(), hook: hook.hash(), deck: deck.hash() };
    (lock, Minted { hook_key: hook.reveal(), deck_key: deck.reveal(), workspace, warning: None })
}

/// Read once for each `env`: an isolate can outlive a change of secrets.
pub fn settings(env: &Env) -> Result<Rc<Settings>, BadSetting> {
    SETTINGS.with_borrow_mut(|cached| {
        if let Some((_, settings)) = cached.as_ref().filter(|(read_from, _)| js_sys::Object::is(read_from, env)) {
            return Ok(settings.clone());
        }
        let settings = Rc::new(Settings::read(|name| variable(env, name))?);
        *cached = Some((env.clone(), settings.clone()));
        Ok(settings)
    })
}

/// wrangler.toml can give a number or a boolean as well as a string.
fn variable(env: &Env, name: &str) -> Option<String> {
    let value = js_sys::Reflect::get(env, &name.into()).ok()?;
    value.as_string().or_else(|| js_sys::JSON::stringify(&value).ok()?.as_string())
}
