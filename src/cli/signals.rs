//! Ctrl-C, `SIGTERM` and a hang-up ask a run to stop. Where no handler can be set they still end the process, only with
//! less to say.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// A signal that the process was started to ignore, as by `nohup`, stays ignored.
#[cfg(unix)]
pub fn raise_on_signal(flag: &Arc<AtomicBool>) {
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        if !is_ignored(signal) {
            let _ = signal_hook::flag::register(signal, flag.clone());
        }
    }
}

#[cfg(unix)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills in the present one.
    unsafe {
        let mut present: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut present) == 0 && present.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(not(unix))]
pub fn raise_on_signal(flag: &Arc<AtomicBool>) {
    let flag = flag.clone();
    let _ = ctrlc::set_handler(move || flag.store(true, std::sync::atomic::Ordering::Relaxed));
}

/// Makes a write past `ulimit -f` an error, like one to a full disk, and not the end of the process.
pub fn survive_large_files() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register(libc::SIGXFSZ, Arc::default());
}
