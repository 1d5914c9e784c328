// Run by the build. Prints Rust assertions that ../channel.rs lays out the shared memory as preload.h does.
#include "preload.h"

#include <stdio.h>

static void equal(const char *rust, size_t value) { printf("const _: () = assert!(%s == %zu);\n", rust, value); }

#define CONSTANT(name) equal(#name, name)
#define VARIANT(rust, c) equal(#rust " as u64", c)
#define SIZE(rust, c) equal("size_of::<" #rust ">()", sizeof(struct c))
#define FIELD(rust, c, field) equal("offset_of!(" #rust ", " #field ")", offsetof(struct c, field))
#define HEADER(field) FIELD(Header, channel, field)
#define RECORD(field) FIELD(Record, record, field)
#define MODULE(field) FIELD(ModuleEntry, module, field)
#define PART(field) FIELD(Layout, channel, field)

int main(void) {
  CONSTANT(MAX_CASES), CONSTANT(MAX_FRAMES), CONSTANT(MAX_MODULES), CONSTANT(MAX_HITS);
  CONSTANT(INPUT_SIZE), CONSTANT(OUTPUT_SIZE);
  CONSTANT(MAX_CHECKPOINTS), CONSTANT(MAX_PROLOGUE), CONSTANT(CHECKPOINT_CAPACITY);
  printf("const _: () = assert!(matches!(END_MARKER.as_bytes(), b\"%s\"));\n", END_MARKER);

  VARIANT(Mode::Watch, WATCH), VARIANT(Mode::Snapshot, SERVE_BY_SNAPSHOT), VARIANT(Mode::Fork, SERVE_BY_FORK);
  CONSTANT(FINISHED), CONSTANT(EXITED), CONSTANT(SIGNALLED), CONSTANT(TIMED_OUT);

  HEADER(mode), HEADER(cpu_microseconds), HEADER(case_count), HEADER(done_count);
  HEADER(module_count), HEADER(hit_count), HEADER(image_path);

  SIZE(Record, record);
  RECORD(input_at), RECORD(input_size), RECORD(checkpoint), RECORD(first_column), RECORD(prologue);
  RECORD(stdout_at), RECORD(stdout_size), RECORD(stderr_at), RECORD(stderr_size), RECORD(stdout_overflowed);
  RECORD(ending), RECORD(code), RECORD(first_hit), RECORD(hit_count), RECORD(nanoseconds);
  RECORD(frame_count), RECORD(frames);

  SIZE(ModuleEntry, module);
  MODULE(base), MODULE(code_start), MODULE(code_size), MODULE(covered), MODULE(image_at), MODULE(path);

  SIZE(Layout, channel);
  equal("offset_of!(Layout, header)", 0);
  PART(records), PART(modules), PART(hits), PART(input), PART(output);
}
