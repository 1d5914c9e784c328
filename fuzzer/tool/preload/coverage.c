// Swaps the target's code for the fuzzer's copy, which has a breakpoint on every block not yet reached.
#include "preload.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static struct covered {
  uint8_t *code;
  const uint8_t *original;
  size_t size, image_at;
} covered[MAX_MODULES];
static size_t covered_count;

void map_breakpoints(void) {
  if (!*channel->image_path)
    return;
  int image = open(channel->image_path, O_RDWR);
  for (size_t i = 0; i < channel->module_count; i++) {
    const struct module *module = &channel->modules[i];
    if (!module->covered)
      continue;
    uint8_t *code = (uint8_t *)(module->base + module->code_start);
    size_t size = module->code_size;
    void *aside = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (aside == MAP_FAILED || mremap(code, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, aside) != aside ||
        mmap(code, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_SHARED | MAP_FIXED, image,
             module->image_at) != code)
      give_up("this system does not allow writable code\n");
    // Huge pages, where the kernel has them, spare the TLB.
    madvise(code, size, COLLAPSE_TO_HUGE_PAGES);
    covered[covered_count++] = (struct covered){code, aside, size, module->image_at};
  }
  close(image);
}

bool clear_breakpoint(ucontext_t *context) {
  greg_t *next_instruction = &context->uc_mcontext.gregs[REG_RIP];
  for (const struct covered *module = covered; module < covered + covered_count; module++) {
    size_t offset = *next_instruction - 1 - (uintptr_t)module->code;
    if (offset >= module->size || module->original[offset] == BREAKPOINT)
      continue;
    module->code[offset] = module->original[offset];
    --*next_instruction;
    if (channel->hit_count < MAX_HITS)
      channel->hits[channel->hit_count++] = module->image_at + offset;
    if (record)
      record->hit_count++;
    return true;
  }
  return false;
}
