//! Recursive descent, with precedence climbing for the operators.

use statewave::text::quote;

use super::lexer::{Class, Token, tokens};
use super::{
    Assignment, Clause, Construct, DEEPEST, Head, Name, Snippet, Syntax, too_deep, within_budget,
};
use crate::fault::{Fault, Result};
use crate::value::{Op, TRIPLE, Value};

/// How tightly operators bind.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Any,
    Or,
    And,
    Not,
    Comparison,
    Range,
    Sum,
    Product,
    Sign,
}

pub(crate) fn expression(snippet: &Snippet) -> Result<Syntax> {
    whole(snippet, Parser::expression)
}

pub(crate) fn binders(snippet: &Snippet) -> Result<Vec<Clause>> {
    whole(snippet, |parser| {
        let binders = parser.binders()?;
        if parser.eat(",") { parser.binder().map(|_| binders) } else { Ok(binders) }
    })
}

/// Those of `input`: `name = value`, or a call whose value is not wanted.
pub(crate) fn statements(snippet: &Snippet) -> Result<Vec<(Option<Name>, Syntax)>> {
    whole(snippet, |parser| {
        parser.sequence(|parser| match parser.peek(1).text {
            "(" => Ok((None, parser.expression()?)),
            _ => match parser.assignment()? {
                Assignment { name, index: None, op: None, value } => Ok((Some(name), value)),
                Assignment { name, .. } => Err(Fault::at(name.at, "expected `name = value`")),
            },
        })
    })
}

/// A key of `[let]`.
pub(crate) fn signature(snippet: &Snippet) -> Result<(Name, Head)> {
    whole(snippet, |parser| {
        let name = parser.name()?;
        let head = if parser.eat("(") {
            Head::Function(parser.listed(")", Parser::name)?)
        } else if parser.eat("[") {
            let key = parser.binder()?;
            if parser.peek(0).text == "," {
                let message = "a table has one key; for two, use vectors: `p in (0, 0)..<(n, m)`";
                return Err(Fault::at(parser.peek(0).at, message));
            }
            parser.expect("]").map(|()| Head::Table(Box::new(key)))?
        } else {
            Head::Plain
        };
        Ok((name, head))
    })
}

/// Text with `${expression}` in it, as the concatenation of its parts.
pub(crate) fn template(snippet: &Snippet) -> Result<Syntax> {
    let (mut parts, mut index) = (Vec::new(), 0);
    while index < snippet.text.len() {
        let rest = &snippet.text[index..];
        if rest.starts_with("${") {
            let (tokens, end) = tokens(snippet, index + 2, true)?;
            let mut parser = Parser::new(snippet, tokens);
            parts.push(parser.expression()?);
            parser.expect("}")?;
            index = end;
        } else {
            let plain = &rest[..rest.find("${").unwrap_or(rest.len())];
            parts.push(Syntax { form: Construct::Literal(plain.into()), at: snippet.place(index) });
            index += plain.len();
        }
    }
    Ok(apply(Op::Text, parts, snippet.place(0)))
}

pub(super) fn whole<'a, T>(
    snippet: &'a Snippet,
    parse: impl FnOnce(&mut Parser<'a>) -> Result<T>,
) -> Result<T> {
    let mut parser = Parser::new(snippet, tokens(snippet, 0, false)?.0);
    let parsed = parse(&mut parser)?;
    match parser.peek(0).class {
        Class::End => Ok(parsed),
        _ => Err(parser.expected("an operator or the end")),
    }
}

fn apply(op: Op, operands: impl Into<Vec<Syntax>>, at: usize) -> Syntax {
    Syntax { form: Construct::Apply(op, operands.into()), at }
}

pub(super) struct Parser<'a> {
    snippet: &'a Snippet,
    tokens: Vec<Token<'a>>,
    next: usize,
    /// The levels above the expression being parsed.
    pub depth: usize,
    /// The levels of its highest part so far. A chain of operators adds these without recursing.
    height: usize,
}

impl<'a> Parser<'a> {
    fn new(snippet: &'a Snippet, tokens: Vec<Token<'a>>) -> Self {
        Self { snippet, tokens, next: 0, depth: 0, height: 0 }
    }

    pub fn peek(&self, ahead: usize) -> Token<'a> {
        self.tokens[(self.next + ahead).min(self.tokens.len() - 1)]
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek(0).text == text;
        self.next += usize::from(found);
        found
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn expected(&self, what: &str) -> Fault {
        let token = self.peek(0);
        let found = match token.text {
            "" => "the end".to_owned(),
            "=" => "`=`; equality is `==`".to_owned(),
            text => quote(text),
        };
        Fault::at(token.at, format!("expected {what}, found {found}"))
    }

    pub fn deepen(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > DEEPEST { Err(too_deep(self.peek(0).at)) } else { Ok(()) }
    }

    fn heighten(&mut self) -> Result<()> {
        self.height += 1;
        if self.height > DEEPEST { Err(too_deep(self.peek(0).at)) } else { Ok(()) }
    }

    pub fn name(&mut self) -> Result<Name> {
        let Token { class: Class::Name, text, at, .. } = self.peek(0) else {
            return Err(self.expected("a name"));
        };
        self.next += 1;
        Ok(Name { text: text.to_owned(), at })
    }

    /// Items with commas between them, up to a closing bracket.
    pub fn listed<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if self.peek(0).text != close && !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }

    /// Items with semicolons between them, up to the end.
    fn sequence<T>(&mut self, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut all = Vec::new();
        while self.peek(0).class != Class::End {
            within_budget(all.len(), self.peek(0).at)?;
            all.push(item(self)?);
            if self.peek(0).class != Class::End && !self.eat(";") {
                return Err(self.expected("`;` or an operator"));
            }
        }
        Ok(all)
    }

    pub fn assignment(&mut self) -> Result<Assignment> {
        let (name, mut index) = (self.name()?, None);
        if self.eat("[") {
            index = Some(self.expression()?);
            self.expect("]")?;
        }
        let op = match self.peek(0).text {
            "=" => None,
            "+=" => Some(Op::Add),
            "-=" => Some(Op::Subtract),
            "^=" => Some(Op::Toggle),
            _ => return Err(self.expected("`=`, `+=`, `-=` or `^=`")),
        };
        self.next += 1;
        Ok(Assignment { name, index, op, value: self.expression()? })
    }

    pub fn binders(&mut self) -> Result<Vec<Clause>> {
        let mut binders = vec![self.binder()?];
        while matches!((self.peek(0).text, self.peek(2).text), ("," | "for", "in" | "=")) {
            self.next += 1;
            binders.push(self.binder()?);
        }
        Ok(binders)
    }

    fn binder(&mut self) -> Result<Clause> {
        let name = self.name()?;
        let iterates = self.eat("in");
        if !iterates && !self.eat("=") {
            return Err(self.expected("`in` or `=`"));
        }
        let (source, filter) = self.filtered()?;
        Ok(Clause { name, iterates, source, filter })
    }

    fn expression(&mut self) -> Result<Syntax> {
        match self.filtered()? {
            (expression, None) => Ok(expression),
            _ => Err(self.expected("`else`")),
        }
    }

    /// An expression, and the condition of an `if` after it that has no `else`.
    fn filtered(&mut self) -> Result<(Syntax, Option<Syntax>)> {
        let value = self.operators(Level::Any)?;
        let at = self.peek(0).at;
        if !self.eat("if") {
            return Ok((value, None));
        }
        let condition = self.operators(Level::Any)?;
        if !self.eat("else") {
            return Ok((value, Some(condition)));
        }
        self.deepen()?;
        let (otherwise, filter) = self.filtered()?;
        self.depth -= 1;
        self.heighten()?;
        Ok((Syntax { form: Construct::If(Box::new([condition, value, otherwise])), at }, filter))
    }

    /// An expression whose operators all bind more tightly than `looser`.
    pub fn operators(&mut self, looser: Level) -> Result<Syntax> {
        let siblings = std::mem::take(&mut self.height);
        self.deepen()?;
        let (mut left, mut compared) = (self.operand()?, false);
        while let Some((level, op)) = self.operator().filter(|(level, _)| *level > looser) {
            let Token { text, at, .. } = self.peek(0);
            if std::mem::replace(&mut compared, level == Level::Comparison) && compared {
                return Err(Fault::at(at, "comparisons do not chain; join them with `and`"));
            }
            self.next += 1 + usize::from(text == "not");
            let operands = [left, self.operators(level)?];
            self.heighten()?;
            left = match op {
                Some(op) if text == "not" => apply(Op::Not, [apply(op, operands, at)], at),
                Some(op) => apply(op, operands, at),
                None if level == Level::Or => Syntax { form: Construct::Or(operands.into()), at },
                None => Syntax { form: Construct::And(operands.into()), at },
            };
        }
        self.depth -= 1;
        self.height = siblings.max(self.height + 1);
        Ok(left)
    }

    fn operator(&self) -> Option<(Level, Option<Op>)> {
        let (level, op) = match self.peek(0).text {
            "or" => return Some((Level::Or, None)),
            "and" => return Some((Level::And, None)),
            "==" => (Level::Comparison, Op::Equal),
            "!=" => (Level::Comparison, Op::Unequal),
            "<" => (Level::Comparison, Op::Less),
            "<=" => (Level::Comparison, Op::AtMost),
            ">" => (Level::Comparison, Op::Greater),
            ">=" => (Level::Comparison, Op::AtLeast),
            "in" => (Level::Comparison, Op::In),
            "not" if self.peek(1).text == "in" => (Level::Comparison, Op::In),
            "..=" => (Level::Range, Op::Through),
            "..<" => (Level::Range, Op::Until),
            "+" => (Level::Sum, Op::Add),
            "-" => (Level::Sum, Op::Subtract),
            "^" => (Level::Sum, Op::Toggle),
            "*" => (Level::Product, Op::Multiply),
            "/" => (Level::Product, Op::Divide),
            "%" => (Level::Product, Op::Remainder),
            "&" => (Level::Product, Op::Intersect),
            _ => return None,
        };
        Some((level, Some(op)))
    }

    fn operand(&mut self) -> Result<Syntax> {
        let at = self.peek(0).at;
        if self.eat("not") {
            return Ok(apply(Op::Not, [self.operators(Level::Not)?], at));
        }
        if self.eat("-") {
            return Ok(apply(Op::Negate, [self.operators(Level::Sign)?], at));
        }
        let mut value = self.primary()?;
        loop {
            let at = self.peek(0).at;
            if self.eat("[") {
                value = apply(Op::Index, [value, self.expression()?], at);
                self.expect("]")?;
            } else if self.eat(".") {
                let Name { text, at } = self.name()?;
                value = Syntax { form: Construct::Field(Box::new(value), text), at };
            } else {
                return Ok(value);
            }
            self.heighten()?;
        }
    }

    fn primary(&mut self) -> Result<Syntax> {
        let Token { class, text, at, index } = self.peek(0);
        self.next += 1;
        let form = match (class, text) {
            (Class::Number, _) if text.contains(['.', 'e', 'E']) => {
                let wrong = || Fault::at(at, format!("{} is not a number that fits", quote(text)));
                Construct::Decimal(Value::parse_decimal(text).ok_or_else(wrong)?)
            }
            (Class::Number, _) => match text.replace('_', "").parse() {
                Ok(number) => Construct::Literal(Value::Int(number)),
                Err(_) => {
                    let message = format!("{} is not a whole number of 64 bits", quote(text));
                    return Err(Fault::at(at, message));
                }
            },
            (Class::Quoted, _) => {
                Construct::Quoted(self.snippet.part(index + 1..index + text.len() - 1))
            }
            (Class::Name, _) if self.eat("(") => {
                Construct::Call(text.to_owned(), self.listed(")", Self::item)?)
            }
            (Class::Name, _) => Construct::Name(text.to_owned()),
            (_, "true" | "false") => Construct::Literal(Value::Bool(text == "true")),
            (_, "(") => return self.parenthesised(at),
            (_, "[") => return self.list("]", at),
            (_, "{") if self.peek(1).text == "=" => self.record()?,
            (_, "{") => match self.list("}", at)? {
                Syntax { form: Construct::Apply(Op::List, items), .. } => {
                    Construct::Apply(Op::Set, items)
                }
                comprehension => Construct::Apply(Op::SetOf, vec![comprehension]),
            },
            _ => {
                self.next -= 1;
                return Err(self.expected("a value"));
            }
        };
        Ok(Syntax { form, at })
    }

    /// An expression, or a comprehension with no brackets of its own.
    pub fn item(&mut self) -> Result<Syntax> {
        let value = self.expression()?;
        self.comprehension(value)
    }

    fn comprehension(&mut self, value: Syntax) -> Result<Syntax> {
        if !self.eat("for") {
            return Ok(value);
        }
        Ok(Syntax { at: value.at, form: Construct::For(Box::new(value), self.binders()?) })
    }

    fn parenthesised(&mut self, at: usize) -> Result<Syntax> {
        let mut value = self.item()?;
        if self.eat(",") {
            let second = self.expression()?;
            value = match self.eat(",").then(|| self.expression()).transpose()? {
                Some(third) => {
                    apply(Op::Record(TRIPLE.map(String::from).into()), [value, second, third], at)
                }
                None => apply(Op::Vector, [value, second], at),
            };
            if self.peek(0).text == "," {
                let message = "a vector has two or three parts; for more, write a list or a record";
                return Err(Fault::at(self.peek(0).at, message));
            }
        }
        self.expect(")").map(|()| value)
    }

    fn list(&mut self, close: &str, at: usize) -> Result<Syntax> {
        if self.eat(close) {
            return Ok(apply(Op::List, [], at));
        }
        let first = self.expression()?;
        if self.peek(0).text == "for" {
            let comprehension = self.comprehension(first)?;
            return self.expect(close).map(|()| comprehension);
        }
        if self.peek(0).text != close && !self.eat(",") {
            return Err(self.expected(&format!("`,` or `{close}`")));
        }
        let mut items = self.listed(close, Self::expression)?;
        items.insert(0, first);
        Ok(apply(Op::List, items, at))
    }

    fn record(&mut self) -> Result<Construct> {
        let mut names = Vec::new();
        let values = self.listed("}", |parser| {
            let Name { text, at } = parser.name()?;
            within_budget(names.len(), at)?;
            if names.contains(&text) {
                return Err(Fault::at(at, format!("the field `{text}` is given twice")));
            }
            names.push(text);
            parser.expect("=")?;
            parser.expression()
        })?;
        Ok(Construct::Apply(Op::Record(names.into()), values))
    }
}
