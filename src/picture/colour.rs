//! Colours. A file's words become three bytes here, so none of them reaches a page or a terminal.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Colour(pub [u8; 3]);

const PALETTE: [u32; 14] = [
    0xef6f6c, 0x5aa9e6, 0xf7cb4d, 0x6cc551, 0xb388eb, 0xf79d4c, 0x4ecdc4, 0xf497c7, 0xc2d94c, 0x8093f1, 0xc99a6b,
    0xa5e6ba, 0xd672d1, 0xa9bcd0,
];

impl Colour {
    pub const BLACK: Self = Self([0x16, 0x18, 0x1d]);
    pub const WHITE: Self = Self([0xff; 3]);

    /// Reads any CSS colour.
    pub fn parse(text: &str) -> Option<Self> {
        // CSS has both spellings, but the crate has one.
        let text = text.to_ascii_lowercase().replace("grey", "gray");
        let rgba = color::parse_color(&text).ok()?.to_alpha_color::<color::Srgb>().to_rgba8();
        Some(Self([rgba.r, rgba.g, rgba.b]))
    }

    /// One of a series in which near numbers are easy to tell apart.
    pub fn numbered(number: usize) -> Self {
        let [_, red, green, blue] = PALETTE[number % PALETTE.len()].to_be_bytes();
        Self([red, green, blue]).mixed(Self::WHITE, [0.0, 0.45][number / PALETTE.len() % 2])
    }

    pub fn mixed(self, other: Self, share: f64) -> Self {
        Self([0, 1, 2].map(|at| (f64::from(self.0[at]) * (1.0 - share) + f64::from(other.0[at]) * share) as u8))
    }

    /// What to write on it with.
    pub fn ink(self) -> Self {
        let [red, green, blue] = self.0.map(u32::from);
        if 299 * red + 587 * green + 114 * blue > 128_000 { Self::BLACK } else { Self::WHITE }
    }

    /// The nearest of the 6 x 6 x 6 colours that nearly every terminal has.
    pub fn terminal_number(self) -> u8 {
        let level = |part: u8| [48, 115, 155, 195, 235].iter().filter(|&&bound| part >= bound).count() as u8;
        16 + self.0.iter().fold(0, |number, &part| 6 * number + level(part))
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "#{:02x}{:02x}{:02x}", self.0[0], self.0[1], self.0[2])
    }
}
