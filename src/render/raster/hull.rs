//! The convex hull of a symbol, by which a pose keeps it inside its cell.
//!
//! The geometry crates are not used, because they bring linear algebra that slows every build.

use image::GrayImage;

type Point = [f32; 2];

/// How far, in pixels, a corner that is left out may lie outside the hull.
const TOLERANCE: f32 = 1.0;
/// Points lie at most this far apart, so that a gentle warp cannot push much out between them.
const SPACING: f32 = 20.0;

/// Points around the pixels that are at least half covered.
pub fn convex_hull(coverage: &GrayImage) -> Vec<Point> {
    let ink = coverage
        .enumerate_pixels()
        .filter(|(.., tone)| tone[0] >= 128);
    let ink: Vec<Point> = ink.map(|(x, y, _)| [x as f32, y as f32]).collect();
    let mut points = Vec::new();
    for chain in [monotone_chain(ink.iter()), monotone_chain(ink.iter().rev())] {
        add_simplified(&chain, &mut points);
    }
    points
}

/// One side of the hull of sorted points, by Andrew's algorithm.
fn monotone_chain<'a>(sorted: impl Iterator<Item = &'a Point>) -> Vec<Point> {
    let mut chain = Vec::new();
    for &point in sorted {
        while matches!(chain[..], [.., a, b] if cross(a, b, point) <= 0.0) {
            chain.pop();
        }
        chain.push(point);
    }
    chain
}

/// Adds points along the chain, without its last, and skips corners as Douglas and Peucker do.
fn add_simplified(chain: &[Point], points: &mut Vec<Point>) {
    let &[first, .., last] = chain else { return };
    let [dx, dy] = [last[0] - first[0], last[1] - first[1]];
    let length = dx.hypot(dy);
    let distance = |&index: &usize| cross(first, last, chain[index]).abs() / length;
    let farthest = (0..chain.len()).max_by(|a, b| distance(a).total_cmp(&distance(b)));
    if let Some(corner) = farthest.filter(|corner| distance(corner) > TOLERANCE) {
        add_simplified(&chain[..=corner], points);
        add_simplified(&chain[corner..], points);
    } else {
        let steps = (length / SPACING).ceil();
        let shares = (0..steps as u32).map(|step| step as f32 / steps);
        points.extend(shares.map(|share| [first[0] + dx * share, first[1] + dy * share]));
    }
}

fn cross(origin: Point, a: Point, b: Point) -> f32 {
    (a[0] - origin[0]) * (b[1] - origin[1]) - (a[1] - origin[1]) * (b[0] - origin[0])
}

#[cfg(test)]
mod tests {
    use image::Luma;

    use super::*;

    fn hull_of(is_ink: impl Fn(u32, u32) -> bool) -> Vec<Point> {
        convex_hull(&GrayImage::from_fn(160, 160, |x, y| {
            Luma([255 * u8::from(is_ink(x, y))])
        }))
    }

    #[test]
    fn a_hull_bridges_a_notch_and_has_points_along_long_sides() {
        let letter_l = hull_of(|x, y| x <= 40 && y <= 30 && (x == 0 || y == 30));
        let expected = [
            [0, 0],
            [13, 10],
            [26, 20],
            [40, 30],
            [20, 30],
            [0, 30],
            [0, 15],
        ];
        let whole: Vec<_> = letter_l
            .iter()
            .map(|point| point.map(|at| at as u32))
            .collect();
        assert_eq!(whole, expected);
    }

    #[test]
    fn a_disc_needs_few_points_and_nothing_needs_none() {
        let disc = hull_of(|x, y| x.abs_diff(80).pow(2) + y.abs_diff(80).pow(2) <= 60 * 60);
        assert!((16..=36).contains(&disc.len()), "{}", disc.len());
        assert!(
            disc.iter()
                .all(|[x, y]| ((x - 80.0).hypot(y - 80.0) - 60.0).abs() < 2.0)
        );
        assert!(hull_of(|_, _| false).is_empty());
    }
}
