// Snapshots taken later than the read: in the parser, with a context made and some dialects loaded.
//
// The target is fed an empty chunk, then one with a prologue that loads the dialects and a blank stretch.
// Between the chunks the blanks are made unreadable. The fault when the lexer reaches them is the
// checkpoint. To run a case, the checkpoint is restored and the case is written over the blanks.
//
// Before it parses, the target scans its input for line breaks. That scan is let through: the page after
// the blanks tells when it has passed. So the target takes the case for one long line.
#include "preload.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#define BLANKS (CHECKPOINT_CAPACITY + PAGE)
#define MAX_READS 64
#define RED_ZONE 128

extern void *__libc_stack_end;

static struct checkpoint {
  char prologue[MAX_PROLOGUE];
  char *source, *blanks;
  ucontext_t context;
  struct image *memory;
} checkpoints[MAX_CHECKPOINTS], *building;

static char input[MAX_PROLOGUE + BLANKS + 3 * PAGE];
static size_t input_size, head_size;
// Where the target gathered its input before it made the copy that it parses.
static const char *drafts[MAX_READS];
static size_t draft_count;
static char *interrupted_stack;
static bool lines_scanned;

bool has_checkpoint(const struct record *wanted) {
  struct checkpoint *checkpoint = &checkpoints[wanted->checkpoint - 1];
  return checkpoint->memory && !strcmp(checkpoint->prologue, wanted->prologue);
}

struct text begin_checkpoint(const struct record *wanted) {
  static unsigned serial;
  building = &checkpoints[wanted->checkpoint - 1];
  drop_image(building->memory);
  *building = (struct checkpoint){0};
  strcpy(building->prologue, wanted->prologue);
  draft_count = 0;
  interrupted_stack = NULL;
  lines_scanned = false;
  // The serial number tells this input from the remains of earlier ones.
  head_size = sprintf(input, "#mlirfuzz_serial = %u " END_MARKER " %s ", ++serial, building->prologue);
  input_size = head_size + sprintf(input + head_size, "%*s\n" END_MARKER "\n\n", (int)(BLANKS + 2 * PAGE), "");
  return (struct text){input, input_size};
}

void note_draft(const char *start) {
  if (building && draft_count < MAX_READS)
    drafts[draft_count++] = start;
}

static bool is_draft(const char *start) {
  for (size_t i = 0; i < draft_count; i++)
    if (drafts[i] == start)
      return true;
  return false;
}

bool arm_checkpoint(void) {
  if (!building || building->blanks)
    return false;
  struct text heap = case_heap();
  const char *found = heap.start, *end = heap.start + heap.size;
  while ((found = memmem(found, end - found, input, head_size)) && is_draft(found))
    found++;
  if (!found || (size_t)(end - found) < input_size || memcmp(found, input, input_size))
    return false;
  building->source = (char *)found;
  building->blanks = (char *)(((uintptr_t)found + head_size + PAGE - 1) & -PAGE);
  return !mprotect(building->blanks, BLANKS, PROT_NONE);
}

bool reach_checkpoint(uintptr_t address, ucontext_t *context) {
  if (!building || !building->blanks || address - (uintptr_t)building->blanks >= BLANKS + PAGE)
    return false;
  char *after = building->blanks + BLANKS;
  if (lines_scanned) {
    interrupted_stack = (char *)context->uc_mcontext.gregs[REG_RSP] - RED_ZONE;
    leave_target(&building->context);
  } else if (address < (uintptr_t)after) {
    mprotect(building->blanks, BLANKS, PROT_READ | PROT_WRITE);
    mprotect(after, PAGE, PROT_NONE);
  } else {
    lines_scanned = true;
    mprotect(after, PAGE, PROT_READ | PROT_WRITE);
    mprotect(building->blanks, PAGE, PROT_NONE);
  }
  return true;
}

bool finish_checkpoint(void) {
  struct checkpoint *built = building;
  building = NULL;
  if (built->blanks)
    mprotect(built->blanks, BLANKS + PAGE, PROT_READ | PROT_WRITE);
  if (!interrupted_stack)
    return false;
  // Otherwise an error at a case's first token would quote it.
  memset(built->source, ' ', head_size);
  char *handler_frames = (char *)built->context.uc_mcontext.gregs[REG_RSP];
  const struct text stacks[] = {
      {interrupted_stack, (char *)__libc_stack_end - interrupted_stack},
      {handler_frames, handler_stack + sizeof handler_stack - handler_frames},
  };
  built->memory = take_image(stacks);
  return built->memory;
}

ucontext_t *restore_checkpoint(struct record *wanted, struct text program) {
  struct checkpoint *checkpoint = &checkpoints[wanted->checkpoint - 1];
  restore_image(checkpoint->memory);
  // The line break keeps diagnostics from quoting the long line. The fuzzer corrects their positions.
  wanted->first_column = checkpoint->blanks + 2 - checkpoint->source;
  checkpoint->blanks[0] = '\n';
  memcpy(checkpoint->blanks + 1, program.start, program.size);
  return &checkpoint->context;
}
