//! Reads messages, and refuses what is none. `lsp_server` neither says what was wrong with one, nor can reply without
//! an id.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};

pub enum Incoming {
    Message(Message),
    Malformed(ErrorCode, String),
    End,
}

pub fn read(input: &mut impl BufRead) -> Incoming {
    let Ok(Some(body)) = read_body(input) else { return Incoming::End };
    match serde_json::from_slice::<Value>(&body).map(serde_json::from_value) {
        Ok(Ok(message)) => Incoming::Message(message),
        Ok(Err(_)) => Incoming::Malformed(ErrorCode::InvalidRequest, "this is no JSON-RPC message".into()),
        Err(error) => Incoming::Malformed(ErrorCode::ParseError, format!("this is not JSON: {error}")),
    }
}

/// `None` at the end of the input. Headers that give no length have an empty body.
fn read_body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // After a body that was longer than it said, the next header begins within a line.
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length = Some(value.trim().parse().unwrap_or(0));
        } else if !line.trim().is_empty() {
            length.get_or_insert(0);
        } else if let Some(length) = length {
            let mut body = Vec::new();
            let read = input.take(length).read_to_end(&mut body)?;
            return Ok((read as u64 == length).then_some(body));
        }
    }
}

pub fn refuse(output: &mut impl Write, code: ErrorCode, message: &str) -> io::Result<()> {
    let reply = json!({"jsonrpc": "2.0", "id": null, "error": {"code": code as i32, "message": message}}).to_string();
    write!(output, "Content-Length: {}\r\n\r\n{reply}", reply.len())?;
    output.flush()
}
