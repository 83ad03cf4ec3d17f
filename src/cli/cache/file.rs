//! One table on disk: a line of JSON that describes it, its bytes, and a checksum of both.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::limits::{Contents, Limits, Stop};

pub const VERSION: u32 = 1;
const LONGEST_HEADER: u64 = 1024;
/// A part stays in the processor's cache while it is summed and copied.
const PART_BYTES: usize = 1 << 18;
const CHECKSUM_BYTES: usize = size_of::<u128>();

#[derive(Serialize, Deserialize)]
pub struct Header {
    #[serde(rename = "puzc_table")]
    pub version: u32,
    pub key: String,
    pub title: String,
    pub bytes: usize,
    /// That it took to build.
    pub seconds: f64,
}

/// A file whose header has been read, and whose length agrees with it.
pub struct TableFile {
    pub header: Header,
    reader: BufReader<File>,
    sum: Xxh3,
}

pub enum Trouble {
    Stopped(Stop),
    Failed(io::Error),
}

impl TableFile {
    pub fn open(path: &Path) -> Option<Self> {
        // Opening a pipe would wait for ever.
        let length = path.metadata().ok().filter(|metadata| metadata.is_file())?.len();
        let mut reader = BufReader::new(File::open(path).ok()?);
        let mut line = Vec::new();
        reader.by_ref().take(LONGEST_HEADER).read_until(b'\n', &mut line).ok()?;
        let header: Header = serde_json::from_slice(&line).ok()?;
        let expected = header.bytes.checked_add(line.len() + CHECKSUM_BYTES)?;
        let mut sum = Xxh3::new();
        sum.update(&line);
        (header.version == VERSION && length == expected as u64).then_some(Self { header, reader, sum })
    }

    /// Hands each part to `take` with its offset, and says whether the checksum was right.
    pub fn read(mut self, take: &mut dyn FnMut(usize, &[u8]), limits: &Limits) -> Result<bool, Stop> {
        let mut buffer = vec![0; PART_BYTES];
        for first in (0..self.header.bytes).step_by(PART_BYTES) {
            limits.check()?;
            let part = &mut buffer[..PART_BYTES.min(self.header.bytes - first)];
            if self.reader.read_exact(part).is_err() {
                return Ok(false);
            }
            self.sum.update(part);
            take(first, part);
        }
        let mut checksum = [0; CHECKSUM_BYTES];
        Ok(self.reader.read_exact(&mut checksum).is_ok() && checksum == self.sum.digest128().to_le_bytes())
    }
}

pub fn write(mut file: &File, header: &Header, table: &dyn Contents, limits: &Limits) -> Result<(), Trouble> {
    let line = format!("{}\n", serde_json::json!(header));
    let mut sum = Xxh3::new();
    sum.update(line.as_bytes());
    file.write_all(line.as_bytes())?;
    let mut buffer = vec![0; PART_BYTES];
    for first in (0..header.bytes).step_by(PART_BYTES) {
        limits.check().map_err(Trouble::Stopped)?;
        let part = &mut buffer[..PART_BYTES.min(header.bytes - first)];
        table.copy_to(first, part);
        sum.update(part);
        file.write_all(part)?;
    }
    Ok(file.write_all(&sum.digest128().to_le_bytes())?)
}

impl From<io::Error> for Trouble {
    fn from(error: io::Error) -> Self {
        Self::Failed(error)
    }
}
