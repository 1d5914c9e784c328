//! What the interpreter asks of whoever runs it.

use super::Interpreter;
use crate::generate::draft::Draft;
use crate::generate::failure::{Attempt, require};
use crate::generate::sampler::TypeSource;
use crate::generate::val::Val;
use crate::grammar::pattern::Pattern;
use crate::grammar::{Hook, OpId};
use crate::ir::{Name, Region, Type, Value};

/// Regions nest no deeper than this.
const MAX_FRAMES: usize = 12;

/// Holds the draft, and decides all that a table leaves open.
pub trait Host<'a>: TypeSource<'a> {
    fn draft(&self) -> &Draft<'a>;

    fn draft_mut(&mut self) -> &mut Draft<'a>;

    /// Adds ops of its own choosing: `count` of them, or as many as it sees fit.
    fn add_ops(&mut self, count: Option<usize>, pool: Option<usize>);

    /// What one of the tables offers for `hook`.
    fn offered(&mut self, hook: Hook, wanted: Val) -> Attempt<Val>;

    /// A value that fits `pattern`.
    fn value(&mut self, pattern: &Pattern, supply: Supply) -> Attempt<Value>;

    fn fresh_symbol(&mut self) -> Name;

    /// The number of a block to branch to.
    fn successor(&mut self) -> Attempt<usize>;

    /// Whether the op may be made at all.
    fn allows_op(&self, op: OpId) -> bool;

    /// The rule by which to make the op, if it has any.
    fn rule_of(&mut self, op: OpId) -> Option<usize>;

    /// Gives the open region a terminator that yields `yields`, unless it has or needs none.
    fn end_region(&mut self, yields: &[Type]) -> Attempt<()>;

    /// Runs `action`, and takes back all that it added if it fails.
    fn undoing_failure<T>(&mut self, action: impl FnOnce(&mut Self) -> Attempt<T>) -> Attempt<T>;

    fn interpreter(&mut self) -> Interpreter<'_, Self> {
        Interpreter { host: self }
    }

    fn retrying<T>(&mut self, tries: usize, mut action: impl FnMut(&mut Self) -> Attempt<T>) -> Attempt<T> {
        let mut outcome = self.undoing_failure(&mut action);
        for _ in 1..tries {
            if outcome.is_err() && !self.effort().is_spent() {
                outcome = self.undoing_failure(&mut action);
            }
        }
        outcome
    }

    /// Builds a region of `owner` out of what `content` adds.
    fn region(
        &mut self,
        owner: Option<OpId>,
        arguments: Vec<Value>,
        yields: &[Type],
        content: impl FnOnce(&mut Self) -> Attempt<()>,
    ) -> Attempt<Region> {
        require(self.draft().frames.len() < MAX_FRAMES, "regions nest too deeply")?;
        self.draft_mut().open_frame(owner, arguments);
        let outcome = content(self).and_then(|()| self.end_region(yields));
        let region = self.draft_mut().close_frame();
        outcome.map(|()| region)
    }

    /// Runs `action` in an enclosing region, so that what it makes stands before the ops now open.
    fn at_frame<T>(&mut self, frame: usize, action: impl FnOnce(&mut Self) -> T) -> T {
        let inner = self.draft_mut().frames.split_off(frame + 1);
        self.draft_mut().preferred = None;
        let result = action(self);
        self.draft_mut().frames.extend(inner);
        result
    }

    /// Runs `action` in the nearest symbol table.
    fn hoisted<T>(&mut self, action: impl FnOnce(&mut Self) -> T) -> T {
        self.at_frame(self.draft().symbol_table(), action)
    }
}

/// Where a value is to come from.
#[derive(Clone, Copy)]
pub enum Supply {
    /// One at hand, or a new one.
    Any,
    New,
    AtHand,
    /// The top of the enclosing affine scope, so that it is the same all through that.
    ScopeTop,
}
