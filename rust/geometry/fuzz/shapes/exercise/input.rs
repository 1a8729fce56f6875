//! Turns any bytes into the numbers that strain a builder: ties, near ties and extremes.

use impetus_geometry::{Linear, Vector};

pub struct Input<'a> {
    bytes: &'a [u8],
    scale: f32,
    offset: f32,
}

impl<'a> Input<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let mut input = Self { bytes, scale: 1.0, offset: 0.0 };
        input.scale = input.pick(&[1.0, 1.0, 0.25, 1e-3, 1e-6, 1e-12, 1e4, 1e8]);
        input.offset = input.pick(&[0.0, 0.0, 0.0, 1e3, 1e7]);
        input
    }

    /// Zero once the bytes run out.
    pub fn byte(&mut self) -> u8 {
        self.bytes.split_off_first().copied().unwrap_or(0)
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[usize::from(self.byte()) % options.len()]
    }

    pub fn pick_each<L: Linear>(&mut self, options: &[f32]) -> L {
        let mut value = L::ZERO;
        value.components_mut().fill_with(|| self.pick(options));
        value
    }

    /// Mostly on a lattice or a hair off it, but any float can come.
    pub fn number(&mut self) -> f32 {
        let on_lattice = |byte: u8| f32::from(byte % 8) - 4.0;
        let plain = match self.byte() {
            255 => return f32::from_le_bytes([(); 4].map(|()| self.byte())),
            254 => return self.pick(&[f32::NAN, f32::MAX, f32::INFINITY, -0.0, 1e-40, 1e9, -1e9]),
            byte @ 192.. => on_lattice(byte) + f32::from(self.byte()) * self.pick(&[1e-8, 1e-6, 4e-3]),
            byte => on_lattice(byte),
        };
        (plain + self.offset) * self.scale
    }

    /// Uses up the bytes.
    pub fn points<V: Vector>(&mut self) -> Vec<V> {
        let mut points = Vec::new();
        while !self.bytes.is_empty() {
            let mut point = V::ZERO;
            point.components_mut().fill_with(|| self.number());
            points.push(point);
        }
        points
    }
}
