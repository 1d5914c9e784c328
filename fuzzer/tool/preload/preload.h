// The library that mlirfuzz preloads into a target. It takes over at the target's first read of stdin.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
#include <ucontext.h>

#define EXPORT __attribute__((visibility("default")))
#define PAGE ((uintptr_t)4096)
#define MB ((size_t)1 << 20)
#define BREAKPOINT 0xCC
// Linux 6.1 added this; older kernels refuse it, which does no harm.
#define COLLAPSE_TO_HUGE_PAGES 25

struct text {
  const char *start;
  size_t size;
};

// What follows, up to `struct channel`, is mirrored in ../channel.rs. The build checks that, by layout.c.
#define MAX_CASES 256
#define MAX_FRAMES 256
#define MAX_MODULES 1024
#define MAX_HITS (16 * MB)
#define INPUT_SIZE (32 * MB)
#define OUTPUT_SIZE (32 * MB)
#define MAX_CHECKPOINTS 64
#define MAX_PROLOGUE 512
#define CHECKPOINT_CAPACITY (24 * 1024)
#define END_MARKER "// mlirfuzz: end of case"

enum mode { WATCH, SERVE_BY_SNAPSHOT, SERVE_BY_FORK };
enum ending { RUNNING, FINISHED, EXITED, SIGNALLED, TIMED_OUT };

struct record {
  uint64_t input_at, input_size;
  uint64_t checkpoint; // counted from 1; 0 for none
  uint64_t first_column; // of a case that did start at its checkpoint
  char prologue[MAX_PROLOGUE];
  uint64_t stdout_at, stdout_size, stderr_at, stderr_size;
  uint64_t stdout_overflowed;
  uint64_t ending, code;
  uint64_t first_hit, hit_count; // its part of the channel's hits
  uint64_t nanoseconds;
  uint64_t frame_count, frames[MAX_FRAMES];
};

struct module {
  uint64_t base, code_start, code_size;
  uint64_t covered, image_at;
  char path[1024];
};

struct channel {
  uint64_t mode, cpu_microseconds;
  uint64_t case_count, done_count;
  uint64_t module_count, hit_count;
  char image_path[64];
  struct record records[MAX_CASES];
  struct module modules[MAX_MODULES];
  uint32_t hits[MAX_HITS];
  char input[INPUT_SIZE];
  char output[OUTPUT_SIZE];
};

// watch.c
extern struct channel *channel;
extern struct record *record;
extern char handler_stack[256 * 1024];
void start_timer(uint64_t microseconds);
_Noreturn void give_up(const char *why);

// serve.c
void serve(void);
ssize_t feed_input(void *buffer, size_t size);
void keep_output(int fd, const void *data, size_t size);
bool has_printed_error(void);
void leave_target(ucontext_t *resume_at);
_Noreturn void end_case(enum ending ending, int code);

// snapshot.c
void prepare_heap(void);
void take_snapshot(void);
bool save_page_on_write(uintptr_t address);
bool can_restore(void);
struct text case_heap(void);
struct image *take_image(const struct text stacks[2]);
void restore_image(const struct image *image);
void drop_image(struct image *image);

// checkpoint.c
bool has_checkpoint(const struct record *wanted);
struct text begin_checkpoint(const struct record *wanted);
void note_draft(const char *start);
bool arm_checkpoint(void);
bool reach_checkpoint(uintptr_t address, ucontext_t *context);
bool finish_checkpoint(void);
ucontext_t *restore_checkpoint(struct record *wanted, struct text program);

// teardown.c
void find_teardown(void);
void skip_teardown(bool skip);
bool reach_teardown(ucontext_t *context);

// coverage.c
void map_breakpoints(void);
bool clear_breakpoint(ucontext_t *context);
