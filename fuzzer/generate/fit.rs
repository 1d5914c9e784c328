//! What one target accepts. The `fit` layer measures it; the generator goes by it.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Fit {
    /// By [`Rule::key`](crate::grammar::Rule::key). A rule that is missing here is trusted.
    pub rules: BTreeMap<String, RuleFit>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RuleFit {
    pub tries: u32,
    pub accepted: u32,
    /// Accepted programs in generic form, from which the op is copied when the rule is unreliable.
    pub instances: Vec<String>,
}

impl RuleFit {
    pub fn rejected_share(&self) -> f64 {
        f64::from(self.tries.saturating_sub(self.accepted)) / f64::from(self.tries.max(1))
    }
}
