//! CRC-32, as zip and PNG have it.

/// `TABLES[n][byte]` is the remainder of that byte followed by `n` zero bytes.
static TABLES: [[u32; 256]; 4] = {
    let mut tables = [[0; 256]; 4];
    let mut entry = 0;
    while entry < 4 * 256 {
        let (mut remainder, mut bits) = (entry as u32 % 256, 8 * (entry / 256 + 1));
        while bits > 0 {
            remainder = (remainder >> 1) ^ (0xedb8_8320 * (remainder & 1));
            bits -= 1;
        }
        tables[entry / 256][entry % 256] = remainder;
        entry += 1;
    }
    tables
};

/// Of the words' bytes in little-endian order.
pub(super) fn crc32(words: &[u32]) -> u32 {
    !words.iter().fold(!0, |crc, word| {
        let bytes = (crc ^ word).to_be_bytes();
        (0..4).fold(0, |crc, place| crc ^ TABLES[place][usize::from(bytes[place])])
    })
}
