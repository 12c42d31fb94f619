//! Puzzles for the practice page. They are found by search, independently of the CAPTCHA's puzzles.

use rand::{Rng, seq::SliceRandom};

use super::{
    grid::{Grid, Rearrangement, Shape},
    solver,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Four,
    Six,
    Nine,
}

impl Size {
    pub const ALL: [Self; 3] = [Self::Four, Self::Six, Self::Nine];

    pub fn name(self) -> &'static str {
        ["4", "6", "9"][self as usize]
    }

    /// The number of clues to aim for.
    pub fn clues(self, level: Level) -> usize {
        let by_level = match self {
            Self::Four => [10, 8, 6, 4],
            Self::Six => [20, 16, 13, 10],
            Self::Nine => [36, 30, 26, 22],
        };
        by_level[level as usize]
    }

    fn shape(self) -> Shape {
        [Shape::FOUR, Shape::SIX, Shape::NINE][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Easy,
    Medium,
    Hard,
    Expert,
}

impl Level {
    pub const ALL: [Self; 4] = [Self::Easy, Self::Medium, Self::Hard, Self::Expert];

    pub fn name(self) -> &'static str {
        ["easy", "medium", "hard", "expert"][self as usize]
    }
}

/// A puzzle with exactly one solution.
pub struct Practice {
    clues: Grid,
    solution: Grid,
    level: Level,
}

impl Practice {
    /// Removes clues until the level's number is left. `has_time` is asked before each removal;
    /// once it says no, the sparsest puzzle so far is the result.
    pub fn generate(
        size: Size,
        level: Level,
        rng: &mut impl Rng,
        mut has_time: impl FnMut() -> bool,
    ) -> Self {
        let shape = size.shape();
        let target = size.clues(level);
        // The search fills some cells earlier than others, and rearranging evens that out.
        let solution =
            solver::random_grid(shape, rng).rearranged(&Rearrangement::random(shape, rng));
        let mut best = Self {
            clues: solution,
            solution,
            level,
        };

        // One round of removals often stops short of a hard level. So each round first puts two
        // clues back, which lets others go, and a result with as many clues as before is kept.
        while best.count() > target && has_time() {
            let mut cells: Vec<usize> = (0..shape.cells()).collect();
            cells.shuffle(rng);
            let (shown, hidden): (Vec<_>, Vec<_>) =
                cells.iter().partition(|&&cell| best.clues()[cell] != 0);
            let restored = hidden
                .iter()
                .take(2)
                .map(|&cell: &usize| (cell, solution.values()[cell]));
            let mut attempt = Self {
                clues: best.clues.with(restored),
                ..best
            };
            for &cell in shown.iter().chain(hidden.iter().take(2)) {
                if attempt.count() == target || !has_time() {
                    break;
                }
                attempt.try_to_hide(cell);
            }
            if attempt.count() <= best.count() {
                best = attempt;
            }
        }
        best
    }

    /// A box's rows and columns.
    pub fn box_shape(&self) -> [u8; 2] {
        self.solution.shape().into()
    }

    /// Row by row, with 0 for a blank.
    pub fn clues(&self) -> &[u8] {
        self.clues.values()
    }

    pub fn solution(&self) -> &[u8] {
        self.solution.values()
    }

    fn count(&self) -> usize {
        self.clues().iter().filter(|&&value| value != 0).count()
    }

    fn try_to_hide(&mut self, cell: usize) {
        let fewer = self.clues.with([(cell, 0)]);
        let fair = match self.level {
            Level::Easy | Level::Medium => solver::is_solvable_by_singles(&fewer),
            Level::Hard | Level::Expert => {
                !solver::has_other_solution(&fewer, cell, self.solution()[cell])
            }
        };
        if fair {
            self.clues = fewer;
        }
    }
}
