//! The compiled-in art: two fonts, the icons, and the phone's mascot.

use std::{collections::HashMap, sync::LazyLock};

use serde::Deserialize;
use slopdeck_core::Millis;

use super::Colour;

/// Rows of letters, one a pixel. A dot is no pixel.
pub type Bitmap = Vec<&'static str>;

/// Named bitmaps, read from blocks of a line of names over rows of pictures that stand side by side.
pub struct Sheet(Vec<(&'static str, Bitmap)>, HashMap<&'static str, usize>);

/// For payloads and captions: all of ASCII, with `0O` and `1lI|` told apart.
pub static PLAIN: LazyLock<Sheet> = LazyLock::new(|| Sheet::read(include_str!("../../art/plain.txt")));
/// For labels and the timer: capitals and digits.
pub static BOLD: LazyLock<Sheet> = LazyLock::new(|| Sheet::read(include_str!("../../art/bold.txt")));
/// Twelve pixels square. `#` is the key's colour and `+` the highlight.
pub static ICONS: LazyLock<Sheet> = LazyLock::new(|| Sheet::read(include_str!("../../art/icons.txt")));
/// Exported from deck-pwa/brand by scripts/keypad-art.mjs.
pub static BRAND: LazyLock<Brand> =
    LazyLock::new(|| serde_json::from_str(include_str!("../../art/clawd.json")).expect("clawd.json is generated"));

impl Sheet {
    fn read(source: &'static str) -> Self {
        let mut bitmaps = Vec::new();
        let lines: Vec<_> = source.lines().collect();
        for (names, rows) in lines.split(|line| line.is_empty()).filter_map(<[_]>::split_first) {
            for (column, name) in names.split_whitespace().enumerate() {
                bitmaps.push((name, rows.iter().filter_map(|row| row.split_whitespace().nth(column)).collect()));
            }
        }
        let index = bitmaps.iter().enumerate().map(|(at, (name, _))| (*name, at)).collect();
        Self(bitmaps, index)
    }

    pub fn get(&self, name: &str) -> Option<&Bitmap> {
        self.1.get(name).map(|&at| &self.0[at].1)
    }

    pub fn glyph(&self, character: char) -> Option<&Bitmap> {
        if character == ' ' { self.get("space") } else { self.get(character.encode_utf8(&mut [0; 4])) }
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().map(|(name, _)| *name)
    }
}

/// A bitmap's width and height.
pub fn size(bitmap: &[&str]) -> (i32, i32) {
    let count = |length: usize| i32::try_from(length).unwrap_or(0);
    (count(bitmap.first().map_or(0, |row| row.len())), count(bitmap.len()))
}

/// The mascot's one look for each state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Expression {
    Sleeping,
    Typing,
    Waving,
    Alarmed,
    Paused,
    Offline,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Brand {
    palette: HashMap<char, &'static str>,
    animations: HashMap<Expression, Animation>,
    pub icon: Bitmap,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
struct Animation {
    frames: Vec<Bitmap>,
    pace: Millis,
}

impl Brand {
    /// Each frame is a picture that the host must rasterise and push over USB.
    const FASTEST_PACE: Millis = 500;

    pub fn colour(&self, letter: char) -> Option<Colour> {
        u32::from_str_radix(self.palette.get(&letter)?.strip_prefix('#')?, 16).ok().map(Colour)
    }

    /// The frame that is due at `now`.
    pub fn frame(&self, expression: Expression, now: Millis) -> &Bitmap {
        let Animation { frames, pace } = &self.animations[&expression];
        &frames[usize::try_from(now / pace.max(&Self::FASTEST_PACE)).unwrap_or(0) % frames.len()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_bitmap_is_a_rectangle_and_every_icon_twelve_square() {
        for (name, bitmap) in PLAIN.0.iter().chain(&BOLD.0).chain(&ICONS.0) {
            assert!(bitmap.len() >= 7 && bitmap.iter().all(|row| row.len() == bitmap[0].len()), "{name}");
        }
        assert!(ICONS.0.iter().all(|(_, bitmap)| size(bitmap) == (12, 12)));
        assert!(ICONS.names().count() >= 24);
    }

    #[test]
    fn no_two_ascii_characters_look_the_same() {
        let mut seen = HashMap::new();
        for character in ' '..='~' {
            let mut rows = PLAIN.glyph(character).unwrap().clone();
            while rows.last().is_some_and(|row| !row.contains('#')) {
                rows.pop();
            }
            assert_eq!(seen.insert(rows, character), None, "{character}");
        }
    }
}
