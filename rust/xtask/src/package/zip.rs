//! Zip archives, in memory.

use std::io::{Read, Write};
use std::path::Path;

use anyhow::Result;
use flate2::Compression;
use flate2::bufread::DeflateDecoder;
use flate2::write::DeflateEncoder;
use rawzip::{CompressionMethod, ZipArchive, ZipArchiveWriter};

use crate::files;

pub fn pack<'a>(contents: impl Iterator<Item = (String, &'a [u8])>) -> Result<Vec<u8>> {
    let mut output = Vec::new();
    let mut archive = ZipArchiveWriter::new(&mut output);
    for (path, bytes) in contents {
        let file = archive.new_file(&path).compression_method(CompressionMethod::Deflate);
        let (mut entry, config) = file.unix_permissions(0o100_644).start()?;
        let mut writer = config.wrap(DeflateEncoder::new(&mut entry, Compression::default()));
        writer.write_all(bytes)?;
        let (encoder, descriptor) = writer.finish()?;
        encoder.finish()?;
        entry.finish(descriptor)?;
    }
    archive.finish()?;
    Ok(output)
}

pub fn unpack(archive: &[u8], folder: &Path) -> Result<()> {
    let archive = ZipArchive::from_slice(archive)?;
    let mut records = archive.entries();
    while let Some(record) = records.next_entry()? {
        let entry = archive.get_entry(record.wayfinder())?;
        let mut bytes = Vec::new();
        entry.verifying_reader(DeflateDecoder::new(entry.data())).read_to_end(&mut bytes)?;
        files::write(&folder.join(record.file_path().try_normalize()?.as_str()), bytes)?;
    }
    Ok(())
}
