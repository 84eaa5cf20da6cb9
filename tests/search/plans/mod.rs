//! Best plans: `minimize`, `maximize` and `AnytimeBeam`.

mod edges;
mod routes;
mod seeded;
