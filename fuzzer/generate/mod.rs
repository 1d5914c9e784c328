//! Makes cases: typed programs from the tables, pipelines that suit them, and mutants of both.
//!
//! It is pure: choices go in and a case comes out, the same on every machine and in every build.
//!
//! | part | job |
//! |---|---|
//! | `dice` | random choices, and the few types and sizes of one program |
//! | `sampler` | draws a type from a pattern, or a neighbour of a type |
//! | `draft` | the program under construction. It makes no choice |
//! | `language` | runs the tables' expressions and rules, on any host |
//! | `builder` | the host that decides which rule comes next, and where operands come from |
//! | `pipeline` | passes that suit a program |
//! | `mutators` | small changes to a finished case |
//!
//! ```
//! use mlirfuzz::generate::{Generator, Settings};
//! use mlirfuzz::grammar::Grammar;
//!
//! let generator = Generator::new(Grammar::load(&[])?.into(), Settings::default(), None)?;
//! let bytes: Vec<u8> = (0..=255).cycle().take(4096).collect();
//! let case = generator.case(&mut arbitrary::Unstructured::new(&bytes));
//! assert!(case.program.to_string().starts_with("\"builtin.module\""));
//! # anyhow::Ok(())
//! ```

mod builder;
mod candidate;
mod catalog;
mod choices;
mod dice;
mod draft;
mod effects;
mod effort;
mod experience;
mod failure;
mod fit;
#[cfg(test)]
mod function_tests;
mod generator;
mod instance;
mod language;
mod literal;
mod mutators;
mod palette;
mod pipeline;
mod sampler;
mod settings;
mod swarm;
mod val;

pub use candidate::{Candidate, Origin, Way};
pub use effects::Effects;
pub use experience::{Experience, Lesson};
pub use fit::{Fit, RuleFit};
pub use generator::Generator;
pub use settings::{Settings, TargetFacts};
