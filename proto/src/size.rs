//! Sizes as people write them, in the options of both client and server.

/// Reads a number of bytes. K, M, G and T are powers of 1024, however they are spelt.
pub fn parse_size(text: &str) -> Result<u64, &'static str> {
    const EXPECTED: &str = "expected a size such as 512M or 1.5G";
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let shift = match unit.to_ascii_uppercase().as_str() {
        "" | "B" => 0,
        "K" | "KB" | "KIB" => 10,
        "M" | "MB" | "MIB" => 20,
        "G" | "GB" | "GIB" => 30,
        "T" | "TB" | "TIB" => 40,
        _ => return Err(EXPECTED),
    };
    let bytes = number.trim().parse::<f64>().map_err(|_| EXPECTED)? * (1_u64 << shift) as f64;
    if bytes >= 1.0 { Ok(bytes as u64) } else { Err(EXPECTED) }
}

#[cfg(test)]
mod tests {
    use super::parse_size;

    #[test]
    fn sizes_are_binary() {
        assert_eq!(
            ["100", "2k", "512M", "512 MiB", "1.5GB"].map(parse_size),
            [100, 2048, 512 << 20, 512 << 20, 3 << 29].map(Ok)
        );
        for wrong in ["", "M", "0", "-1G", "12Q", "1e3", "inf"] {
            assert!(parse_size(wrong).is_err(), "{wrong}");
        }
    }
}
