use std::io::{self, IsTerminal};
use std::path::PathBuf;

use statewave::{Error, Medium};
use statewave_driver::units::plain;
use statewave_driver::{Mark, Position, Session};

use crate::exit::Exit;
use crate::flags::{ColourArgs, SearchArgs};
use crate::terminal::{STDIN, Terminal};
use crate::{console, signals};

const HELP: &str =
    "Type a move, or its number after #. Or: undo, hint, marks, go (the engine moves), quit.";
const NO_MOVE: &str = "no move is left that gains anything";

/// Play by hand, or against the engine
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Moves come from standard input, a label a line; #N is the Nth legal move. The other words are
undo, hint, marks, go (the engine makes a move) and quit. Write :undo if a move has that label.

Examples:
  engine play rush-hour level.txt
  engine play rules/tic-tac-toe board.txt --opponent first
  engine run rules/hanoi in.txt --adapter moves | engine play rules/hanoi in.txt")]
pub(crate) struct Args {
    /// A spec's path, or the name of a built-in one
    spec: PathBuf,
    /// The input
    input: PathBuf,
    /// Which instance of the input to play, from 1
    #[arg(long, value_name = "N", default_value_t = 1)]
    instance: usize,
    /// The side that the engine plays in a game
    #[arg(long, value_name = "SIDE", default_value = "second")]
    opponent: Side,
    #[command(flatten)]
    colour: ColourArgs,
    #[command(flatten)]
    search: SearchArgs,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Side {
    None,
    First,
    Second,
}

struct Player {
    session: Session,
    /// The number of the player that the engine is, or 0.
    engine: u8,
    medium: Medium,
}

pub(super) fn main(terminal: &Terminal, args: &Args) -> Result<Exit, Error> {
    if args.input.as_path() == STDIN {
        return Err(Error::input(
            "the moves come from standard input, so the input must be a file",
        ));
    }
    let driver = terminal.driver(&args.spec, &args.search)?;
    let session = terminal.read(&driver, Some(&args.input), false)?.0.play(args.instance)?;
    let mut player = Player { session, engine: args.opponent as u8, medium: args.colour.medium() };
    let is_typed = io::stdin().is_terminal();
    if is_typed {
        console::tell(HELP);
    }
    player.carry_on()?;
    let mut lines = io::stdin().lines().zip(1..);
    while let Some((line, number)) = signals::interruptible(|| lines.next()) {
        let line = line.map_err(|error| Error::File(format!("cannot read the moves: {error}")))?;
        match player.obey(line.trim_start_matches('\u{feff}').trim()) {
            Ok(true) => {}
            Ok(false) => break,
            Err(Error::Input { place: None, message, .. }) if is_typed => {
                console::tell(format!("{message}\n{HELP}"));
            }
            // The moves after a wrong one would be made in a position that they were not meant for.
            Err(Error::Input { place: None, message, .. }) => {
                return Err(Error::input(format!("<stdin>:{number}: {message}")));
            }
            Err(error) => return Err(error),
        }
    }
    Ok(Exit::OK)
}

impl Player {
    /// Does what a line says, and tells whether to go on.
    fn obey(&mut self, line: &str) -> Result<bool, Error> {
        let moves = self.session.position().moves;
        let is_move = moves.iter().any(|label| label.trim() == line);
        let number = line.strip_prefix('#').and_then(|number| number.parse::<usize>().ok());
        match (line.strip_prefix(':').unwrap_or(line), number) {
            _ if is_move => self.session.make(line)?,
            (_, Some(number)) => self.session.choose(number.wrapping_sub(1))?,
            ("", _) => return Ok(true),
            ("quit", _) => return Ok(false),
            ("help", _) => return console::print_line(HELP).map(|()| true),
            ("undo", _) => while self.session.undo()? && self.is_engine_s_turn() {},
            ("go", _) => self.move_for("the engine")?,
            ("hint", _) => {
                let hint = self.session.hint()?.map(|(index, mark)| told(&moves[index], &mark));
                let hint = hint.as_deref().unwrap_or(NO_MOVE);
                return console::print_line(format!("hint: {hint}")).map(|()| true);
            }
            ("marks", _) => return self.list(&moves, true).map(|()| true),
            _ => self.session.make(line)?,
        }
        self.carry_on().map(|()| true)
    }

    fn is_engine_s_turn(&self) -> bool {
        let Position { player, moves, .. } = self.session.position();
        player == Some(self.engine) && !moves.is_empty()
    }

    /// Lets the engine move while it is its turn, and shows the position.
    fn carry_on(&mut self) -> Result<(), Error> {
        while self.is_engine_s_turn() {
            self.move_for(&format!("player {}", self.engine))?;
        }
        let picture = self.session.still()?.draw(self.medium, &statewave::Search::new())?;
        console::print_line(picture)?;
        self.list(&self.session.position().moves, false)
    }

    fn move_for(&mut self, who: &str) -> Result<(), Error> {
        let (index, mark) = self.session.hint()?.ok_or_else(|| Error::input(NO_MOVE))?;
        console::print_line(format!(
            "{who} plays {}\n",
            told(&self.session.position().moves[index], &mark)
        ))?;
        self.session.choose(index)
    }

    fn list(&mut self, moves: &[String], is_marked: bool) -> Result<(), Error> {
        let marks = if is_marked { self.session.marks()? } else { Vec::new() };
        let line = |(index, label): (usize, &String)| {
            let label = marks.get(index).map_or_else(|| plain(label), |mark| told(label, mark));
            format!("{:>5}  {label}\n", format!("#{}", index + 1))
        };
        console::print_line(String::from_iter(moves.iter().enumerate().map(line)))
    }
}

fn told(label: &str, mark: &Mark) -> String {
    let doubt = if mark.status == "open" { ", but another may be better" } else { "" };
    format!("{} ({}{doubt})", plain(label), mark.text)
}
