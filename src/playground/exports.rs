//! The functions that `site/module.js` calls. Only JSON text crosses, so they need no generated bindings.

use std::cell::RefCell;

use serde_json::json;

use super::{Engine, browser, memory};

thread_local! {
    static REQUEST: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static ENGINE: RefCell<Engine> = RefCell::default();
}

/// Where to write the next request, which is this long.
#[unsafe(no_mangle)]
extern "C" fn make_room(bytes: usize) -> *mut u8 {
    REQUEST.with_borrow_mut(|request| {
        *request = vec![0; bytes];
        request.as_mut_ptr()
    })
}

/// Sends any progress, and then an answer or a fault. After a trap the instance must be thrown away.
#[unsafe(no_mangle)]
extern "C" fn answer() {
    std::panic::set_hook(Box::new(|panic| browser::send(&json!({"fault": panic.to_string()}))));
    browser::send(&match ENGINE.with_borrow_mut(|engine| engine.answer(&REQUEST.take())) {
        Ok(answer) => json!({"answer": answer}),
        Err(error) => json!({"refusal": error.to_string()}),
    });
}

/// Whether a trap came from a lack of memory.
#[unsafe(no_mangle)]
extern "C" fn is_out_of_memory() -> bool {
    memory::was_last_refused()
}
