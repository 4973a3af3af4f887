//! Messages on standard input and output, each of which has a thread.
//!
//! `lsp_server`'s own transport ends at the first message that it cannot parse. This one answers it, and reads on.

use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc as blocking;
use std::thread::{self, JoinHandle};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};
use tokio::sync::mpsc;

/// A message, or the answer to something that is none.
pub type Frame = Result<Message, Value>;

const LENGTH_HEADER: &str = "content-length:";

/// The thread ends when the sender has been dropped and all is written.
pub fn open() -> (mpsc::UnboundedReceiver<Frame>, blocking::Sender<Frame>, JoinHandle<io::Result<()>>) {
    let ((received, incoming), (outgoing, to_write)) = (mpsc::unbounded_channel(), blocking::channel::<Frame>());
    thread::spawn(move || {
        let mut input = io::stdin().lock();
        std::iter::from_fn(|| body(&mut input)).try_for_each(|body| received.send(parse(&mend_surrogates(body))).ok())
    });
    let writer = thread::spawn(move || {
        let mut out = io::stdout().lock();
        to_write.into_iter().try_for_each(|frame| match frame.map_err(|refusal| refusal.to_string()) {
            Ok(message) => message.write(&mut out),
            Err(text) => write!(out, "Content-Length: {}\r\n\r\n{text}", text.len()).and_then(|()| out.flush()),
        })
    });
    (incoming, outgoing, writer)
}

/// The next message's content. After a wrong length, the next header is found in the middle of a line.
fn body(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let (mut length, mut bytes) = (None, Vec::new());
    loop {
        bytes.clear();
        input.read_until(b'\n', &mut bytes).ok().filter(|&read| read > 0)?;
        let line = String::from_utf8_lossy(&bytes).to_ascii_lowercase();
        match (line.rsplit_once(LENGTH_HEADER), length) {
            (Some((_, number)), _) => length = number.trim().parse().ok(),
            (None, Some(length)) if line.trim().is_empty() => {
                bytes.clear();
                return input.take(length).read_to_end(&mut bytes).ok().map(|_| bytes);
            }
            _ => {}
        }
    }
}

/// An editor's text can hold half of a surrogate pair, which JSON can escape but a `String` cannot hold. U+FFFD is one
/// UTF-16 unit too, so no position moves.
fn mend_surrogates(mut json: Vec<u8>) -> Vec<u8> {
    const ESCAPE: usize = r"\ud83d".len();
    let unit = |json: &[u8], at: usize| {
        let digits = json.get(at..at + ESCAPE)?.strip_prefix(br"\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut at = 0;
    while let Some(skipped) = json.get(at..).and_then(|rest| rest.iter().position(|&byte| byte == b'\\')) {
        at += skipped;
        at += match (unit(&json, at), unit(&json, at + ESCAPE)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => 2 * ESCAPE,
            (Some(0xd800..=0xdfff), _) => {
                json[at..at + ESCAPE].copy_from_slice(br"\ufffd");
                ESCAPE
            }
            // What is escaped may be a backslash.
            _ => 2,
        };
    }
    json
}

fn parse(body: &[u8]) -> Frame {
    let refusal = |id: Option<Value>, code: ErrorCode, message: String| json!({"jsonrpc": "2.0", "id": id, "error": {"code": code as i32, "message": message}});
    let value: Value = serde_json::from_str(&String::from_utf8_lossy(body))
        .map_err(|error| refusal(None, ErrorCode::ParseError, format!("this is not JSON: {error}")))?;
    let id = value.get("id").filter(|id| id.is_number() || id.is_string()).cloned();
    match value.is_object().then(|| serde_json::from_value(value).ok()).flatten() {
        // A request whose id is not a whole number or a string would pass for a notification.
        Some(message) if id.is_none() || !matches!(message, Message::Notification(_)) => Ok(message),
        _ => Err(refusal(id, ErrorCode::InvalidRequest, "this is no request, response or notification".to_owned())),
    }
}
