//! Times, sizes and counts as people write them.

use std::time::Duration;

use statewave::text::quote;

/// A number and the multiplier of its unit.
fn quantity(text: &str, units: &[(&str, f64)]) -> Option<f64> {
    let text = text.trim().replace('_', "");
    let (number, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
    let (_, scale) = units.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit))?;
    Some(number.trim().parse::<f64>().ok()? * scale)
        .filter(|value| value.is_finite() && *value >= 0.0)
}

pub(crate) fn parse_time(text: &str) -> Result<Duration, String> {
    let units = [("", 1.0), ("s", 1.0), ("ms", 1e-3), ("m", 60.0), ("min", 60.0), ("h", 3600.0)];
    quantity(text, &units).and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).ok_or_else(
        || format!("expected a time such as `500ms`, `2s` or `1.5m`, found {}", quote(text)),
    )
}

pub(crate) fn parse_bytes(text: &str) -> Result<u64, String> {
    let mut units = vec![("", 1.0), ("B", 1.0)];
    let names = [["KB", "KiB", "K"], ["MB", "MiB", "M"], ["GB", "GiB", "G"], ["TB", "TiB", "T"]];
    for ([decimal, binary, short], power) in names.into_iter().zip(1..) {
        let (thousands, kibis) = (1000f64.powi(power), 1024f64.powi(power));
        units.extend([(decimal, thousands), (binary, kibis), (short, kibis)]);
    }
    quantity(text, &units)
        .map(|bytes| bytes as u64)
        .ok_or_else(|| format!("expected a size such as `128MiB` or `2GB`, found {}", quote(text)))
}

pub(crate) fn parse_weight(text: &str) -> Result<f64, String> {
    let weight = text.trim().parse().ok().filter(|weight| (1.0..=f64::MAX).contains(weight));
    weight.ok_or_else(|| "expected a number of at least 1, such as 1.5".to_owned())
}

pub(crate) fn parse_count(text: &str) -> Result<u64, String> {
    let whole =
        || quantity(text, &[("", 1.0)]).filter(|count| count.fract() == 0.0 && *count < 1e18);
    let count = text.parse().ok().or_else(|| whole().map(|count| count as u64));
    count.ok_or_else(|| {
        format!("expected a whole number such as `5000` or `1e6`, found {}", quote(text))
    })
}

pub(crate) fn time(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds if seconds < 1e-3 => format!("{:.0} µs", seconds * 1e6),
        seconds if seconds < 1.0 => format!("{:.1} ms", seconds * 1e3),
        seconds => format!("{seconds:.2} s"),
    }
}

pub(crate) fn bytes(bytes: u64) -> String {
    match bytes.max(1).ilog2() / 10 {
        0 => format!("{bytes} B"),
        1 => format!("{:.1} KiB", bytes as f64 / 1024.0),
        2 => format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20)),
        _ => format!("{:.2} GiB", bytes as f64 / f64::from(1 << 30)),
    }
}

/// A count with commas between its thousands.
pub(crate) fn count(count: u64) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", self::count(thousands), count % 1000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_are_read_with_their_units() {
        assert_eq!(parse_time("1.5m"), Ok(Duration::from_secs(90)));
        assert_eq!(parse_time("250 ms"), Ok(Duration::from_millis(250)));
        assert_eq!(parse_bytes("128MiB"), Ok(128 << 20));
        assert_eq!(parse_bytes("2gb"), Ok(2_000_000_000));
        for bad in ["", "s", "-1", "NaN", "inf", "2 fortnights", "1e400"] {
            assert!(parse_time(bad).is_err() && parse_bytes(bad).is_err(), "{bad}");
        }
        assert_eq!([parse_count("1e6"), parse_count("1_000")], [Ok(1_000_000), Ok(1000)]);
        assert_eq!(count(1_002_030), "1,002,030");
    }
}
