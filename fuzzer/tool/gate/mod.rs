//! Decides whether a case may run: not if it would write files, start programs or load code, unless the user has
//! asked for that by name.
//!
//! A case gets at a pass through its flags, its reproducer, or a transform script. The last two are judged as the
//! tool itself parses them, since it may read a text otherwise than we do. That takes a process, which is spared
//! where the bytes leave no room for doubt.

mod hazards;

use anyhow::{Context, Result, ensure};
use memchr::memmem;

use self::hazards::{Hazards, Scope};
use super::{
    binary::Tool,
    diagnostic::first_error,
    opt::{Flags, PRINT_GENERIC, is_harmless},
    outcome::{Ending, Limits},
    plain,
    process::Launch,
};
use crate::ir::{self, CaseText, Op, Pipeline, Program, Step};

/// A case has neither a reproducer nor a script that runs passes unless it spells these out.
const REPRODUCER: &str = "mlir_reproducer";
const PASS_RUNNING_OP: &str = "apply_registered_pass";

/// What the user has asked for, and so may run even if it touches the system.
#[derive(Clone, Debug, Default)]
pub struct Permits {
    /// Full names of passes. Their options are not permitted with them.
    pub passes: Vec<String>,
    /// Its steps, also with fewer options.
    pub pipeline: Option<Pipeline>,
}

pub struct Gate {
    hazards: Hazards,
    permitted_steps: Vec<Step>,
    /// The opt tool without those of the user's arguments that would run passes.
    reader: Launch,
}

impl Gate {
    pub fn new(opt: &Tool, permits: Permits) -> Self {
        let passes = &opt.info().passes;
        let mut flags = Flags::default();
        // Arguments that cannot be read are left out, and the tool itself refuses them.
        let _ = flags.add(opt.extra_args(), passes);
        let mut extra_args = flags.others;
        extra_args.retain(|word| !(is_harmless(word) && word.contains("run-reproducer")));
        extra_args.extend(flags.split_marker.map(|marker| format!("--split-input-file={marker}")));
        Self {
            hazards: Hazards::new(passes, permits.passes),
            permitted_steps: permits.pipeline.unwrap_or_default().steps,
            reader: Launch { extra_args, ..opt.launch.clone() },
        }
    }

    pub fn is_widened_by(&self, permits: &Permits) -> bool {
        let mut full_names = permits.passes.iter().filter(|name| !name.contains('*'));
        full_names.any(|name| self.hazards.check(name, Scope::Pipeline).is_err())
            || permits.pipeline.iter().any(|pipeline| self.check_pipeline(pipeline).is_err())
    }

    pub fn check_flags(&self, tool: &Tool, flags: &[String]) -> Result<()> {
        self.check_pipeline(&tool.launch.kind.passes_in(flags, tool.info())?)
    }

    pub fn check_input(&self, input: &[u8]) -> Result<()> {
        match self.evident_reproducer(input) {
            Some(case) => self.check_reproducer(&case),
            None => self.check_as_parsed(input),
        }
    }

    /// The input's reproducer, if nothing else in it can matter: it has none, or one at its end just as we print
    /// it; and no script in it could name a hazard.
    fn evident_reproducer(&self, input: &[u8]) -> Option<CaseText> {
        let mentions = |text: &[u8], word: &str| memmem::find_iter(text, word).count();
        // Bytecode holds names as they are, and text may hide them behind escapes.
        let unescaped = input.contains(&b'\\').then(|| ir::unquote(&String::from_utf8_lossy(input)));
        let readings = || [input].into_iter().chain(unescaped.as_deref().map(str::as_bytes));
        let is_bytecode = input.starts_with(ir::BYTECODE_MAGIC);
        for reading in readings().filter(|reading| mentions(reading, PASS_RUNNING_OP) > 0) {
            if is_bytecode || self.hazards.check(&String::from_utf8_lossy(reading), Scope::Any).is_err() {
                return None;
            }
        }
        match readings().map(|reading| mentions(reading, REPRODUCER)).max() {
            Some(0) => Some(CaseText::default()),
            Some(1) if !is_bytecode => CaseText::ending_of(input),
            _ => None,
        }
    }

    fn check_as_parsed(&self, input: &[u8]) -> Result<()> {
        const UNREAD: &str = "it is refused: it may run passes, and the target cannot say which";
        let read = plain::execute(&self.reader, input, &[PRINT_GENERIC.into()], Limits::default())?;
        ensure!(read.ending == Ending::Exited(0), "{UNREAD}: {}", first_error(&read.run.stderr));
        // There are several sections of resources if the user has the input split.
        for part in read.run.printed().split_inclusive("\n#-}\n") {
            let case = CaseText::parse(part).context(UNREAD)?;
            self.check_reproducer(&case)?;
            if case.program.contains(PASS_RUNNING_OP) {
                let program = Program::parse(&case.program).context(UNREAD)?;
                self.check_scripts(&program).context("its transform script is refused")?;
            }
        }
        Ok(())
    }

    fn check_reproducer(&self, case: &CaseText) -> Result<()> {
        self.check_pipeline(&case.pipeline).context("its pipeline is refused")?;
        for (key, value) in &case.settings.others {
            let setting = format!("{key}={}", ir::unquote(value));
            self.hazards.check(&setting, Scope::Pipeline).context("its reproducer is refused")?;
        }
        Ok(())
    }

    fn check_pipeline(&self, pipeline: &Pipeline) -> Result<()> {
        let is_permitted = |step: &Step| {
            self.permitted_steps.iter().any(|permitted| {
                permitted.pass == step.pass && step.options.iter().all(|it| permitted.options.contains(it))
            })
        };
        let mut doubtful = pipeline.steps.iter().filter(|step| !is_permitted(step));
        doubtful.try_for_each(|step| self.hazards.check(&step.to_string(), Scope::Pipeline))
    }

    /// A script can move any attribute of the program onto the op that runs a pass, so all are looked at.
    fn check_scripts(&self, program: &Program) -> Result<()> {
        let mut ops: Vec<&Op> = Vec::new();
        program.root.walk(&mut |op| ops.push(op));
        for op in ops {
            let scope = if op.name.ends_with(PASS_RUNNING_OP) { Scope::Pipeline } else { Scope::Program };
            for (_, attr) in op.attrs() {
                self.hazards.check(&ir::unquote(attr.as_str()), scope)?;
            }
        }
        Ok(())
    }
}
