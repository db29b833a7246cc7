/// A language in which users' text must stay text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Markup {
    /// The content of an element of XML, SVG or HTML.
    Xml,
    /// A quoted label of Graphviz, which reads entities there too.
    Dot,
    /// A cell of a Markdown table.
    Markdown,
}

impl Markup {
    /// The text as this language spells it. What no document may hold becomes U+FFFD.
    pub fn escape(self, text: &str) -> String {
        let mut out = String::with_capacity(text.len());
        for ch in text.chars() {
            match (self, ch) {
                (Self::Xml | Self::Dot, '&') => out += "&amp;",
                (Self::Xml, '<') => out += "&lt;",
                (Self::Xml, '>') => out += "&gt;",
                (Self::Dot, '\\' | '"')
                | (Self::Markdown, '\\' | '|' | '<' | '*' | '_' | '[' | '&' | '`' | '~' | '$') => {
                    out.extend(['\\', ch]);
                }
                (Self::Xml, '\n' | '\t') => out.push(ch),
                // A parser would read a bare one as a line feed.
                (Self::Xml, '\r') => out += "&#13;",
                (Self::Dot, '\n') => out += r"\n",
                _ if ch.is_control() && ch.is_whitespace() => out.push(' '),
                _ if ch.is_control() || matches!(ch, '\u{fffe}' | '\u{ffff}') => {
                    out.push(char::REPLACEMENT_CHARACTER);
                }
                _ => out.push(ch),
            }
        }
        out
    }
}
