// Ends a case just before the target destroys its context, which restoring the snapshot does for free.
//
// The warm-up shows from where the context's destructor is called, and a breakpoint goes on that call.
// A target that does not export the destructor runs on to END_MARKER instead.
#include "preload.h"

#include <dlfcn.h>
#include <sys/mman.h>

#define CALL 0xE8
#define CALL_SIZE 5

static uint8_t *destructor, destructor_byte, *call;

static bool make_writable(uint8_t *code) {
  return !mprotect((void *)((uintptr_t)code & -PAGE), PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
}

void find_teardown(void) {
  uint8_t *found = dlsym(RTLD_DEFAULT, "_ZN4mlir11MLIRContextD1Ev");
  if (found && make_writable(found)) {
    destructor = found;
    destructor_byte = *destructor;
    *destructor = BREAKPOINT;
  }
}

static void release_destructor(void) {
  if (destructor)
    *destructor = destructor_byte;
  destructor = NULL;
}

void skip_teardown(bool skip) {
  release_destructor();
  uint8_t wanted = skip ? BREAKPOINT : CALL;
  if (call && *call != wanted)
    *call = wanted;
}

bool reach_teardown(ucontext_t *context) {
  greg_t *registers = context->uc_mcontext.gregs;
  uint8_t *trap = (uint8_t *)registers[REG_RIP] - 1;
  if (trap == call)
    end_case(FINISHED, 0);
  if (trap != destructor)
    return false;
  release_destructor();
  registers[REG_RIP]--;
  // The warm-up ends in an error message. A context destroyed before that is not the case's own.
  uint8_t *caller = *(uint8_t **)registers[REG_RSP] - CALL_SIZE;
  if (has_printed_error() && *caller == CALL && make_writable(caller))
    call = caller;
  return true;
}
