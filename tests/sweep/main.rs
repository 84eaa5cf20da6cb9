//! Censuses, tables of every kind and their files, through the public API.

#[path = "../common/mod.rs"]
mod common;
mod counted;
mod support;

mod abstractions;
mod additive_patterns;
mod census;
mod census_limits;
mod files;
mod fixtures;
mod forgeries;
mod growing_patterns;
mod plain_patterns;
mod pruning;
#[cfg(unix)]
mod saving;
mod shuffled;
mod space_check;
mod stale_tables;
mod table_format;
mod table_work;
mod tables;
mod work;
