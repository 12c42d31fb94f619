//! Draws puzzles, in turns that are fair among sites and networks.

use std::io;
use std::net::IpAddr;
use std::sync::Arc;

use rand::seq::IndexedRandom;

use super::record::Expected;
use super::{DrawnPuzzle, Task};
use crate::config::Startup;
use crate::policy::Refusal;
use crate::policy::site::Site;
use crate::puzzle::Puzzle;
use crate::render::{Distortion, Pack, Picture};
use crate::scheduler::{FairQueue, Tarpit, ThreadPool, Turn};

/// Makes a puzzle's picture. A simulation, which looks at none, brings a painter that makes none.
pub type Painter = fn(&Pack, &Puzzle, Distortion) -> Picture;

pub fn paint(pack: &Pack, puzzle: &Puzzle, distortion: Distortion) -> Picture {
    pack.draw(puzzle, distortion, &mut rand::rng())
}

pub struct Drawing {
    queue: FairQueue,
    tarpit: Tarpit,
    threads: ThreadPool,
    painter: Painter,
}

impl Drawing {
    /// `max_connections` is what the server really has room for, which may be less than the config asks.
    pub fn new(startup: &Startup, max_connections: usize, painter: Painter) -> io::Result<Self> {
        Ok(Self {
            queue: FairQueue::for_drawing(startup.max_pending, startup.workers),
            tarpit: Tarpit::new(max_connections, startup.max_pending),
            threads: ThreadPool::new("draw", startup.workers)?,
            painter,
        })
    }

    pub(super) async fn turn(&self, site: &Site, address: IpAddr) -> Result<Turn, Refusal> {
        let Some(turn) = self.queue.turn(site.id, address).await else {
            self.tarpit.delay().await;
            return Err(Refusal::Overloaded);
        };
        Ok(turn)
    }

    pub(super) async fn draw(
        &self,
        turn: Turn,
        site: &Site,
        distortion: Distortion,
    ) -> Result<(Task, Expected), Refusal> {
        let pack = site.packs.choose(&mut rand::rng());
        let pack = Arc::clone(pack.ok_or(Refusal::Panicked)?);
        // A picture in colour takes 5 to 15 times as long.
        let is_cheap = pack.is_monochrome(distortion);
        let (kind, blanks, painter) = (site.kind, site.blanks, self.painter);
        let job = move || {
            let puzzle = kind.generate(blanks, &mut rand::rng());
            let picture = painter(&pack, &puzzle, distortion);
            let expected = Expected::Solution(puzzle.answer.to_bytes());
            (
                Task::Puzzle(DrawnPuzzle::new(puzzle.board, picture)),
                expected,
            )
        };
        let drawn = match is_cheap {
            true => self.threads.run_short(turn, job).await,
            false => self.threads.run(turn, job).await,
        };
        drawn.ok_or(Refusal::Panicked)
    }
}
