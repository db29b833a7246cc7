//! Drives the pages in a real headless Chromium, with its own mouse and keyboard events.
//!
//! `cargo test --test browser -- --ignored` runs these. The browser is `$CHROMIUM`, or the first of
//! its usual names on `PATH`; without one they fail.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{env, fs, thread};

use serde_json::{Value, json};
use statewave::scene::{Board, Colour, Picture, Piece, Shape, Tile};
use statewave::{Cost, Moves, Problem, Search};
use tempfile::TempDir;

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync \
    --window-size=1200,800 --remote-debugging-pipe";
/// Only a browser that has hung takes so long.
const PATIENCE: Duration = Duration::from_secs(120);

/// One tab, spoken to through the DevTools protocol.
struct Browser {
    process: Child,
    messages: Receiver<Value>,
    folder: TempDir,
    session: Option<Value>,
    calls: u64,
    loads: u64,
}

fn chromium() -> PathBuf {
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let names = ["chromium", "chromium-browser", "google-chrome"];
    let mut usual = names.iter().flat_map(|name| folders.iter().map(move |at| at.join(name)));
    let found =
        env::var_os("CHROMIUM").map(PathBuf::from).or_else(|| usual.find(|at| at.is_file()));
    found.expect("no browser: put chromium on PATH, or its path in CHROMIUM")
}

impl Browser {
    fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let is_root = folder.path().metadata().unwrap().uid() == 0;
        // Chromium reads commands from descriptor 3 and answers on 4.
        let mut process = Command::new("/bin/sh")
            .args(["-c", r#"exec "$@" 3<&0 4>&1 >/dev/null"#, "sh"])
            .arg(chromium())
            .args(FLAGS.split_whitespace().chain(is_root.then_some("--no-sandbox")))
            .arg(format!("--user-data-dir={}", folder.path().join("profile").display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(fs::File::create(folder.path().join("log")).unwrap())
            .spawn()
            .unwrap();
        let (sender, messages) = mpsc::channel();
        let answers = BufReader::new(process.stdout.take().unwrap()).split(0).map_while(Result::ok);
        let mut answers = answers.map(|bytes| serde_json::from_slice(&bytes).unwrap());
        thread::spawn(move || answers.try_for_each(|message| sender.send(message)));

        let mut browser = Self { process, messages, folder, session: None, calls: 0, loads: 0 };
        let mut tab = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        tab["flatten"] = json!(true);
        browser.session = Some(browser.call("Target.attachToTarget", tab)["sessionId"].take());
        for domain in ["Page", "Runtime", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    /// The next message. An exception or a blocked request on the page fails the test.
    fn receive(&mut self) -> Value {
        let message = self.messages.recv_timeout(PATIENCE).unwrap_or_else(|error| {
            let log = fs::read_to_string(self.folder.path().join("log")).unwrap_or_default();
            panic!("the browser does not answer ({error}):\n{log}")
        });
        let is_error = message["params"]["entry"]["level"] == "error";
        assert!(!is_error && message["method"] != "Runtime.exceptionThrown", "{message}");
        self.loads += u64::from(message["method"] == "Page.loadEventFired");
        message
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut request = json!({ "id": self.calls, "method": method, "params": params });
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        // If the browser has gone, `receive` tells why.
        _ = self.process.stdin.as_ref().unwrap().write_all(format!("{request}\0").as_bytes());
        loop {
            let mut message = self.receive();
            if message["id"] == self.calls {
                assert!(message["error"].is_null(), "{request}: {message}");
                return message["result"].take();
            }
        }
    }

    fn open(&mut self, name: &str, page: &str) {
        let path = self.folder.path().join(name);
        fs::write(&path, page).unwrap();
        self.eval("0");
        let loads = self.loads;
        self.call("Page.navigate", json!({ "url": format!("file://{}", path.display()) }));
        while self.loads == loads {
            self.receive();
        }
    }

    fn eval(&mut self, script: &str) -> Value {
        let params = json!({ "expression": script, "returnByValue": true, "awaitPromise": true });
        let mut result = self.call("Runtime.evaluate", params);
        assert!(result["exceptionDetails"].is_null(), "{script}: {result}");
        result["result"]["value"].take()
    }

    /// A property of each element that matches a selector.
    fn all(&mut self, selector: &str, property: &str) -> Value {
        self.eval(&format!("[...document.querySelectorAll('{selector}')].map(e => e.{property})"))
    }

    fn text(&mut self, selector: &str) -> Value {
        self.all(selector, "textContent")[0].take()
    }

    /// The move's number, the running cost and the move's label.
    fn readout(&mut self) -> Value {
        self.all("#frame, #cost, #label", "textContent")
    }

    /// Presses the mouse at one fraction of an element's width, and releases it at another.
    fn drag(&mut self, selector: &str, from: f64, to: f64) {
        let area = self.all(selector, "getBoundingClientRect().toJSON()")[0].take();
        let [left, top, width, height] =
            ["x", "y", "width", "height"].map(|key| area[key].as_f64().unwrap());
        for (kind, along) in [("mousePressed", from), ("mouseMoved", to), ("mouseReleased", to)] {
            let (x, y) = (left + along * width, top + height / 2.0);
            let event = json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1 });
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    fn click(&mut self, selector: &str) {
        self.drag(selector, 0.5, 0.5);
    }

    fn press(&mut self, key: &str) {
        let code = match key {
            "ArrowLeft" => 37,
            "ArrowRight" => 39,
            _ => 0,
        };
        for kind in ["keyDown", "keyUp"] {
            let event = json!({ "type": kind, "key": key, "windowsVirtualKeyCode": code });
            self.call("Input.dispatchKeyEvent", event);
        }
    }
}

impl Drop for Browser {
    /// The browser ends itself, and its helpers, when its pipe closes.
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        if thread::panicking() {
            _ = self.process.kill();
        }
        _ = self.process.wait();
    }
}

/// The page that `engine show` makes.
fn show(spec: &str, input: &str) -> String {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("in"), input).unwrap();
    let mut engine = Command::new(env!("CARGO_BIN_EXE_engine"));
    let status = engine.current_dir(&folder).args(["show", spec, "in", "-o", "page.html"]).status();
    assert!(status.unwrap().success());
    fs::read_to_string(folder.path().join("page.html")).unwrap()
}

/// The raft's only way is right, right, down, down.
const LAKE: &str = "3 1\n...\n@@.\n.@.\n";

#[test]
#[ignore = "needs Chromium"]
fn buttons_keys_and_the_slider_step_through_the_moves() {
    let mut browser = Browser::start();
    browser.open("raft.html", &show("raft", LAKE));
    let raft =
        |browser: &mut Browser| browser.all("#pieces use", "getBBox().x")[0].as_f64().unwrap();
    let moored = raft(&mut browser);
    assert_eq!(browser.readout(), json!(["0", "0", "start"]));

    browser.click("#next");
    assert_eq!(browser.readout(), json!(["1", "1", "right"]));
    assert_eq!((raft(&mut browser) - moored).round(), 40.0);
    for (button, frame) in
        [("#last", "4"), ("#next", "4"), ("#back", "3"), ("#first", "0"), ("#back", "0")]
    {
        browser.click(button);
        assert_eq!(browser.text("#frame"), frame, "after {button}");
    }
    for (key, frame) in
        [("ArrowRight", "1"), ("End", "4"), ("ArrowLeft", "3"), ("Home", "0"), ("PageDown", "4")]
    {
        browser.press(key);
        assert_eq!(browser.text("#frame"), frame, "after {key}");
    }
    browser.drag("#slider", 0.99, 0.5);
    assert_eq!(browser.readout(), json!(["2", "2", "right"]));
    // The slider now has the focus, and must not take the step a second time.
    browser.press("ArrowRight");
    assert_eq!(browser.readout(), json!(["3", "3", "down"]));
    assert_eq!(browser.all("#slider", "value"), json!(["3"]));
    assert_eq!(browser.all("#trail polyline", "points.length"), json!([4]));
    browser.click("#moves li:nth-child(2)");
    assert_eq!(browser.text("#frame"), "1");

    assert_eq!(browser.all("#visited", "checkVisibility()"), json!([true]));
    browser.click("#shade");
    assert_eq!(browser.all("#visited", "checkVisibility()"), json!([false]));
    browser.press("v");
    assert_eq!(browser.all("#visited", "checkVisibility()"), json!([true]));

    browser.click("#play");
    browser
        .eval("new Promise(done => setInterval(() => play.ariaPressed == 'true' || done(), 20))");
    assert_eq!(browser.readout(), json!(["4", "4", "down"]));
}

#[test]
#[ignore = "needs Chromium"]
fn pieces_that_are_taken_come_back_when_stepping_back() {
    let mut browser = Browser::start();
    browser.open("chess.html", &show("chess-tablebase", "8/8/8/8/8/8/1q6/K6k w - - 0 1\n"));
    let figures = |browser: &mut Browser| {
        browser.all("#pieces use", "href.baseVal").as_array().unwrap().len()
    };
    browser.press("End");
    assert_eq!(figures(&mut browser), 2);
    browser.press("Home");
    assert_eq!(figures(&mut browser), 3);
    assert_eq!(browser.text("#verdict"), "For the side to move: draw");
}

#[test]
#[ignore = "needs Chromium"]
fn a_long_path_keeps_the_document_small() {
    let row = |row: usize| match row % 4 {
        1 if row < 299 => "@".repeat(299) + ".\n",
        3 if row < 299 => format!(".{}\n", "@".repeat(299)),
        _ => ".".repeat(300) + "\n",
    };
    let mut browser = Browser::start();
    browser.open(
        "long.html",
        &show("raft", &format!("300 1\n{}", String::from_iter((0..300).map(row)))),
    );
    browser.click("#last");
    // 149 rows from end to end, and 299 steps down.
    assert_eq!(browser.text("#cost"), (149 * 299 + 299).to_string());
    assert!(browser.eval("document.querySelectorAll('*').length").as_u64().unwrap() < 2000);
    browser.click("#in");
    assert_eq!(browser.all("#view", "scrollTop > 0"), json!([true]));
    browser.drag("#slider", 0.99, -0.1);
    assert_eq!(browser.readout(), json!(["0", "0", "start"]));
    assert_eq!(browser.eval("[...trail.children].filter(part => part.points.length).length"), 0);
}

const MARKUP: &str = r#"</script><img src=x onerror="throw 1"><!-- &lt; \ ]]>"#;

/// Two costly moves, with markup wherever a problem gives text.
struct Mischief {
    has_picture: bool,
}

impl Problem for Mischief {
    type State = usize;
    type Move = ();

    fn starts(&self) -> impl IntoIterator<Item = usize> {
        [0]
    }
    fn is_goal(&self, &at: &usize) -> bool {
        at == 2
    }
    fn successors(&self, &at: &usize, out: &mut impl Moves<usize, ()>) {
        out.push((), (1 << 60) + 1, at + 1);
    }
    fn costs(&self) -> std::ops::RangeInclusive<Cost> {
        1..=1 << 61
    }
    fn label(&self, _: &usize, (): &()) -> String {
        MARKUP.to_owned()
    }
    fn describe(&self, at: &usize) -> String {
        format!("{at}\n{MARKUP}")
    }
    fn as_picture(&self) -> Option<impl Picture<usize>> {
        self.has_picture.then_some(self)
    }
}

impl Picture<usize> for Mischief {
    fn board(&self) -> Board {
        Board::squares(1, 3, |_, _| Tile::Floor)
    }
    fn pieces(&self, &at: &usize) -> Vec<Piece> {
        vec![Piece::new((0, at), Shape::Block, Colour::Red).labelled("<img>&")]
    }
}

#[test]
#[ignore = "needs Chromium"]
fn text_stays_text_and_costs_stay_exact() {
    let mut browser = Browser::start();
    for has_picture in [false, true] {
        let film = Search::new().film(&Mischief { has_picture }).unwrap().titled(MARKUP);
        browser.open("mischief.html", &film.html());
        browser.press("End");
        assert_eq!(browser.readout(), json!(["2", "2305843009213693954", MARKUP]));
        assert_eq!(browser.all("title, h1, img", "textContent"), json!([MARKUP, MARKUP]));
        match has_picture {
            true => assert_eq!(browser.text("#look0"), "<img>&"),
            false => assert_eq!(browser.text("#state"), format!("2\n{MARKUP}")),
        }
        browser.open("mischief.svg", &film.svg());
        assert_eq!(browser.all("title, img, parsererror", "textContent"), json!([MARKUP]));
    }
}
