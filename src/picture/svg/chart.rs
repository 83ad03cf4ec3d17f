//! A histogram, lying on its side so that every bar has room for its exact figure.

use super::Figure;
use crate::meaning::grouped;

const LONGEST_BAR: f64 = 420.0;
const BAR_START: f64 = 76.0;
const ROW: f64 = 19.0;

impl Figure {
    pub fn histogram([across, along]: [&str; 2], rows: &[(usize, u64)]) -> Self {
        let most = rows.iter().map(|&(_, count)| count).max().unwrap_or(0).max(1);
        let mut chart = Self::default();
        let before_bars = |words: Self| (BAR_START - 10.0 - words.width, words);
        let (x, title) = before_bars(Self::remark(across));
        chart.add((x, 0.0), title);
        chart.add((BAR_START, 0.0), Self::remark(along));
        for (row, &(key, count)) in (1..).zip(rows) {
            let y = f64::from(row) * ROW;
            let width = (count as f64 / most as f64 * LONGEST_BAR).max(count.min(1) as f64);
            let body = format!(r##"<rect class="bar" width="{width:.1}" height="15" fill="#3f83c9"/>"##);
            let (x, key) = before_bars(Self::remark(&key.to_string()));
            chart.add((x, y), key);
            chart.add((BAR_START, y), Self { width, height: ROW, body });
            chart.add((BAR_START + width + 6.0, y), Self::remark(&grouped(count)));
        }
        chart
    }
}
