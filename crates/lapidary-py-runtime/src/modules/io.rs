//! Files, `io.StringIO`, `io.BytesIO`, `print` and `input`.

use std::fs::{File, OpenOptions};
use std::io::{IsTerminal, Seek, SeekFrom, Write};
use std::mem::ManuallyDrop;
use std::os::fd::{AsRawFd, FromRawFd};

pub use super::channel::flush_all;
use super::channel::{Channel, OPEN};
use crate::class::name;
use crate::exception::os_error;
use crate::heap;
use crate::prelude::*;
use crate::text::bytes::{self, Encoding};
use crate::text::{count_characters, new_bytes, starts_character};

#[repr(C)]
pub struct Stream {
    shape: Ref<Shape>,
    channel: Ref<Channel>,
    name: Value,
    mode: Value,
    encoding: Option<Value>,
    errors: Option<Value>,
    newline: Option<Value>,
    /// The `buffer` of a text file, or the file of such a one. Both have the same channel.
    twin: Option<Value>,
    can_read: bool,
    can_write: bool,
    is_binary: bool,
    is_utf8: bool,
    is_closed: bool,
}

fn checked<T>(result: std::io::Result<T>) -> Outcome<T> {
    result.map_err(|error| os_error(&error, None))
}

pub fn write_to_stderr(text: &str) {
    _ = std::io::stderr().write_all(text.as_bytes());
}

fn new_stream(class: Ref<Class>, file: Option<File>, name: Value, mode: Value) -> Ref<Stream> {
    let mut stream = class.instantiate::<Stream>();
    let mut channel = Channel::default();
    channel.is_line_buffered =
        file.as_ref().is_some_and(|it| it.as_raw_fd() == 2 || it.is_terminal());
    channel.file = file.map(ManuallyDrop::new);
    // Counted as large, so that files that the program forgets are closed before they run out.
    let size = if channel.file.is_some() { 64 << 10 } else { 1 << 10 };
    stream.channel = Ref::at(heap::own(stream.address(), channel, size));
    OPEN.get().extend(stream.channel.file.is_some().then_some(stream.channel));
    let has = |letters: &str| mode.str().contains(|letter| letters.contains(letter));
    (stream.name, stream.mode, stream.is_utf8) = (name, mode, true);
    (stream.can_read, stream.can_write, stream.is_binary) = (has("r+"), has("wax+"), has("b"));
    stream
}

pub fn standard_stream(descriptor: i32, name: &str) -> Value {
    // SAFETY: the standard descriptors are never closed.
    let file = unsafe { File::from_raw_fd(descriptor) };
    let mode = if descriptor == 0 { "r" } else { "w" };
    new_stream(Type::File.class(), Some(file), format!("<{name}>").into(), mode.into()).value()
}

pub fn open(a: Args) -> Outcome {
    let mode = a.get(1).unwrap_or(name!("r"));
    let letters = mode.expect_str("open() argument 'mode'")?;
    let has = |letter| letters.contains(letter);
    if letters.chars().any(|it| !"rwxabt+".contains(it) || letters.matches(it).count() > 1) {
        return fail!(ValueError, "invalid mode: '{letters}'");
    } else if letters.matches(['r', 'w', 'x', 'a']).count() != 1 {
        return fail!(ValueError, "must have exactly one of create/read/write/append mode");
    }
    // CPython would by now have closed, and so flushed, a file that the program has dropped.
    flush_all();
    let mut options = OpenOptions::new();
    options.read(has('r') || has('+')).write(!has('r') || has('+')).append(has('a'));
    options.create(has('w') || has('a')).truncate(has('w')).create_new(has('x'));
    let path = match (a[0].as_str(), a[0].small()) {
        (Some(path), _) => path,
        (_, Some(descriptor @ 0..=2)) => return Ok(standard_stream(descriptor as i32, "file")),
        _ => {
            return fail!(
                TypeError,
                "expected str, bytes or os.PathLike object, not {}",
                a[0].type_name()
            );
        }
    };
    if has('b') && a.given(3).is_some() {
        return fail!(ValueError, "binary mode doesn't take an encoding argument");
    }
    let is_utf8 = Encoding::named(a.given(3))? == Encoding::Utf8;
    let opened = options.open(path).and_then(|mut file| match file.metadata()?.is_dir() {
        true => Err(std::io::Error::from_raw_os_error(libc::EISDIR)),
        false if has('a') => Ok((file.seek(SeekFrom::End(0)), file).1),
        false => Ok(file),
    });
    let file = opened.map_err(|error| os_error(&error, Some(a[0])))?;
    let mut stream = new_stream(Type::File.class(), Some(file), a[0], mode);
    a.given(5).map(|newline| newline.expect_str("open() argument 'newline'")).transpose()?;
    (stream.encoding, stream.errors, stream.newline) = (a.given(3), a.given(4), a.given(5));
    stream.is_utf8 = is_utf8;
    ok(stream)
}

impl Ref<Stream> {
    fn open_channel(self) -> Outcome<Ref<Channel>> {
        match self.is_closed {
            false => Ok(self.channel),
            true if self.value().is(Type::File) => {
                fail!(ValueError, "I/O operation on closed file.")
            }
            true => fail!(ValueError, "I/O operation on closed file"),
        }
    }

    fn write(self, data: Value) -> Outcome<()> {
        let (mut channel, found) = (self.open_channel()?, data.type_name());
        let data = match data.as_str() {
            _ if self.is_binary && data.is_bytes_like() => data,
            _ if self.is_binary => {
                return fail!(TypeError, "a bytes-like object is required, not '{found}'");
            }
            None if channel.file.is_none() => {
                return fail!(TypeError, "string argument expected, got '{found}'");
            }
            None => return fail!(TypeError, "write() argument must be str, not {found}"),
            Some(text) => {
                let ending = self.newline.map(Value::str).filter(|it| it.starts_with('\r'));
                let data = ending.map_or(data, |ending| text.replace('\n', ending).into());
                if self.is_utf8 { data } else { bytes::encode(data, self.encoding, self.errors)? }
            }
        };
        if !self.can_write {
            return fail!(UnsupportedOperation, "not writable");
        }
        checked(channel.write(data.bytes()))
    }

    /// At most `limit` items, and with `is_line` no more than a line.
    fn read(self, limit: Option<Value>, is_line: bool) -> Outcome {
        let (mut channel, mut made) = (self.open_channel()?, Vec::new());
        let mut left = limit.map_or(Ok(-1), Value::index)? as usize;
        if !self.can_read {
            return fail!(UnsupportedOperation, "not readable");
        }
        let is_plain =
            self.is_utf8 && !self.is_binary && self.newline.is_none_or(|it| it.str() == "\n");
        if is_line
            && is_plain
            && limit.is_none()
            && let Some(end) = memchr::memchr2(b'\r', b'\n', channel.unread())
            && let line @ [.., b'\n'] = &channel.unread()[..=end]
            && let Some(line) = crate::text::checked_str(line)
        {
            channel.position += end + 1;
            return Ok(line);
        }
        let ending = self.newline.map(Value::bytes).filter(|it| !it.is_empty());
        let knows_returns = !self.is_binary && ending.is_none();
        let is_wide = self.is_utf8 && !self.is_binary;
        if !is_line && limit.is_none() {
            let size = channel.file.as_ref().and_then(|file| file.metadata().ok());
            _ = made.try_reserve(size.map_or(0, |it| it.len() as usize));
        }
        while !channel.unread().is_empty() || checked(channel.fill())? {
            let unread = channel.unread();
            // A run that ends no line and cannot reach the limit is taken at once.
            let end = memchr::memchr2(b'\r', if is_line { b'\n' } else { b'\r' }, unread);
            let run = &unread[..end.unwrap_or(unread.len()).min(left)];
            if !run.is_empty() {
                made.extend_from_slice(run);
                left -= if is_wide && limit.is_some() { count_characters(run) } else { run.len() };
                channel.position += run.len();
                continue;
            }
            let byte = unread[0];
            let is_item = !is_wide || starts_character(byte);
            if is_item && left == 0 {
                break;
            }
            (left, channel.position) = (left - usize::from(is_item), channel.position + 1);
            made.push(byte);
            let is_return = byte == b'\r' && knows_returns;
            if is_return {
                let has_more = !channel.unread().is_empty() || checked(channel.fill())?;
                // Unless the two become one, the second counts toward the limit.
                let size = usize::from(self.newline.is_some());
                let is_pair = has_more && channel.unread()[0] == b'\n' && left >= size;
                left -= size * usize::from(is_pair);
                channel.position += usize::from(is_pair);
                made.truncate(made.len() - usize::from(self.newline.is_none()));
                made.extend((is_pair || self.newline.is_none()).then_some(b'\n'));
            }
            if is_line && ending.map_or(is_return || byte == b'\n', |it| made.ends_with(it)) {
                break;
            }
        }
        match is_wide.then(|| crate::text::checked_str(&made)).flatten() {
            Some(text) => Ok(text),
            None if self.is_binary => Ok(new_bytes(&made)),
            None => bytes::decode(new_bytes(&made), self.encoding, self.errors),
        }
    }
}

fn standard(name: Value) -> Outcome {
    get_attribute(super::native_module(name!("sys")).value(), name)
}

fn write_to(file: Value, text: Value) -> Outcome<()> {
    if file.is(Type::File) || file.is(Type::StringIo) {
        return file.cast::<Stream>().write(text);
    }
    call(get_attribute(file, name!("write"))?, &[text]).map(drop)
}

pub fn print(a: Args) -> Outcome {
    let text = |name: &str, usual: Value| match a.keyword(name).and_then(Value::unless_none) {
        Some(other) if other.kind() != Type::Str => {
            fail!(TypeError, "{name} must be None or a string, not {}", other.type_name())
        }
        given => Ok(given.unwrap_or(usual)),
    };
    let (separator, end) = (text("sep", name!(" "))?, text("end", name!("\n"))?);
    let file = a
        .keyword("file")
        .and_then(Value::unless_none)
        .map_or_else(|| standard(name!("stdout")), Ok)?;
    for (index, &value) in a.all.iter().enumerate() {
        if index > 0 {
            write_to(file, separator)?;
        }
        write_to(file, to_str(value)?)?;
    }
    write_to(file, end)?;
    if a.keyword("flush").map_or(Ok(false), truth)? {
        call_method(file, "flush", &[])?;
    }
    Ok(NONE)
}

pub fn input(a: Args) -> Outcome {
    if let Some(prompt) = a.get(0) {
        write_to(standard(name!("stdout"))?, to_str(prompt)?)?;
        flush_all();
    }
    let line = call(get_attribute(standard(name!("stdin"))?, name!("readline"))?, &[])?;
    match line.expect_str("the result of readline()")? {
        "" => fail!(EOFError, "EOF when reading a line"),
        line => ok(line.strip_suffix('\n').unwrap_or(line)),
    }
}

fn this(a: Args) -> Ref<Stream> {
    a.this()
}

fn close(a: Args) -> Outcome {
    this(a).twin.iter().chain([&a[0]]).for_each(|it| it.cast::<Stream>().is_closed = true);
    ok(checked(this(a).channel.close())?)
}

pub const SHARED: Methods = &[
    ("write _", |a| this(a).write(a[1]).and_then(|()| ok(len(a[1])?))),
    ("writelines _", |a| ok(for_each(a[1], |line| write_to(a[0], line))?)),
    ("read _?", |a| this(a).read(a.given(1), false)),
    ("readline _?", |a| this(a).read(a.given(1), true)),
    ("readlines _?", |a| {
        let hint = a.given(1).map_or(Ok(0), Value::index)?;
        let (lines, mut size) = (List::new(), 0);
        while (hint <= 0 || size <= hint)
            && let Some(line) = next(a[0])?
        {
            size += len(line)? as i64;
            lines.push(line);
        }
        ok(lines)
    }),
    ("__iter__", |a| this(a).open_channel().map(|_| a[0])),
    ("__next__", |a| match this(a).read(None, true)? {
        line if line.bytes().is_empty() => Err(raise_with(Type::StopIteration, &[])),
        line => Ok(line),
    }),
    ("flush", |a| ok(checked(this(a).open_channel()?.flush())?)),
    ("close", close),
    ("__enter__", |a| this(a).open_channel().map(|_| a[0])),
    ("__exit__ *", close),
    ("@closed", |a| ok(this(a).is_closed)),
    ("readable", |a| ok(this(a).can_read)),
    ("writable", |a| ok(this(a).can_write)),
    ("seekable", |a| ok(this(a).open_channel()?.seek(SeekFrom::Current(0)).is_ok())),
    ("isatty", |a| {
        ok(this(a).open_channel()?.file.as_ref().is_some_and(|file| file.is_terminal()))
    }),
];

fn seek(a: Args, to: SeekFrom) -> Outcome<i64> {
    Ok(checked(this(a).open_channel()?.seek(to))? as i64)
}

fn buffer(a: Args) -> Outcome {
    if this(a).is_binary {
        return fail!(AttributeError, "a binary file has no attribute 'buffer'");
    } else if this(a).twin.is_none() {
        let mode = format!("{}b", this(a).mode.str().replace('t', "")).into();
        let (twin, newline) = (Some(a[0]), None);
        let binary = Stream { mode, twin, newline, is_binary: true, is_utf8: true, ..*this(a) };
        this(a).twin = Some(Ref::new(binary).value());
    }
    ok(this(a).twin)
}

fn reconfigure(a: Args) -> Outcome {
    let (mut stream, given) = (this(a), |name| a.keyword(name).and_then(Value::unless_none));
    stream.is_utf8 = Encoding::named(given("encoding").or(stream.encoding))? == Encoding::Utf8;
    stream.encoding = given("encoding").or(stream.encoding);
    stream.errors = given("errors").or(stream.errors);
    given("newline").map(|it| it.expect_str("reconfigure() argument 'newline'")).transpose()?;
    stream.newline = a.keyword("newline").map_or(stream.newline, Value::unless_none);
    let is_line_buffered = stream.channel.is_line_buffered;
    stream.channel.is_line_buffered =
        given("line_buffering").map_or(Ok(is_line_buffered), truth)?;
    ok(checked(stream.open_channel()?.flush())?)
}

pub const FILE: Methods = &[
    ("@buffer", buffer),
    ("reconfigure ; encoding? errors? newline? line_buffering? write_through?", reconfigure),
    ("@errors", |a| Ok(this(a).errors.unwrap_or(name!("strict")))),
    ("__repr__", |a| {
        let Stream { name, mode, encoding, can_read, can_write, is_binary, .. } = *this(a);
        let (name, encoding) = (repr(name)?.str(), encoding.map_or("UTF-8", Value::str));
        ok(match (is_binary, can_read, can_write) {
            (false, ..) => format!(
                "<_io.TextIOWrapper name={name} mode='{}' encoding='{encoding}'>",
                mode.str()
            ),
            (_, true, true) => format!("<_io.BufferedRandom name={name}>"),
            (_, true, _) => format!("<_io.BufferedReader name={name}>"),
            _ => format!("<_io.BufferedWriter name={name}>"),
        })
    }),
    ("@name", |a| Ok(this(a).name)),
    ("@mode", |a| Ok(this(a).mode)),
    ("@encoding", |a| Ok(this(a).encoding.unwrap_or(name!("utf-8")))),
    ("fileno", |a| ok(this(a).open_channel()?.file.as_ref().map_or(-1, |file| file.as_raw_fd()))),
    ("tell", |a| ok(seek(a, SeekFrom::Current(0))?)),
    ("seek _ _?", |a| match (a[1].index()?, a.index_or(2, 0)?) {
        (offset @ ..0, 0) => fail!(ValueError, "negative seek position {offset}"),
        (offset, 0) => ok(seek(a, SeekFrom::Start(offset as u64))?),
        (offset, whence @ (1 | 2)) if offset != 0 && !this(a).is_binary => {
            fail!(
                UnsupportedOperation,
                "can't do nonzero {}-relative seeks",
                ["cur", "end"][whence as usize - 1]
            )
        }
        (offset, 1) => ok(seek(a, SeekFrom::Current(offset))?),
        (offset, 2) => ok(seek(a, SeekFrom::End(offset))?),
        (_, whence) => fail!(ValueError, "invalid whence ({whence}, should be 0, 1 or 2)"),
    }),
    ("truncate _?", |a| {
        let size = a.given(1).map_or(Ok(seek(a, SeekFrom::Current(0))?), Value::index)?;
        checked(this(a).channel.file.as_ref().map_or(Ok(()), |file| file.set_len(size as u64)))?;
        ok(size)
    }),
];

fn tell(a: Args) -> Outcome<usize> {
    let channel = this(a).open_channel()?;
    let inside = channel.position.min(channel.buffer.len());
    Ok(channel.count(&channel.buffer[..inside]) + channel.position - inside)
}

pub const IN_MEMORY: Methods = &[
    ("__new__ * **", |a| {
        let is_text = a.class().instances.kind == Type::StringIo;
        let mode = if is_text { name!("r+") } else { name!("rb+") };
        let mut stream = new_stream(a.class(), None, NONE, mode);
        (stream.newline, stream.channel.is_text) = (is_text.then(|| name!("\n")), is_text);
        ok(stream)
    }),
    ("__init__ initial_value? newline?", |a| {
        this(a).newline = a.get(2).map_or(this(a).newline, |it| it.as_str().map(|_| it));
        a.given(1).map(|text| this(a).write(text)).transpose()?;
        ok(this(a).channel.position = 0)
    }),
    ("getvalue", |a| {
        let channel = this(a).open_channel()?;
        let text = channel.is_text.then(|| crate::text::checked_str(&channel.buffer)).flatten();
        let made = text.unwrap_or_else(|| new_bytes(&channel.buffer));
        // The buffer lives only as long as its stream.
        std::hint::black_box(a[0]);
        Ok(made)
    }),
    ("tell", |a| ok(tell(a)?)),
    ("seek _ _?", |a| {
        let mut channel = this(a).open_channel()?;
        channel.position = match (a[1].index()?, a.index_or(2, 0)?) {
            (offset, whence @ (1 | 2)) if !channel.is_text => {
                let start = if whence == 1 { channel.position } else { channel.buffer.len() };
                start.saturating_add_signed(offset as isize)
            }
            (index @ ..0, _) => return fail!(ValueError, "Negative seek position {index}"),
            (index, 0) => {
                let beyond = (index as usize).saturating_sub(channel.count(&channel.buffer));
                channel.offset_of(&channel.buffer, index as usize) + beyond
            }
            (0, 1) => channel.position,
            (0, 2) => channel.buffer.len(),
            _ => return fail!(OSError, "Can't do nonzero cur-relative seeks"),
        };
        ok(tell(a)?)
    }),
    ("truncate _?", |a| {
        let size = a.given(1).map_or(Ok(tell(a)? as i64), Value::index)?;
        let end = this(a).channel.offset_of(&this(a).channel.buffer, size as usize);
        this(a).channel.buffer.truncate(end);
        ok(size)
    }),
];
