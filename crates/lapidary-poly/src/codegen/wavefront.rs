//! Runs two loops as a wavefront. Threads take the rows in turn, and each stays behind the thread
//! of the row before. Nothing else holds a thread up, and it finds what it last touched in its cache.

use lapidary_ir::{IntPredicate, Opcode, Type, Value};

use super::emitter::Emitter;
use super::threads::Team;
use crate::program::Loop;

/// Their progress is kept on the stack, and no grid has work for more.
pub(super) const MOST_THREADS: i128 = 128;

const BEFORE_ALL: i128 = i64::MIN as i128;
const PAST_ALL: i128 = i64::MAX as i128;

/// The addresses at which a thread tells how far it has come.
#[derive(Clone, Copy)]
struct Progress {
    /// Its last whole row. All earlier rows are whole too.
    row: Value,
    /// Its current row and all earlier ones are done up to this column.
    column: Value,
}

impl Emitter<'_> {
    fn progress(&mut self, board: Value, thread: Value) -> Progress {
        let offset = self.code.with_number(Opcode::MUL, thread, 16);
        let row = self.code.binary(Opcode::GEP, board, offset);
        Progress { row, column: self.code.with_number(Opcode::GEP, row, 8) }
    }

    /// Room for the progress of so many threads, none of which has started on the rows from `first`.
    pub(super) fn new_board(&mut self, it: &Loop, first: Value, threads: Value) -> Value {
        let board = self.code.slots(Type::I64, 2 * MOST_THREADS as u64).address;
        let before = self.code.with_number(Opcode::SUB, first, it.step);
        let last = self.code.with_number(Opcode::SUB, threads, 1);
        let open = self.code.open_loop([self.code.number(0), last], self.code.number(1));
        let progress = self.progress(board, open.counter);
        self.finish_row(progress, before);
        self.code.close_loop(open, true);
        board
    }

    /// The column goes first, so that nobody takes it for one of the next row.
    fn finish_row(&mut self, own: Progress, row: Value) {
        self.code.release(self.code.number(BEFORE_ALL), own.column);
        self.code.release(row, own.row);
    }

    /// Waits until another thread has done its row up to a column.
    fn wait_for(&mut self, other: Progress, row: Value, column: Value) {
        let code = &mut self.code;
        let (test, pause, exit) = (code.new_block(), code.new_block(), code.new_block());
        code.branch(None, &[(test, &[])], test);
        let reached = [(other.row, row), (other.column, column)].map(|(address, wanted)| {
            let seen = code.acquire(address);
            code.compare(IntPredicate::Sge, seen, wanted)
        });
        let is_ready = code.op(Opcode::OR, Type::I1, &reached);
        code.branch(Some(is_ready), &[(exit, &[]), (pause, &[])], pause);
        // The other thread may need this core.
        code.call("sched_yield", Type::I32, &[]);
        code.branch(None, &[(test, &[])], exit);
    }

    /// Runs this thread's rows of `it`, whose body is `inner`.
    pub(super) fn wavefront(
        &mut self,
        [it, inner]: [&Loop; 2],
        [first, last]: [Value; 2],
        team: Team,
        board: Value,
    ) {
        let code = &mut self.code;
        let [skipped, round] =
            [team.own, team.size].map(|count| code.with_number(Opcode::MUL, count, it.step));
        let start = code.binary(Opcode::ADD, first, skipped);
        let ahead = code.binary(Opcode::ADD, team.own, team.size);
        let ahead = code.with_number(Opcode::SUB, ahead, 1);
        let ahead = code.binary(Opcode::UREM, ahead, team.size);
        let has_rows = code.compare(IntPredicate::Sle, start, last);
        let [own, ahead] = [team.own, ahead].map(|thread| self.progress(board, thread));
        self.when(has_rows, |emitter| {
            let rows = emitter.code.open_loop([start, last], round);
            let before = emitter.code.with_number(Opcode::SUB, rows.counter, it.step);
            emitter.code.names.insert(it.iterator.clone(), rows.counter);
            let bounds = [&inner.first, &inner.last].map(|bound| emitter.code.expr(bound));
            let has_columns = emitter.code.compare(IntPredicate::Sle, bounds[0], bounds[1]);
            emitter.when(has_columns, |emitter| {
                let columns = emitter.code.open_loop(bounds, emitter.code.number(inner.step));
                emitter.wait_for(ahead, before, columns.counter);
                emitter.code.names.insert(inner.iterator.clone(), columns.counter);
                emitter.iteration(inner, |it| it.steps(&inner.body));
                emitter.code.release(columns.counter, own.column);
                emitter.code.close_loop(columns, true);
            });
            emitter.wait_for(ahead, before, emitter.code.number(PAST_ALL));
            emitter.finish_row(own, rows.counter);
            emitter.code.close_loop(rows, true);
        });
    }
}
