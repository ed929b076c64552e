//! Cleaning up when a signal asks the process to end.

use std::any::Any;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

type Values = BTreeMap<u64, Box<dyn Any + Send>>;

/// Stays locked from an interruption until the end, so that nothing new is made in between.
static HELD: Mutex<Values> = Mutex::new(BTreeMap::new());
static IS_DEFERRED: AtomicBool = AtomicBool::new(false);
static IS_PENDING: AtomicBool = AtomicBool::new(false);

fn held() -> MutexGuard<'static, Values> {
    HELD.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A value that is dropped even if the process is interrupted, once that is [watched](watch) for.
///
/// The closures that its methods take hold off an interruption, and must not use another `Held`.
pub struct Held<T>(u64, PhantomData<T>);

impl<T: Any + Send> Held<T> {
    /// Holds what `make` gives.
    pub fn new<E>(make: impl FnOnce() -> Result<T, E>) -> Result<Self, E> {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let (mut held, key) = (held(), NEXT.fetch_add(1, Ordering::Relaxed));
        held.insert(key, Box::new(make()?));
        Ok(Self(key, PhantomData))
    }

    /// Looks at the value.
    pub fn with<R>(&self, look: impl FnOnce(&T) -> R) -> R {
        look(held()[&self.0].downcast_ref().expect("the key is of this type"))
    }

    /// Uses the value up.
    pub fn finish<R>(self, consume: impl FnOnce(T) -> R) -> R {
        let mut held = held();
        let value = held.remove(&self.0).and_then(|value| value.downcast().ok());
        consume(*value.expect("the key is of this type"))
    }
}

impl<T> Drop for Held<T> {
    fn drop(&mut self) {
        let mut held = held();
        held.remove(&self.0);
    }
}

/// From now on an interruption only makes [`is_pending`] true, and the caller winds down.
pub fn defer() {
    IS_DEFERRED.store(true, Ordering::Relaxed);
}

/// Whether there has been an interruption since [`defer`].
pub fn is_pending() -> bool {
    IS_PENDING.load(Ordering::Relaxed)
}

/// From now on `SIGINT`, `SIGTERM` and `SIGHUP` drop all that is [`Held`], and end the process.
///
/// A signal that is ignored, as `SIGHUP` is under `nohup`, stays so.
pub fn watch() {
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

        // Where nothing tells, `nohup` must still work.
        let ignored = ignored_signals().unwrap_or(1 << (SIGHUP - 1));
        let wanted =
            [SIGHUP, SIGINT, SIGTERM].into_iter().filter(|it| ignored >> (it - 1) & 1 == 0);
        let Ok(mut signals) = signal_hook::iterator::Signals::new(wanted) else { return };
        let _ = std::thread::Builder::new().stack_size(1 << 18).spawn(move || {
            for signal in signals.forever() {
                IS_PENDING.store(true, Ordering::Relaxed);
                if !IS_DEFERRED.load(Ordering::Relaxed) {
                    let mut held = held();
                    held.clear();
                    // A shell stops its loop only if the command dies of the signal.
                    let _ = signal_hook::low_level::emulate_default_handler(signal);
                }
            }
        });
    }
}

/// A bit for each signal, from the first.
#[cfg(unix)]
fn ignored_signals() -> Option<u128> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    u128::from_str_radix(mask.trim(), 16).ok()
}
