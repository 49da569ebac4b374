//! The few layouts that a key can have. They are drawn 60 pixels wide, which is the size of the smallest keys' screens.

use std::f64::consts::TAU;

use super::{
    Canvas, Colour,
    art::{self, BRAND, Bitmap, ICONS},
    text::{self, Line},
};

const SIDE: i32 = 60;
/// The room for a line of a page.
pub const BODY_WIDTH: i32 = 56;
/// The lines on a page.
pub const PAGE_LINES: usize = 4;
/// The room near the top and bottom, where a key's corners are round.
const EDGE_WIDTH: i32 = 54;

#[derive(Clone, Debug, PartialEq)]
pub enum Face {
    Button(Button),
    /// The same, inside the circle to which OpenDeck cuts a knob's picture.
    Knob(Button),
    /// The mascot between a caption and a word or timer.
    Mascot {
        frame: &'static Bitmap,
        caption: String,
        line: String,
        colour: Colour,
        offline: bool,
    },
    /// Part of a card.
    Page {
        project: String,
        lines: Vec<Line>,
        tool: String,
        place: String,
        colour: Colour,
    },
    /// Context outside, plan inside. Either may be unknown.
    Rings {
        caption: String,
        context: Option<u8>,
        plan: Option<u8>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Button {
    pub caption: String,
    pub picture: Picture,
    pub label: String,
    pub colour: Colour,
    pub finish: Finish,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Picture {
    Icon(String),
    /// A number or a word, as large as fits.
    Large(String),
    Lines(Vec<Line>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finish {
    /// A press would do nothing.
    Dark,
    /// The gateway cannot be heard.
    Offline,
    Plain,
    /// It wants attention, or is switched on.
    Lit,
    /// Held down, and this many percent of the way.
    Filling(u8),
}

impl Button {
    pub fn new(icon: &str, label: impl Into<String>, colour: Colour) -> Self {
        let picture = Picture::Icon(icon.into());
        Self { caption: String::new(), picture, label: label.into(), colour, finish: Finish::Plain }
    }

    pub fn caption(self, caption: impl Into<String>) -> Self {
        Self { caption: caption.into(), ..self }
    }

    pub fn picture(self, picture: Picture) -> Self {
        Self { picture, ..self }
    }

    pub fn finish(self, finish: Finish) -> Self {
        Self { finish, ..self }
    }

    /// Shows a word in capitals large, or a short text on up to three lines, in place of the icon.
    pub fn saying(self, words: &str) -> Self {
        if words.len() <= 8 && !words.contains(char::is_lowercase) && words.is_ascii() {
            return self.picture(Picture::Large(words.into()));
        }
        let mut lines = text::wrap(&text::prose(words, None), EDGE_WIDTH);
        if lines.len() > 3 {
            let rest = lines.split_off(2).iter().map(|line| text::spell(line)).collect::<Vec<_>>();
            lines.push(text::fit(&rest.join(" "), EDGE_WIDTH));
        }
        self.picture(Picture::Lines(lines))
    }

    fn draw(&self, canvas: &mut Canvas) {
        let colour = self.colour;
        let (ground, lip, ink, highlight) = match self.finish {
            Finish::Dark => (Colour::BLACK, Colour::BLACK, Colour::DARK, Colour::DARK),
            Finish::Offline => {
                (Colour::DARK.dimmed(45), Colour::DARK, Colour::GREY.dimmed(70), Colour::GREY.dimmed(70))
            }
            Finish::Plain => (colour.dimmed(16), colour.dimmed(45), colour, Colour::WHITE),
            Finish::Filling(_) => (colour.dimmed(16), colour.dimmed(45), Colour::WHITE, Colour::WHITE),
            Finish::Lit => (colour, colour.dimmed(55), Colour::BLACK, colour.dimmed(35)),
        };
        let sunk = if let Finish::Filling(_) = self.finish { 2 } else { 0 };
        canvas.slab([0, 4, SIDE, SIDE - 4], lip);
        canvas.slab([0, sunk, SIDE, SIDE - 4], ground);
        if let Finish::Filling(percent) = self.finish {
            let level = i32::from(percent) * SIDE / 100;
            canvas.shade(
                [0, SIDE - level, SIDE, level],
                |_, _, under| if under == ground { colour.dimmed(62) } else { under },
            );
        }
        if self.finish == Finish::Offline {
            scanlines(canvas, 0);
        }
        let words = if matches!(self.finish, Finish::Lit) { ink } else { highlight };
        // The dark finish still has to say why it is dark.
        let caption_ink = if self.finish == Finish::Dark { Colour::GREY.dimmed(75) } else { words };
        canvas.write_centred(&text::fit(&self.caption, EDGE_WIDTH), 3 + sunk, caption_ink);
        let top = sunk + if self.caption.is_empty() { 3 } else { 13 };
        let bottom = sunk + if self.label.is_empty() { 54 } else { 43 };
        let middle = i32::midpoint(top, bottom);
        match &self.picture {
            Picture::Icon(name) => icon(canvas, name, [18, middle - 12], 2, ink, highlight),
            Picture::Large(words) => canvas.label(words, middle - 10, 3, EDGE_WIDTH, ink),
            Picture::Lines(lines) => {
                let first = middle + 1 - 5 * i32::try_from(lines.len()).unwrap_or(0);
                for (row, line) in (0..).zip(lines) {
                    canvas.write_centred(line, first + 10 * row, words);
                }
            }
        }
        canvas.label(&self.label, 45 + sunk, 1, BODY_WIDTH, ink);
    }
}

impl From<Button> for Face {
    fn from(button: Button) -> Self {
        Self::Button(button)
    }
}

impl Face {
    pub fn draw(&self) -> Canvas {
        let mut canvas = Canvas::new(SIDE, SIDE, Some(Colour::BLACK));
        match self {
            Self::Button(button) => button.draw(&mut canvas),
            Self::Knob(button) => knob(&mut canvas, button),
            Self::Mascot { frame, caption, line, colour, offline } => {
                let (width, height) = art::size(frame);
                let ink = |letter| BRAND.colour(letter).map(|colour| if *offline { grey(colour) } else { colour });
                canvas.stamp(frame, (SIDE - width) / 2, 41 - height, 1, ink);
                if *offline {
                    scanlines(&mut canvas, 55);
                }
                canvas.write_centred(&text::fit(caption, EDGE_WIDTH), 2, Colour::WHITE);
                let scale = if line.starts_with(|first: char| first.is_ascii_digit()) { 2 } else { 1 };
                canvas.label(line, 50 - 7 * scale / 2, scale, BODY_WIDTH, *colour);
            }
            Self::Page { project, lines, tool, place, colour } => {
                canvas.fill([0, 0, SIDE, 10], *colour);
                canvas.write_centred(&text::fit(project, EDGE_WIDTH), 1, Colour::BLACK);
                for (row, line) in (0..).zip(lines) {
                    canvas.write(line, 2, 11 + 10 * row, Colour::WHITE);
                }
                let place = text::prose(place, None);
                let taken = text::width(&place);
                canvas.fill([0, 50, SIDE, 10], colour.dimmed(22));
                canvas.write(&text::fit(tool, EDGE_WIDTH - taken - taken.min(3)), 3, 51, *colour);
                canvas.write(&place, SIDE - 3 - taken, 51, Colour::WHITE);
            }
            Self::Rings { caption, context, plan } => {
                canvas.write_centred(&text::fit(caption, EDGE_WIDTH), 2, Colour::WHITE);
                for (share, radius, colour, right) in
                    [(context, 18.0, Colour::ORANGE, false), (plan, 11.0, Colour::CYAN, true)]
                {
                    let colour = if share.is_some_and(|share| share >= 90) { Colour::RED } else { colour };
                    ring(&mut canvas, radius, *share, colour);
                    let figure = text::prose(&share.map_or("--".into(), |share| format!("{share}%")), None);
                    let left = if right { SIDE - 3 - text::width(&figure) } else { 3 };
                    canvas.write(&figure, left, 50, if share.is_some() { colour } else { Colour::DARK });
                }
            }
        }
        canvas
    }
}

/// The ground and the ink of a dial.
fn dial_colours(button: &Button) -> (Colour, Colour) {
    match button.finish {
        Finish::Lit => (button.colour, Colour::BLACK),
        Finish::Dark | Finish::Offline => (Colour::BLACK, Colour::GREY.dimmed(60)),
        Finish::Plain | Finish::Filling(_) => (button.colour.dimmed(16), button.colour),
    }
}

fn knob(canvas: &mut Canvas, button: &Button) {
    /// The room of the lines above and below the middle, where the circle is narrower.
    const CHORD: i32 = 46;

    let (ground, ink) = dial_colours(button);
    canvas.shade([0, 0, SIDE, SIDE], |x, y, under| match (f64::from(x) - 29.5).hypot(f64::from(y) - 29.5) {
        ..28.5 => ground,
        ..30.0 => ink.dimmed(45),
        _ => under,
    });
    canvas.write_centred(&text::fit(&button.caption, CHORD - 2), 12, ink);
    match &button.picture {
        Picture::Icon(name) => icon(canvas, name, [24, 24], 1, ink, ink),
        Picture::Large(words) => canvas.label(words, 23, 2, EDGE_WIDTH - 2, ink),
        Picture::Lines(lines) => canvas.label(&one_line(lines), 23, 2, EDGE_WIDTH - 2, ink),
    }
    canvas.label(&button.label, 39, 1, CHORD, ink);
}

fn one_line(lines: &[Line]) -> String {
    lines.iter().map(|line| text::spell(line)).collect::<Vec<_>>().join(" ")
}

/// A dial's part of a touch strip, which is twice as wide as high.
pub fn strip(button: &Button) -> Canvas {
    let mut canvas = Canvas::new(100, 50, Some(Colour::BLACK));
    let (ground, ink) = dial_colours(button);
    canvas.slab([1, 1, 98, 48], ground);
    canvas.write_centred(&text::fit(&button.caption, 92), 4, ink);
    match &button.picture {
        Picture::Icon(name) => icon(&mut canvas, name, [38, 13], 2, ink, ink),
        Picture::Large(words) => canvas.label(words, 18, 2, 92, ink),
        Picture::Lines(lines) => canvas.label(&one_line(lines), 18, 2, 92, ink),
    }
    canvas.label(&button.label, 39, 1, 92, ink);
    canvas
}

fn icon(canvas: &mut Canvas, name: &str, [left, top]: [i32; 2], scale: i32, ink: Colour, highlight: Colour) {
    if let Some(bitmap) = ICONS.get(name).or_else(|| ICONS.get("chat")) {
        canvas.stamp(bitmap, left, top, scale, |letter| Some(if letter == '+' { highlight } else { ink }));
    }
}

fn grey(Colour(rgb): Colour) -> Colour {
    let [_, red, green, blue] = rgb.to_be_bytes().map(u32::from);
    Colour((2 * red + 5 * green + blue) / 8 * 0x01_01_01)
}

fn scanlines(canvas: &mut Canvas, percent: u32) {
    canvas.shade([0, 0, SIDE, SIDE], |_, y, under| if y % 3 == 2 { under.dimmed(percent) } else { under });
}

/// Fills clockwise from the top. An unknown share is a grey outline, which cannot be taken for an empty ring.
fn ring(canvas: &mut Canvas, radius: f64, share: Option<u8>, colour: Colour) {
    canvas.shade([0, 12, SIDE, 36], |x, y, under| {
        let across = f64::from(x) - 29.5;
        let down = f64::from(y) - 29.5;
        let percent = across.atan2(-down).rem_euclid(TAU) / TAU * 100.0;
        match share {
            _ if !(radius - 5.0..radius).contains(&across.hypot(down)) => under,
            Some(share) if percent < f64::from(share) => colour,
            Some(_) => colour.dimmed(25),
            None if across.hypot(down) >= radius - 1.0 => Colour::DARK,
            None => under,
        }
    });
}
