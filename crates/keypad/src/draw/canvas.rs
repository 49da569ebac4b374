//! A small grid of pixels that leaves as SVG, or as PNG where a host insists.

use std::fmt::Write;

use base64::{Engine, engine::general_purpose::STANDARD};

/// `0xRRGGBB`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour(pub u32);

impl Colour {
    pub const BLACK: Self = Self(0x00_00_00);
    pub const DARK: Self = Self(0x47_47_56);
    pub const GREY: Self = Self(0xa6_a6_b4);
    pub const WHITE: Self = Self(0xff_f6_e8);
    pub const ORANGE: Self = Self(0xe2_76_4a);
    pub const YELLOW: Self = Self(0xff_d9_3b);
    pub const GREEN: Self = Self(0x4b_e3_7a);
    pub const CYAN: Self = Self(0x7f_d8_ff);
    pub const PURPLE: Self = Self(0xb7_8c_ff);
    pub const RED: Self = Self(0xff_6b_74);

    /// This colour at `percent` of its brightness.
    pub fn dimmed(self, percent: u32) -> Self {
        let channel = |shift: u32| ((self.0 >> shift & 0xff) * percent / 100) << shift;
        Self(channel(16) | channel(8) | channel(0))
    }
}

/// A character that our fonts lack, left to the host's.
struct Borrowed {
    character: char,
    centre: i32,
    baseline: i32,
    colour: Colour,
}

pub struct Canvas {
    width: i32,
    height: i32,
    pixels: Vec<Option<Colour>>,
    borrowed: Vec<Borrowed>,
    /// Every line of text drawn, for the picture's text alternative.
    pub words: Vec<String>,
}

impl Canvas {
    pub fn new(width: i32, height: i32, ground: Option<Colour>) -> Self {
        let pixels = vec![ground; usize::try_from(width * height).unwrap_or(0)];
        Self { width, height, pixels, borrowed: Vec::new(), words: Vec::new() }
    }

    pub fn width(&self) -> i32 {
        self.width
    }

    fn index(&self, x: i32, y: i32) -> Option<usize> {
        let inside = (0..self.width).contains(&x) && (0..self.height).contains(&y);
        usize::try_from(y * self.width + x).ok().filter(|_| inside)
    }

    fn at(&self, x: i32, y: i32) -> Option<Colour> {
        self.pixels[self.index(x, y)?]
    }

    /// Recolours a rectangle's pixels, given each one's place and colour.
    pub fn shade(&mut self, [left, top, width, height]: [i32; 4], paint: impl Fn(i32, i32, Colour) -> Colour) {
        for y in top..top + height {
            for x in left..left + width {
                if let Some(index) = self.index(x, y) {
                    self.pixels[index] = Some(paint(x, y, self.pixels[index].unwrap_or(Colour::BLACK)));
                }
            }
        }
    }

    pub fn fill(&mut self, area: [i32; 4], colour: Colour) {
        self.shade(area, |_, _, _| colour);
    }

    /// A rectangle with stepped corners.
    pub fn slab(&mut self, [left, top, width, height]: [i32; 4], colour: Colour) {
        for (across, down) in [(0, 3), (1, 1), (3, 0)] {
            self.fill([left + across, top + down, width - 2 * across, height - 2 * down], colour);
        }
    }

    pub fn stamp(&mut self, bitmap: &[&str], left: i32, top: i32, scale: i32, ink: impl Fn(char) -> Option<Colour>) {
        for (y, row) in (0..).zip(bitmap) {
            for (x, letter) in (0..).zip(row.chars()).filter(|(_, letter)| *letter != '.') {
                if let Some(colour) = ink(letter) {
                    self.fill([left + x * scale, top + y * scale, scale, scale], colour);
                }
            }
        }
    }

    pub fn borrow(&mut self, character: char, centre: i32, baseline: i32, colour: Colour) {
        self.borrowed.push(Borrowed { character, centre, baseline, colour });
    }

    /// The picture, `size` pixels wide, as one path a colour.
    pub fn svg(&self, size: i32) -> String {
        let mut paths: Vec<(Colour, String)> = Vec::new();
        let ground = self.at(0, 0).filter(|_| self.pixels.iter().all(Option::is_some));
        for (y, row) in self.pixels.chunks(usize::try_from(self.width).unwrap_or(1)).enumerate() {
            let mut x = 0;
            for run in row.chunk_by(|left, right| left == right) {
                if let Some(colour) = run[0].filter(|_| run[0] != ground) {
                    let at = paths.iter().position(|(known, _)| *known == colour).unwrap_or_else(|| {
                        paths.push((colour, String::new()));
                        paths.len() - 1
                    });
                    let _ = write!(paths[at].1, "M{x} {y}h{0}v1h-{0}z", run.len());
                }
                x += run.len();
            }
        }
        let Self { width, height, .. } = self;
        let title = self.words.join("\n").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{size}\" height=\"{}\" viewBox=\"0 0 {width} {height}\" \
             shape-rendering=\"crispEdges\"><title>{title}</title>",
            size * height / width
        );
        for (Colour(rgb), path) in
            ground.map(|colour| (colour, format!("M0 0h{width}v{height}H0z"))).iter().chain(&paths)
        {
            let _ = write!(svg, "<path fill=\"#{rgb:06x}\" d=\"{path}\"/>");
        }
        for &Borrowed { character, centre, baseline, colour: Colour(rgb) } in &self.borrowed {
            let _ = write!(
                svg,
                "<text x=\"{centre}\" y=\"{baseline}\" font-family=\"sans-serif\" font-size=\"10\" \
                 text-anchor=\"middle\" fill=\"#{rgb:06x}\">&#{};</text>",
                u32::from(character)
            );
        }
        svg + "</svg>"
    }

    /// OpenDeck draws a blank key for SVG that is percent-encoded instead.
    pub fn data_url(&self, size: i32) -> String {
        format!("data:image/svg+xml;base64,{}", STANDARD.encode(self.svg(size)))
    }

    /// The pixels alone, each `scale` wide.
    pub fn png(&self, scale: i32) -> anyhow::Result<Vec<u8>> {
        let width = self.width * scale;
        let height = self.height * scale;
        let rgba = |at: i32| {
            self.at(at % width / scale, at / width / scale)
                .map_or([0; 4], |Colour(rgb)| (rgb << 8 | 0xff).to_be_bytes())
        };
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, width.try_into()?, height.try_into()?);
        encoder.set_color(png::ColorType::Rgba);
        encoder.write_header()?.write_image_data(&(0..width * height).flat_map(rgba).collect::<Vec<_>>())?;
        Ok(bytes)
    }

    #[cfg(test)]
    pub fn paste(&mut self, other: &Self, left: i32, top: i32) {
        self.shade([left, top, other.width, other.height], |x, y, under| other.at(x - left, y - top).unwrap_or(under));
    }
}
