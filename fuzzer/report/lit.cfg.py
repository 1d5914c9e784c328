# Tests written by `mlirfuzz export`. Run them with `lit -D tool=PATH .`;
# without -D, the tool is $MLIR_OPT, or else the one on PATH.
# lit provides `config` and `lit_config`.
# ruff: noqa: F821
import os
import re
import shlex
import shutil

import lit.formats

name = TOOL_NAME
wanted = lit_config.params.get("tool") or os.environ.get("MLIR_OPT") or name
tool = shutil.which(wanted) or lit_config.fatal(f"cannot find {wanted}; pass -D tool=PATH")

config.name = "mlirfuzz"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
command = shlex.quote(os.path.abspath(tool)).replace("\\", "\\\\")
config.substitutions.insert(0, (rf"(?<!\S){re.escape(name)}(?!\S)", command))

# A sanitizer's report must not look like a diagnostic, which also ends with status 1.
config.environment["ASAN_OPTIONS"] = "abort_on_error=1:detect_leaks=0"
config.environment["UBSAN_OPTIONS"] = "abort_on_error=1:halt_on_error=1"
