//! Times, sizes and counts as people write them. A parser's error is a sentence for the user.

use std::time::Duration;

use bytesize::ByteSize;
use statewave::text::quote;

fn number(text: &str) -> Option<f64> {
    text.trim().replace('_', "").parse().ok().filter(|number| (0.0..=f64::MAX).contains(number))
}

/// Reads a time such as `500ms` or `1m 30s`. A bare number counts seconds.
pub fn parse_time(text: &str) -> Result<Duration, String> {
    let time = match number(text) {
        Some(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        // A capital `M` would be months.
        None => humantime::parse_duration(&text.to_lowercase()).ok(),
    };
    time.ok_or_else(|| {
        format!("expected a time such as `500ms`, `2s` or `1.5m`, found {}", quote(text))
    })
}

/// Reads a size such as `128MiB` or `2GB`. A bare number counts bytes, and `2G` is `2GiB`.
pub fn parse_bytes(text: &str) -> Result<u64, String> {
    let mut size = text.trim().to_lowercase();
    size.extend(size.ends_with(['k', 'm', 'g', 't']).then_some('i'));
    let bytes = number(text).map(|bytes| bytes as u64);
    (bytes.or_else(|| size.parse().ok().map(|ByteSize(bytes)| bytes)))
        .ok_or_else(|| format!("expected a size such as `128MiB` or `2GB`, found {}", quote(text)))
}

/// Reads a number of at least 1.
pub fn parse_weight(text: &str) -> Result<f64, String> {
    let weight = number(text).filter(|&weight| weight >= 1.0);
    weight.ok_or_else(|| "expected a number of at least 1, such as 1.5".to_owned())
}

/// Reads a whole number such as `1_000` or `1e6`.
pub fn parse_count(text: &str) -> Result<u64, String> {
    let whole = || number(text).filter(|count| count.fract() == 0.0 && *count < 1e18);
    let count = text.parse().ok().or_else(|| whole().map(|count| count as u64));
    count.ok_or_else(|| {
        format!("expected a whole number such as `5000` or `1e6`, found {}", quote(text))
    })
}

/// A time in one unit, for a column of figures.
pub fn time(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds if seconds < 1e-3 => format!("{:.0} µs", seconds * 1e6),
        seconds if seconds < 1.0 => format!("{:.1} ms", seconds * 1e3),
        seconds => format!("{seconds:.2} s"),
    }
}

/// A size in binary units.
pub fn bytes(bytes: u64) -> String {
    ByteSize(bytes).display().iec().to_string()
}

/// A count with commas between its thousands.
pub fn count(count: u64) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", self::count(thousands), count % 1000),
    }
}

/// Text from a file, made safe for a terminal.
pub fn plain(text: &str) -> String {
    text.replace(|ch: char| ch.is_control() && !matches!(ch, '\n' | '\t'), "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_are_read_with_their_units() {
        assert_eq!(parse_time("1.5m"), Ok(Duration::from_secs(90)));
        assert_eq!(parse_time("250 ms"), Ok(Duration::from_millis(250)));
        assert_eq!(parse_time("2M"), parse_time("120"));
        assert_eq!([parse_bytes("128MiB"), parse_bytes("128M")], [Ok(128 << 20), Ok(128 << 20)]);
        assert_eq!(parse_bytes("2gb"), Ok(2_000_000_000));
        for bad in ["", "s", "-1", "NaN", "inf", "2 fortnights", "1e400"] {
            assert!(parse_time(bad).is_err() && parse_bytes(bad).is_err(), "{bad}");
        }
        assert_eq!([parse_count("1e6"), parse_count("1_000")], [Ok(1_000_000), Ok(1000)]);
        assert_eq!(count(1_002_030), "1,002,030");
    }
}
