//! The order in which workers take the functions of a sweep.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::{Condvar, Mutex, PoisonError};

/// Hands out the functions whose prerequisites are finished, the most urgent first.
pub(crate) struct Queue {
    state: Mutex<QueueState>,
    changed: Condvar,
    dependents: Vec<Vec<usize>>,
    urgency: Vec<usize>,
}

struct QueueState {
    ready: BinaryHeap<(usize, Reverse<usize>)>,
    waiting_for: Vec<usize>,
    running: usize,
    sleeping: usize,
}

impl Queue {
    pub(crate) fn new(
        sizes: Vec<usize>,
        prerequisites: impl Iterator<Item = (usize, usize)>,
    ) -> Self {
        let mut dependents = vec![Vec::new(); sizes.len()];
        let mut waiting_for = vec![0; sizes.len()];
        for (task, first) in prerequisites {
            dependents[first].push(task);
            waiting_for[task] += 1;
        }
        // A task is as urgent as the longest chain of work that starts with it.
        let mut unordered = waiting_for.clone();
        let mut order: Vec<usize> = (0..sizes.len()).filter(|&task| unordered[task] == 0).collect();
        let roots = order.len();
        let mut next = 0;
        while let Some(&task) = order.get(next) {
            for &later in &dependents[task] {
                unordered[later] -= 1;
                order.extend((unordered[later] == 0).then_some(later));
            }
            next += 1;
        }
        assert_eq!(order.len(), sizes.len(), "the prerequisites of a sweep form a cycle");
        let mut urgency = sizes;
        for &task in order.iter().rev() {
            urgency[task] +=
                dependents[task].iter().map(|&later| urgency[later]).max().unwrap_or(0);
        }
        let ready = order[..roots].iter().map(|&task| (urgency[task], Reverse(task))).collect();
        let state = Mutex::new(QueueState { ready, waiting_for, running: 0, sleeping: 0 });
        Self { state, changed: Condvar::new(), dependents, urgency }
    }

    /// Reports one task as done, and waits for the next. `None` means that all are done.
    pub(crate) fn next(&self, done: Option<usize>) -> Option<usize> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(done) = done {
            state.running -= 1;
            for &task in &self.dependents[done] {
                state.waiting_for[task] -= 1;
                if state.waiting_for[task] == 0 {
                    state.ready.push((self.urgency[task], Reverse(task)));
                }
            }
            if state.sleeping > 0 {
                self.changed.notify_all();
            }
        }
        loop {
            if let Some((_, Reverse(task))) = state.ready.pop() {
                state.running += 1;
                return Some(task);
            }
            if state.running == 0 {
                return None;
            }
            state.sleeping += 1;
            state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
            state.sleeping -= 1;
        }
    }
}
