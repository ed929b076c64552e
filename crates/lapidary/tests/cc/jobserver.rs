//! Under make, the optimizer runs no more threads than it has tokens.

use std::time::Duration;
use std::{fs, thread};

use crate::sandbox::{HELLO, Sandbox, eventually};

/// Stops, with its threads running, until the pipe `gate` is read. It acts as on six cores.
const COMPILE: &str = "$(BEFORE) RAYON_NUM_THREADS=6 sh -c 'echo $$$$ > pid; \
                       exec lapidary cc -O2 -c a.c $(FLAGS) -Xlapidary --stats-json=gate'";

fn workers(dir: &Sandbox) -> usize {
    let pid = fs::read_to_string(dir.path("pid")).unwrap_or_default();
    let tasks = fs::read_dir(format!("/proc/{}/task", pid.trim())).into_iter().flatten().flatten();
    let names = tasks.filter_map(|task| fs::read_to_string(task.path().join("comm")).ok());
    names.filter(|name| name == "worker\n").count()
}

#[track_caller]
fn assert_settles_at(dir: &Sandbox, count: usize) {
    eventually("the workers start", || workers(dir) >= count);
    thread::sleep(Duration::from_millis(100));
    assert_eq!(workers(dir), count);
}

/// Opens the pipes however the test ends, so that make does too.
struct Release<'a>(&'a Sandbox);

impl Drop for Release<'_> {
    fn drop(&mut self) {
        self.0.run("touch released; timeout 20 cat gate");
    }
}

/// Make must end in silence: it complains of tokens that are not given back.
fn while_making(arguments: &str, watch: impl FnOnce(&Sandbox)) {
    let makefile = format!(
        "shared:\n\t+{COMPILE}\nunshared:\n\t{COMPILE}\n\
         other:\n\tuntil test -e released; do sleep 0.02; done\n"
    );
    let dir = Sandbox::with(&[("a.c", HELLO), ("Makefile", &makefile)]);
    dir.ok("mkfifo gate");
    thread::scope(|threads| {
        threads.spawn(|| dir.ok(&format!("MAKEFLAGS= make {arguments}")));
        let _release = Release(&dir);
        watch(&dir);
    });
}

#[test]
fn threads_start_as_other_jobs_end() {
    while_making("-j3 other shared", |dir| {
        assert_settles_at(dir, 2);
        dir.write("released", "");
        assert_settles_at(dir, 3);
    });
}

#[test]
fn a_parallel_make_without_a_jobserver_gets_one_thread() {
    while_making("-j unshared", |dir| assert_settles_at(dir, 1));
}

#[test]
fn a_jobserver_that_is_out_of_reach_gives_one_thread() {
    while_making("unshared BEFORE=MAKEFLAGS=--jobserver-auth=200,201", |dir| {
        assert_settles_at(dir, 1)
    });
}

#[test]
fn a_serial_make_leaves_every_core() {
    while_making("unshared", |dir| assert_settles_at(dir, 6));
}

#[test]
fn a_count_that_is_given_is_kept() {
    while_making("-j2 shared FLAGS='-Xlapidary -j4'", |dir| assert_settles_at(dir, 4));
}
