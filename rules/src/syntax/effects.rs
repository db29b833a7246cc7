//! Effects, which is what `do` and `[effect]` hold.

use super::lexer::Class;
use super::parser::{Level, Parser, whole};
use super::{Assignment, Clause, Name, Snippet, Syntax, within_budget};
use crate::fault::Result;

/// A change of the state, as it is written.
#[derive(Clone, Debug)]
pub(crate) enum Statement {
    Assign(Assignment),
    /// One of `[effect]`, with its arguments.
    Named(Name, Vec<Syntax>),
    /// With `;` between them.
    Together(Vec<Statement>),
    /// With `then` between them.
    Then(Vec<Statement>),
    If(Syntax, Box<[Statement; 2]>),
    For(Vec<Clause>, Box<Statement>),
}

pub(crate) fn effect(snippet: &Snippet) -> Result<Statement> {
    whole(snippet, Parser::stages)
}

impl Parser<'_> {
    fn stages(&mut self) -> Result<Statement> {
        let mut stages = vec![self.stage()?];
        while self.eat("then") {
            within_budget(stages.len(), self.peek(0).at)?;
            stages.push(self.stage()?);
        }
        Ok(Statement::Then(stages))
    }

    fn stage(&mut self) -> Result<Statement> {
        let mut statements = Vec::new();
        while !self.is_stage_over() {
            within_budget(statements.len(), self.peek(0).at)?;
            statements.push(self.statement()?);
            if !self.is_stage_over() && !self.eat(";") {
                return Err(self.expected("`;`, `then` or an operator"));
            }
        }
        Ok(Statement::Together(statements))
    }

    /// `then` is no keyword, so a variable may have that name.
    fn is_stage_over(&self) -> bool {
        match self.peek(0).text {
            "then" => !matches!(self.peek(1).text, "=" | "+=" | "-=" | "^=" | "["),
            text => text == "}" || self.peek(0).class == Class::End,
        }
    }

    fn statement(&mut self) -> Result<Statement> {
        self.deepen()?;
        let statement = if self.eat("for") {
            Statement::For(self.binders()?, Box::new(self.block()?))
        } else if self.eat("if") {
            let (condition, chosen) = (self.operators(Level::Any)?, self.block()?);
            let otherwise = match self.eat("else") {
                true if self.peek(0).text == "if" => self.statement()?,
                true => self.block()?,
                false => Statement::Together(Vec::new()),
            };
            Statement::If(condition, Box::new([chosen, otherwise]))
        } else if matches!(self.peek(1).text, "(" | ";" | "}" | "then" | "") {
            let name = self.name()?;
            let arguments = self.eat("(").then(|| self.listed(")", Self::item)).transpose()?;
            Statement::Named(name, arguments.unwrap_or_default())
        } else {
            Statement::Assign(self.assignment()?)
        };
        self.depth -= 1;
        Ok(statement)
    }

    fn block(&mut self) -> Result<Statement> {
        self.expect("{")?;
        let body = self.stages()?;
        self.expect("}").map(|()| body)
    }
}
