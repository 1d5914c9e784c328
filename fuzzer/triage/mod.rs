//! The triage layer.
