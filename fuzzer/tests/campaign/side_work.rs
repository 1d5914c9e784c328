//! What a campaign does beside the search: reduction and findings.

use super::{Campaign, expect};
use crate::common::case;
use crate::findings::RETURNS_VECTOR;

#[test]
fn some_crashes_are_reduced_and_some_findings_saved_on_the_way() {
    let campaign = Campaign::new();
    let seed = campaign.scratch.path().join("seed.mlir");
    std::fs::write(&seed, case(RETURNS_VECTOR, "convert-func-to-emitc")).unwrap();
    expect(campaign.command("--jobs 1 --seed 1 --runs 800 --without coverage,seeds --seeds").arg(seed), 0);
    let bugs = mlirfuzz::bugs::list(&campaign.path("")).unwrap().bugs;
    let reduced = bugs.iter().filter(|bug| bug.reduced).count() as u64;
    assert!(reduced >= 1 && reduced <= campaign.stat("reductions"), "{reduced}");
    assert!(reduced < campaign.stat("crashes") / 2, "the search comes first");
    assert!(bugs.iter().any(|bug| bug.title().contains("--convert-func-to-emitc makes invalid IR")));
}
