//! Reads and writes the lines of JSON that the local socket carries.

use std::{io, time::Duration};

use interprocess::local_socket::tokio::Stream;
use serde::{Serialize, de::DeserializeOwned};
use slopdeck_client::station::LINE_BYTES;
use slopdeck_core::wire::Opaque;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    time::timeout,
};

/// How long a caller may take to say what it wants, or to read a reply.
pub const PATIENCE: Duration = Duration::from_secs(3);

pub type Reader<'a> = BufReader<&'a Stream>;

pub async fn read<T: DeserializeOwned>(reader: &mut Reader<'_>) -> io::Result<T> {
    let mut line = Vec::new();
    reader.take(LINE_BYTES as u64).read_until(b'\n', &mut line).await?;
    Ok(serde_json::from_slice(&line)?)
}

pub async fn write(mut stream: &Stream, message: &impl Serialize) -> io::Result<()> {
    timeout(PATIENCE, stream.write_all(format!("{}\n", Opaque::new(message).as_str()).as_bytes())).await?
}
