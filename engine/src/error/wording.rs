//! Putting untrusted text into messages.

const LONGEST_QUOTE: usize = 40;

/// Whether a character would be invisible, or would act on a terminal.
pub(crate) fn is_hidden(ch: char) -> bool {
    ch.is_control()
        || matches!(ch, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

pub(crate) fn push_escaped(out: &mut String, ch: char) {
    if is_hidden(ch) { out.extend(ch.escape_default()) } else { out.push(ch) }
}

/// Text in backticks, shortened, with its control characters escaped.
pub fn quote(text: &str) -> String {
    let mut out = String::from("`");
    let mut chars = text.chars();
    chars.by_ref().take(LONGEST_QUOTE).for_each(|ch| push_escaped(&mut out, ch));
    out + if chars.next().is_some() { "…`" } else { "`" }
}

/// The message for a name that is not among the valid ones: it suggests the nearest and lists all.
pub fn unknown_name(kind: &str, name: &str, valid: &[impl AsRef<str>]) -> String {
    unknown_among(kind, name, &Vec::from_iter(valid.iter().map(AsRef::as_ref)))
}

fn unknown_among(kind: &str, name: &str, valid: &[&str]) -> String {
    let mut message = format!("unknown {kind} {}", quote(name));
    let typed: String = name.to_lowercase().chars().take(LONGEST_QUOTE).collect();
    let nearest = valid
        .iter()
        .map(|valid| (strsim::jaro_winkler(&typed, &valid.to_lowercase()), valid))
        .map(|(score, valid)| match strsim::damerau_levenshtein(&typed, valid) {
            1 if typed.len() > 1 => (score + 1.0, valid),
            _ => (score, valid),
        })
        .filter(|&(score, _)| score > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0));
    match nearest {
        Some((_, nearest)) => message += &format!("; did you mean `{nearest}`?"),
        None => message.push('.'),
    }
    match valid {
        [] => message + " There are none.",
        _ => message + " Valid: " + &valid.join(", "),
    }
}

/// A hash of some bytes as 32 hexadecimal digits, the same on every machine and in every release,
/// for use in a [`Problem::identity`](crate::Problem::identity). It is XXH3-128.
pub fn fingerprint(bytes: &[u8]) -> String {
    format!("{:032x}", xxhash_rust::xxh3::xxh3_128(bytes))
}

/// "1 row", "2 rows".
pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        count if ["s", "x", "sh", "ch"].iter().any(|end| noun.ends_with(end)) => {
            format!("{count} {noun}es")
        }
        count => format!("{count} {noun}s"),
    }
}
