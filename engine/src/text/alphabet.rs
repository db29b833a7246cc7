/// Cyrillic letters, and the Latin ones that they look like.
const CYRILLIC: &str = "АВСЕНКМОРТХУасеорху";
const LATIN: &[u8] = b"ABCEHKMOPTXYaceopxy";

/// The characters that a grid or a word may hold.
///
/// Each has a one-byte code: an ASCII character is its own code, and up to 128 others take the
/// codes from 128 up. A space is a cell only if the alphabet has it.
#[derive(Clone, Debug)]
pub struct Alphabet {
    ascii: Vec<u8>,
    others: Vec<char>,
}

impl Alphabet {
    /// The alphabet of these characters.
    pub fn new(characters: &str) -> Self {
        let mut alphabet = Self { ascii: Vec::new(), others: Vec::new() };
        for ch in characters.chars() {
            match alphabet.exact(ch) {
                None if ch.is_ascii() => alphabet.ascii.push(ch as u8),
                None if alphabet.others.len() < 128 => alphabet.others.push(ch),
                _ => {}
            }
        }
        alphabet
    }

    /// The code of a character, or of the one that was meant by it: the same letter in the other
    /// case, or a Latin letter for a Cyrillic one that looks like it.
    pub fn code(&self, ch: char) -> Option<u8> {
        let either_case = |ch: char| {
            let mut forms = [ch].into_iter().chain(ch.to_uppercase()).chain(ch.to_lowercase());
            forms.find_map(|form| self.exact(form))
        };
        let latin = |ch| CYRILLIC.chars().position(|c| c == ch).map(|at| char::from(LATIN[at]));
        let small_capital = || latin(ch.to_uppercase().next()?).map(|ch| ch.to_ascii_lowercase());
        either_case(ch).or_else(|| either_case(latin(ch).or_else(small_capital)?))
    }

    /// The character of a code.
    pub fn character(&self, code: u8) -> char {
        let other = code.checked_sub(128).and_then(|at| self.others.get(usize::from(at)));
        other.copied().unwrap_or(char::from(code))
    }

    pub(super) fn exact(&self, ch: char) -> Option<u8> {
        if ch.is_ascii() {
            self.ascii.contains(&(ch as u8)).then_some(ch as u8)
        } else {
            self.others.iter().position(|&other| other == ch).map(|at| 128 + at as u8)
        }
    }

    /// Whether every byte is its own code. Counting each letter in blocks compiles to vector code.
    pub(super) fn spells(&self, bytes: &[u8]) -> bool {
        bytes.chunks(224).all(|block| {
            let count = |&letter| block.iter().map(|&byte| u8::from(byte == letter)).sum::<u8>();
            usize::from(self.ascii.iter().map(count).sum::<u8>()) == block.len()
        })
    }

    pub(super) fn listed(&self) -> String {
        let all =
            self.ascii.iter().map(|&byte| char::from(byte)).chain(self.others.iter().copied());
        all.map(|ch| super::quote(&ch.to_string())).collect::<Vec<_>>().join(" ")
    }
}
