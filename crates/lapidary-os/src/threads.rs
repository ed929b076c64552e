//! Pools of threads that take no more of the machine than a parallel build has to spare.
//!
//! Make's jobserver has a token for each job that may run. A pool's first worker runs on the token
//! of its own process, and each other one starts once it has a token. We poll for those where make
//! waits for them, so another compiler, which uses a core better, always comes first.

use std::sync::OnceLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, io, thread};

use jobserver::Client;
use rayon::{ThreadBuilder, ThreadPoolBuilder};

use crate::interruption::Held;

const POLL: Duration = Duration::from_millis(20);

/// What runs this process.
enum Build {
    /// Nothing that says it runs other jobs.
    Alone,
    Sharing(Client),
    /// A parallel make that gives this command no jobserver.
    Crowded,
}

static BUILD: OnceLock<Build> = OnceLock::new();

/// Joins the jobserver that the environment names. Call it before any file is opened.
pub fn join_build() {
    BUILD.get_or_init(|| {
        // SAFETY: The descriptors are checked to be pipes, and this process has opened none yet,
        // so they are inherited and nothing else here owns them.
        #[allow(unsafe_code)]
        let found = unsafe { Client::from_env_ext(true) };
        match found.client {
            Ok(client) => Build::Sharing(client),
            Err(_) if env::var("MAKEFLAGS").is_ok_and(|it| is_parallel(&it)) => Build::Crowded,
            Err(_) => Build::Alone,
        }
    });
}

fn is_parallel(make_flags: &str) -> bool {
    let mut flags = make_flags.split(' ').take_while(|&word| word != "--");
    flags.any(|flag| flag.starts_with("-j") || flag.starts_with("--jobserver"))
}

/// Runs `work` on a new pool: of `count` threads, or else of up to one for each core.
pub fn run<T: Send>(
    count: Option<usize>,
    stack_size: usize,
    work: impl FnOnce() -> T + Send,
) -> io::Result<T> {
    let build = BUILD.get().filter(|_| count.is_none()).unwrap_or(&Build::Alone);
    let size = if matches!(build, Build::Crowded) { 1 } else { count.unwrap_or(0) };
    let mut workers = Vec::new();
    let keep = |worker| {
        workers.push(worker);
        Ok(())
    };
    let pool = ThreadPoolBuilder::new().num_threads(size).spawn_handler(keep).build();
    let pool = pool.map_err(io::Error::other)?;
    // Workers steal their work, so none waits for one that never starts.
    let mut workers = workers.into_iter().take(most_threads(address_space_cap(), stack_size));
    let start = move |worker: ThreadBuilder| {
        let builder = thread::Builder::new().name("worker".into()).stack_size(stack_size);
        builder.spawn(|| worker.run()).map(drop)
    };
    workers.next().map_or(Ok(()), start)?;
    let Build::Sharing(client) = build else {
        // Should the system refuse more, those that run do all the work.
        let _ = workers.try_for_each(start);
        return Ok(pool.install(work));
    };
    thread::scope(|threads| {
        let (_working, done) = mpsc::channel::<()>();
        thread::Builder::new().spawn_scoped(threads, move || {
            let mut tokens = Vec::new();
            let take = || Held::new(|| client.try_acquire().ok().flatten().ok_or(())).ok();
            loop {
                while workers.len() > 0
                    && let Some(token) = take()
                {
                    tokens.extend(workers.next().and_then(|it| start(it).ok()).map(|()| token));
                }
                if done.recv_timeout(POLL) != Err(RecvTimeoutError::Timeout) {
                    break;
                }
            }
        })?;
        Ok(pool.install(work))
    })
}

/// Under a cap on address space, threads get a quarter of it.
fn most_threads(cap: Option<u64>, stack_size: usize) -> usize {
    // What glibc reserves for the heap of each thread. Short of that, it maps each block by itself.
    const ARENA: usize = 64 << 20;
    let cap = cap.and_then(|cap| usize::try_from(cap).ok()).unwrap_or(usize::MAX);
    (cap / 4 / (stack_size + ARENA)).max(1)
}

#[cfg(unix)]
fn address_space_cap() -> Option<u64> {
    rustix::process::getrlimit(rustix::process::Resource::As).current
}

#[cfg(not(unix))]
fn address_space_cap() -> Option<u64> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cap_on_address_space_leaves_room_for_the_heaps_of_threads() {
        assert_eq!(most_threads(Some(2 << 30), 32 << 20), 5);
        assert_eq!(most_threads(Some(100 << 20), 32 << 20), 1);
    }

    #[test]
    fn only_makes_own_flags_say_that_it_is_parallel() {
        for flags in [" -j", "k -j8", " -j2 --jobserver-auth=3,4 -- CC=cc"] {
            assert!(is_parallel(flags), "{flags}");
        }
        for flags in ["", "ks", r" -- CFLAGS=-Xlapidary\ -j2"] {
            assert!(!is_parallel(flags), "{flags}");
        }
    }
}
