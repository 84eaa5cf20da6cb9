//! Best plans: `minimize`, `maximize` and `AnytimeBeam`.

mod edges;
mod hidden_field;
mod routes;
mod seeded;
