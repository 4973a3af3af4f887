//! Files as rows of frames: a length in four bytes, that many bytes, and a CRC-32. All numbers are little-endian.
//!
//! Each checksum goes on from the one before it, so frames cannot be reordered or come from another file unnoticed.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};

use crc32fast::Hasher;

/// Where in a file the next frame is, and the checksum that it goes on from.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mark {
    pub offset: u64,
    pub checksum: u32,
}

impl Mark {
    fn pass(&mut self, bytes: &[u8]) -> [u8; 4] {
        let mut hasher = Hasher::new_with_initial(self.checksum);
        hasher.update(&(bytes.len() as u32).to_le_bytes());
        hasher.update(bytes);
        *self = Self { offset: self.offset + 8 + bytes.len() as u64, checksum: hasher.finalize() };
        self.checksum.to_le_bytes()
    }
}

pub struct FrameWriter<'f> {
    file: BufWriter<&'f File>,
    mark: Mark,
}

impl<'f> FrameWriter<'f> {
    pub fn at(mut file: &'f File, mark: Mark) -> io::Result<Self> {
        file.seek(SeekFrom::Start(mark.offset))?;
        Ok(Self { file: BufWriter::with_capacity(1 << 18, file), mark })
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        let length = u32::try_from(bytes.len()).map_err(|_| io::ErrorKind::FileTooLarge)?;
        let checksum = self.mark.pass(bytes);
        [&length.to_le_bytes(), bytes, &checksum].into_iter().try_for_each(|part| self.file.write_all(part))
    }

    /// No words give no frame.
    pub fn write_words(&mut self, words: &[u64]) -> io::Result<()> {
        if words.is_empty() { Ok(()) } else { self.write(bytemuck::cast_slice(words)) }
    }

    /// Returns once all is on the disk.
    pub fn finish(self) -> io::Result<Mark> {
        self.file.into_inner()?.sync_data()?;
        Ok(self.mark)
    }
}

pub struct FrameReader<'f> {
    file: BufReader<&'f File>,
    pub mark: Mark,
    frame: Vec<u8>,
}

impl<'f> FrameReader<'f> {
    pub fn at(mut file: &'f File, mark: Mark) -> io::Result<Self> {
        file.seek(SeekFrom::Start(mark.offset))?;
        Ok(Self { file: BufReader::new(file), mark, frame: Vec::new() })
    }

    /// A frame that is cut short gives `UnexpectedEof`, and one with a wrong checksum `InvalidData`.
    pub fn read(&mut self) -> io::Result<&[u8]> {
        let (mut length, mut checksum, mut mark) = ([0; 4], [0; 4], self.mark);
        self.file.read_exact(&mut length)?;
        self.frame.clear();
        // A damaged length gets no more memory than the file has bytes.
        self.file.by_ref().take(u32::from_le_bytes(length).into()).read_to_end(&mut self.frame)?;
        self.file.read_exact(&mut checksum)?;
        if mark.pass(&self.frame) != checksum {
            return Err(io::ErrorKind::InvalidData.into());
        }
        self.mark = mark;
        Ok(&self.frame)
    }

    /// `None` for an empty frame.
    pub fn read_words(&mut self) -> io::Result<Option<Vec<u64>>> {
        let words: Vec<u64> = self.read()?.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes)).collect();
        Ok(Some(words).filter(|words| !words.is_empty()))
    }
}
