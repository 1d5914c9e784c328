// Runs case after case from the target's first read of stdin, which is a socket to the fuzzer.
//
// The server forks a worker, and another whenever one dies. A worker answers that read with a case and
// END_MARKER. When the target prints the marker, or crashes, the worker rewinds to the read.
#include "preload.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

// The fuzzer runs a case that prints more in a process of its own.
#define MAX_STDOUT (4 * MB)
#define MAX_STDERR ((size_t)64 * 1024)
#define CUT_NOTE "\n[mlirfuzz left out some text here]\n"
// Bounds what a snapshot cannot undo, such as descriptors left open by a crash.
#define CASES_PER_WORKER 50000

extern void *__libc_stack_end;

static ucontext_t target_context, driver_context;
static char *stack_start, *saved_stack;
static struct text input;
static size_t input_fed;
static bool making_checkpoint;

// Shared with the workers, so that the server can finish the record of one that died.
static struct {
  bool in_case;
  uint64_t started_at, output_used;
  size_t stderr_size;
  char stderr_text[MAX_STDERR];
} *progress;

static uint64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000ull + time.tv_nsec;
}

// Tells the fuzzer that we are idle, and waits for its next batch.
static void await_batch(void) {
  char byte = 0;
  if (syscall(SYS_write, 0, &byte, 1) != 1)
    _exit(0);
  while (syscall(SYS_read, 0, &byte, 1) != 1)
    if (errno != EINTR)
      _exit(0);
  progress->output_used = 0;
}

static void begin_case(void) {
  while (channel->done_count == channel->case_count ||
         progress->output_used + MAX_STDOUT + MAX_STDERR > OUTPUT_SIZE)
    await_batch();
  start_timer(channel->cpu_microseconds);
  record = &channel->records[channel->done_count];
  record->stdout_at = progress->output_used;
  record->first_hit = channel->hit_count;
  input = (struct text){channel->input + record->input_at, record->input_size};
  input_fed = progress->stderr_size = 0;
  progress->started_at = now();
  progress->in_case = true;
}

ssize_t feed_input(void *buffer, size_t size) {
  note_draft((char *)buffer - input_fed);
  size_t left = input.size - input_fed;
  size = size < left ? size : left;
  memcpy(buffer, input.start + input_fed, size);
  input_fed += size;
  return size;
}

// Too much text loses its middle: the start says how far the case got, and the end why it crashed.
static void keep_stderr(const char *text, size_t size) {
  const size_t quarter = MAX_STDERR / 4, note = strlen(CUT_NOTE);
  char *kept = progress->stderr_text;
  while (size) {
    if (progress->stderr_size == MAX_STDERR) {
      memcpy(kept + 2 * quarter - note, CUT_NOTE, note);
      memcpy(kept + 2 * quarter, kept + 3 * quarter, quarter);
      progress->stderr_size -= quarter;
    }
    size_t room = MAX_STDERR - progress->stderr_size, part = size < room ? size : room;
    memcpy(kept + progress->stderr_size, text, part);
    progress->stderr_size += part;
    text += part;
    size -= part;
  }
}

bool has_printed_error(void) { return progress->stderr_size; }

void leave_target(ucontext_t *resume_at) { swapcontext(resume_at, &driver_context); }

static void reach_end_marker(void) {
  if (making_checkpoint)
    setcontext(&driver_context);
  end_case(FINISHED, 0);
}

void keep_output(int fd, const void *data, size_t size) {
  if (fd == 2) {
    keep_stderr(data, size);
  } else if (size == strlen(END_MARKER "\n") && !memcmp(data, END_MARKER "\n", size)) {
    if (!arm_checkpoint())
      reach_end_marker();
  } else if (record->stdout_size + size > MAX_STDOUT) {
    record->stdout_overflowed = true;
  } else {
    memcpy(channel->output + record->stdout_at + record->stdout_size, data, size);
    record->stdout_size += size;
  }
}

// libc and the sanitizers print without calling write(), so their text is in the file behind stderr.
static void collect_direct_stderr(void) {
  char text[4096];
  off_t offset = 0;
  for (ssize_t size; (size = pread(2, text, sizeof text, offset)) > 0; offset += size)
    keep_stderr(text, size);
  if (offset && (ftruncate(2, 0) || lseek(2, 0, SEEK_SET)))
    give_up("cannot empty stderr\n");
}

static void finish_record(enum ending ending, int code) {
  struct record *finished = &channel->records[channel->done_count];
  collect_direct_stderr();
  finished->stderr_at = finished->stdout_at + finished->stdout_size;
  finished->stderr_size = progress->stderr_size;
  memcpy(channel->output + finished->stderr_at, progress->stderr_text, finished->stderr_size);
  progress->output_used = finished->stderr_at + finished->stderr_size;
  finished->ending = ending;
  finished->code = code;
  finished->nanoseconds = now() - progress->started_at;
  progress->in_case = false;
  channel->done_count++;
}

void end_case(enum ending ending, int code) {
  start_timer(0);
  record = NULL;
  finish_record(ending, code);
  if (channel->mode == SERVE_BY_SNAPSHOT)
    setcontext(&driver_context);
  _exit(0);
}

// Returns in each new worker, and never in the server.
static void fork_workers(void) {
  for (;;) {
    uint64_t last_start = progress->started_at;
    pid_t worker = fork();
    if (worker == 0)
      return;
    int status;
    if (worker < 0 || waitpid(worker, &status, 0) < 0)
      give_up("cannot fork\n");
    if (progress->in_case && WIFEXITED(status))
      finish_record(EXITED, WEXITSTATUS(status));
    else if (progress->in_case)
      finish_record(SIGNALLED, WTERMSIG(status));
    else if (status || progress->started_at == last_start)
      _exit(1);
  }
}

static void enter_at_read(void) {
  memcpy(stack_start, saved_stack, (char *)__libc_stack_end - stack_start);
  swapcontext(&driver_context, &target_context);
}

// Part of the case that needs it: a crash in here ends that case.
static bool make_checkpoint(const struct record *wanted) {
  const struct text program = input;
  input = begin_checkpoint(wanted);
  making_checkpoint = true;
  skip_teardown(false);
  restore_image(NULL);
  enter_at_read();
  making_checkpoint = false;
  input = program;
  input_fed = 0;
  if (record)
    record->stdout_size = progress->stderr_size = 0;
  return finish_checkpoint();
}

static void run_case(void) {
  begin_case();
  struct record *current = record;
  if (current->checkpoint && !has_checkpoint(current) && !make_checkpoint(current))
    current->checkpoint = 0;
  if (!record)
    return;
  skip_teardown(true);
  if (current->checkpoint) {
    struct text program = {input.start, input.size - strlen(END_MARKER "\n\n")};
    swapcontext(&driver_context, restore_checkpoint(current, program));
  } else {
    restore_image(NULL);
    enter_at_read();
  }
}

// Runs on a stack of its own, as it overwrites the target's.
static void drive(void) {
  stack_start = (char *)target_context.uc_mcontext.gregs[REG_RSP];
  size_t stack_size = (char *)__libc_stack_end - stack_start;
  saved_stack = mmap(NULL, stack_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (saved_stack == MAP_FAILED)
    give_up("the target reads its input on a stack that cannot be saved\n");
  memcpy(saved_stack, stack_start, stack_size);

  // The first case is the fuzzer's warm-up. It is not undone, so what it initialises stays initialised.
  find_teardown();
  begin_case();
  enter_at_read();
  prepare_heap();
  fork_workers();
  take_snapshot();
  for (int count = 0; count < CASES_PER_WORKER && can_restore(); count++)
    run_case();
  _exit(0);
}

void serve(void) {
  progress = mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (progress == MAP_FAILED)
    give_up("cannot map memory\n");
  await_batch();
  map_breakpoints();
  if (channel->mode == SERVE_BY_FORK) {
    fork_workers();
    begin_case();
    return;
  }
  static char driver_stack[256 * 1024];
  getcontext(&driver_context);
  driver_context.uc_stack = (stack_t){.ss_sp = driver_stack, .ss_size = sizeof driver_stack};
  // A timeout must not interrupt a restore.
  sigaddset(&driver_context.uc_sigmask, SIGPROF);
  makecontext(&driver_context, drive, 0);
  swapcontext(&target_context, &driver_context);
}
