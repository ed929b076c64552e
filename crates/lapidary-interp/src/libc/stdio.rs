//! `<stdio.h>`, on the three standard streams. A program cannot reach files.

use super::print::Source;
use super::scan::Scanned;
use super::{Entry, entry};
use crate::machine::{Call, Machine, Reply};
use crate::stop::{Step, Stop, undefined};

const STDIN: &str = "stdin";
const STDOUT: &str = "stdout";
pub(super) const STDERR: &str = "stderr";
pub(super) const STREAMS: [&str; 3] = [STDIN, STDOUT, STDERR];

const EOF: i32 = -1;

pub(super) fn lookup(name: &str) -> Option<Entry> {
    match name {
        "printf" => entry("ip", |machine, call| machine.print(call, 0, false)),
        "vprintf" => entry("ipp", |machine, call| machine.print(call, 0, true)),
        "fprintf" => entry("ipp", |machine, call| machine.print(call, 1, false)),
        "vfprintf" => entry("ippp", |machine, call| machine.print(call, 1, true)),
        "sprintf" => entry("ipp", |machine, call| machine.print_to_string(call, 1, false)),
        "vsprintf" => entry("ippp", |machine, call| machine.print_to_string(call, 1, true)),
        "snprintf" => entry("ipip", |machine, call| machine.print_to_string(call, 2, false)),
        "vsnprintf" => entry("ipipp", |machine, call| machine.print_to_string(call, 2, true)),
        "puts" => entry("ip", |machine, call| {
            let line = [&machine.string_arg(call, 0)?[..], b"\n"].concat();
            machine.write_stream(STDOUT, &line)?;
            machine.answer(call, line.len() as u64)
        }),
        "fputs" => entry("ipp", |machine, call| {
            let (text, stream) =
                (machine.string_arg(call, 0)?, machine.stream_arg(call, 1, STDOUT)?);
            machine.write_stream(stream, &text)?;
            machine.answer(call, 1)
        }),
        "putchar" | "putc" | "fputc" => entry("ii", |machine, call| {
            let (byte, stream) =
                (machine.int_arg(call, 0)?.unsigned() as u8, machine.stream_arg(call, 1, STDOUT)?);
            machine.write_stream(stream, &[byte])?;
            machine.answer(call, byte)
        }),
        "fwrite" => entry("ipiip", |machine, call| {
            let (start, count) = (machine.pointer_arg(call, 0)?, machine.size_arg(call, 2)?);
            let (len, stream) = (
                machine.size_arg(call, 1)?.saturating_mul(count),
                machine.stream_arg(call, 3, STDOUT)?,
            );
            let bytes =
                (0..len).map(|offset| machine.byte_at(start, offset)).collect::<Step<Vec<_>>>()?;
            machine.write_stream(stream, &bytes)?;
            machine.answer(call, if len == 0 { 0 } else { count })
        }),
        "fflush" | "setvbuf" | "setbuf" | "ferror" => entry("ip", |machine, call| {
            machine.process()?.stdout.flush().map_err(|_| Stop::Halted)?;
            machine.answer(call, 0)
        }),
        "getchar" | "getc" | "fgetc" => entry("i", |machine, call| {
            machine.stream_arg(call, 0, STDIN)?;
            let byte = machine.read_byte()?;
            machine.answer(call, byte.map_or(EOF, i32::from))
        }),
        "ungetc" => entry("iip", |machine, call| {
            let byte = machine.int_arg(call, 0)?.signed();
            machine.process()?.unread.extend((byte != EOF.into()).then_some(byte as u8));
            machine.answer(call, byte)
        }),
        "fgets" => entry("ppip", |machine, call| {
            let (to, room) = (machine.pointer_arg(call, 0)?, machine.size_arg(call, 1)?);
            let line = machine.read_bytes_until(room.saturating_sub(1), Some(b'\n'))?;
            if line.is_empty() {
                return Ok(Reply::of(machine.null()));
            }
            machine.put_string(to, &line).map(|()| Reply::of(to))
        }),
        "fread" => entry("ipiip", |machine, call| {
            let (to, size) = (machine.pointer_arg(call, 0)?, machine.size_arg(call, 1)?);
            let len = machine.size_arg(call, 2)?.saturating_mul(size);
            let bytes = machine.read_bytes_until(len, None)?;
            machine.put_bytes(to, &bytes)?;
            machine.answer(call, bytes.len() as u64 / size.max(1))
        }),
        "scanf" => entry("ip", |machine, call| machine.scan_stdin(call, 0)),
        "fscanf" => entry("ipp", |machine, call| machine.scan_stdin(call, 1)),
        "sscanf" => entry("ipp", |machine, call| {
            let (pending, format) = (
                machine.string_arg(call, 0)?.into_iter().rev().collect(),
                machine.string_arg(call, 1)?,
            );
            let stored = machine.scan(
                &mut Scanned { pending, from_stdin: false },
                &format,
                Source::Arguments(call, 2),
            )?;
            machine.answer(call, stored)
        }),
        _ => None,
    }
}

impl<'a> Machine<'a> {
    /// The stream that an argument names, or `default` if the call has no such argument.
    fn stream_arg(
        &mut self,
        call: &Call,
        index: usize,
        default: &'static str,
    ) -> Step<&'static str> {
        if index >= call.args.len() {
            return Ok(default);
        }
        let (file, statics) = (self.pointer_arg(call, index)?.address(), &self.process()?.statics);
        let is_it =
            |stream: &&str| statics.get(stream).is_some_and(|known| known.address() == file);
        let stream = STREAMS
            .into_iter()
            .find(is_it)
            .filter(|&stream| (stream == STDIN) == (default == STDIN));
        stream.ok_or_else(|| undefined("a stream that is not open for this"))
    }

    /// A stream that no longer takes anything ends the run, as `SIGPIPE` would.
    pub(super) fn write_stream(&mut self, stream: &str, bytes: &[u8]) -> Step {
        let process = self.process()?;
        let written = match stream {
            STDERR => process.stdout.flush().and_then(|()| process.stderr.write_all(bytes)),
            _ => process.stdout.write_all(bytes),
        };
        written.map_err(|_| Stop::Halted)
    }

    pub(super) fn read_byte(&mut self) -> Step<Option<u8>> {
        let process = self.process()?;
        if let Some(byte) = process.unread.pop() {
            return Ok(Some(byte));
        }
        process.stdout.flush().map_err(|_| Stop::Halted)?;
        let mut byte = [0];
        Ok(process.stdin.read_exact(&mut byte).ok().map(|()| byte[0]))
    }

    fn read_bytes_until(&mut self, limit: u64, last: Option<u8>) -> Step<Vec<u8>> {
        let mut bytes = Vec::new();
        while (bytes.len() as u64) < limit && (last.is_none() || bytes.last().copied() != last) {
            let Some(byte) = self.read_byte()? else { break };
            bytes.push(byte);
        }
        Ok(bytes)
    }

    fn scan_stdin(&mut self, call: &Call, format_at: usize) -> Step<Reply<'a>> {
        let (format, mut input) =
            (self.string_arg(call, format_at)?, Scanned { pending: Vec::new(), from_stdin: true });
        let stored = self.scan(&mut input, &format, Source::Arguments(call, format_at + 1))?;
        self.process()?.unread.extend(input.pending);
        self.answer(call, stored)
    }

    /// The text that the format at `format_at` makes of the arguments, or of the list, after it.
    fn formatted(&mut self, call: &Call, format_at: usize, takes_list: bool) -> Step<Vec<u8>> {
        let (format, mut source) =
            (self.string_arg(call, format_at)?, Source::Arguments(call, format_at + 1));
        if takes_list {
            let list = self.pointer_arg(call, format_at + 1)?;
            source = Source::List(self.passed_varargs(list)?);
        }
        self.format(&format, source)
    }

    fn print(&mut self, call: &Call, format_at: usize, takes_list: bool) -> Step<Reply<'a>> {
        let stream = if format_at == 0 { STDOUT } else { self.stream_arg(call, 0, STDOUT)? };
        let text = self.formatted(call, format_at, takes_list)?;
        self.write_stream(stream, &text)?;
        self.answer(call, text.len() as u64)
    }

    fn print_to_string(
        &mut self,
        call: &Call,
        format_at: usize,
        takes_list: bool,
    ) -> Step<Reply<'a>> {
        let room = if format_at == 2 { self.size_arg(call, 1)? } else { u64::MAX };
        let (to, text) = (self.pointer_arg(call, 0)?, self.formatted(call, format_at, takes_list)?);
        if let Some(most) = room.checked_sub(1) {
            self.put_string(to, &text[..most.min(text.len() as u64) as usize])?;
        }
        self.answer(call, text.len() as u64)
    }
}
