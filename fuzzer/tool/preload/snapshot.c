// Undoes what a case did to the target's memory, at far less cost than a fork.
//
// Writable memory is made read-only. The first write to a page saves it and leaves it writable, and from
// then on it is copied back after every case. Free heap needs no saving: malloc's state is in saved pages.
#include "preload.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MAX_REGIONS 4096
#define MAX_SAVED_PAGES 4096
#define SPARE_HEAP (24 * MB)
#define HUGE_PAGE (2 * MB)

extern char __ehdr_start[] __attribute__((visibility("hidden"))), _end[] __attribute__((visibility("hidden")));
extern char __libc_single_threaded __attribute__((weak));

static struct region {
  uintptr_t start, end;
} regions[MAX_REGIONS];
static size_t region_count;

static char *saved_addresses[MAX_SAVED_PAGES];
static char saved_pages[MAX_SAVED_PAGES][PAGE] __attribute__((aligned(PAGE)));
static size_t saved_count;
static bool too_many_pages;

static uintptr_t free_heap_start, heap_end;

void prepare_heap(void) {
  // One heap that only grows: mappings made by a case could not be taken back.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
  void *volatile block = malloc(SPARE_HEAP);
  uintptr_t top = (uintptr_t)block;
  free(block);
  // Fill the holes, so that cases allocate from the top and write to few pages that need restoring.
  for (size_t size = 4096; size >= 16; size /= 4)
    do
      block = malloc(size);
    while (block && (uintptr_t)block < top);
  // Use up the heap as far as a huge page's boundary. What a case allocates then lies above it.
  top = (uintptr_t)(block = malloc(MB));
  free_heap_start = (top + 2 * MB + HUGE_PAGE - 1) & -HUGE_PAGE;
  // malloc's note of where the free heap starts stays just below the boundary, in a page that is restored.
  block = realloc(block, free_heap_start - top - 64);
  heap_end = (uintptr_t)sbrk(0);
  if ((uintptr_t)block != top || free_heap_start > heap_end || heap_end - free_heap_start > 64 * SPARE_HEAP)
    give_up("the target has an allocator of its own\n");
}

// Adds what lies in [start, end) and outside this library and the free heap.
static void add_region(uintptr_t start, uintptr_t end) {
  const struct region left_out[] = {
      {(uintptr_t)__ehdr_start, ((uintptr_t)_end + PAGE - 1) & -PAGE},
      {free_heap_start, heap_end},
  };
  if (start >= end)
    return;
  for (size_t i = 0; i < sizeof left_out / sizeof *left_out; i++) {
    if (start < left_out[i].end && left_out[i].start < end) {
      add_region(start, left_out[i].start);
      add_region(left_out[i].end, end);
      return;
    }
  }
  if (region_count == MAX_REGIONS)
    give_up("the target has too many mappings\n");
  regions[region_count++] = (struct region){start, end};
}

static void find_regions(void) {
  static char maps[2 * MB];
  int fd = open("/proc/self/maps", O_RDONLY);
  size_t used = 0;
  for (ssize_t size; (size = read(fd, maps + used, sizeof maps - 1 - used)) > 0;)
    used += size;
  close(fd);
  for (char *rest = maps, *line; (line = strsep(&rest, "\n"));) {
    uintptr_t start, end;
    char access[5];
    if (sscanf(line, "%lx-%lx %4s", &start, &end, access) == 3 && !strcmp(access, "rw-p") &&
        !strstr(line, "[stack]"))
      add_region(start, end);
  }
}

void take_snapshot(void) {
  find_regions();
  madvise((void *)free_heap_start, heap_end - free_heap_start, MADV_HUGEPAGE);
  // The kernel writes to the thread's control block, and kills a process in which it cannot.
  uintptr_t thread = (uintptr_t)__builtin_thread_pointer() & -PAGE, thread_end = thread + 2 * PAGE;
  for (size_t i = 0; i < region_count; i++) {
    uintptr_t start = regions[i].start, end = regions[i].end;
    if (start < thread)
      mprotect((void *)start, (end < thread ? end : thread) - start, PROT_READ);
    if (start < thread_end)
      start = thread_end;
    if (start < end)
      mprotect((void *)start, end - start, PROT_READ);
  }
  save_page_on_write(thread);
  save_page_on_write(thread + PAGE);
}

bool save_page_on_write(uintptr_t address) {
  size_t i = 0;
  while (i < region_count && (address < regions[i].start || address >= regions[i].end))
    i++;
  if (i == region_count)
    return false;
  char *page = (char *)(address & -PAGE);
  // A saved page is writable already, so this fault is the target's own: it jumped into data.
  for (i = 0; i < saved_count; i++)
    if (saved_addresses[i] == page)
      return false;
  if (saved_count == MAX_SAVED_PAGES) {
    too_many_pages = true;
  } else {
    memcpy(saved_pages[saved_count], page, PAGE);
    saved_addresses[saved_count++] = page;
  }
  return !mprotect(page, PAGE, PROT_READ | PROT_WRITE);
}

bool can_restore(void) { return !too_many_pages && (!&__libc_single_threaded || __libc_single_threaded); }

struct text case_heap(void) {
#pragma GCC diagnostic ignored "-Wdeprecated-declarations" // mallinfo2 needs glibc 2.33
  uintptr_t end = (uintptr_t)sbrk(0) - mallinfo().keepcost + 2 * sizeof(size_t);
  return (struct text){(char *)free_heap_start, end - free_heap_start};
}

// The state of the target at some point in a case.
struct image {
  size_t size, page_count;
  struct text areas[3];
  char contents[] __attribute__((aligned(64)));
};

struct image *take_image(const struct text stacks[2]) {
  if ((uintptr_t)sbrk(0) != heap_end)
    return NULL;
  struct image head = {sizeof head + saved_count * PAGE, saved_count, {case_heap(), stacks[0], stacks[1]}};
  for (size_t i = 0; i < 3; i++)
    head.size += head.areas[i].size;
  // Shared memory does not count toward the case's memory limit.
  struct image *image =
      mmap(NULL, head.size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (image == MAP_FAILED)
    return NULL;
  *image = head;
  char *next = image->contents;
  for (size_t i = 0; i < saved_count; i++)
    next = mempcpy(next, saved_addresses[i], PAGE);
  for (size_t i = 0; i < 3; i++)
    next = mempcpy(next, head.areas[i].start, head.areas[i].size);
  // Making a checkpoint splits a huge page.
  madvise((void *)free_heap_start, 2 * HUGE_PAGE, COLLAPSE_TO_HUGE_PAGES);
  return image;
}

// Without an image, restores the snapshot itself.
void restore_image(const struct image *image) {
  if ((uintptr_t)sbrk(0) != heap_end)
    syscall(SYS_brk, heap_end);
  size_t from_image = image ? image->page_count : 0;
  for (size_t i = 0; i < saved_count; i++)
    memcpy(saved_addresses[i], i < from_image ? image->contents + i * PAGE : saved_pages[i], PAGE);
  if (!image)
    return;
  const char *next = image->contents + from_image * PAGE;
  for (size_t i = 0; i < 3; next += image->areas[i++].size)
    memcpy((char *)image->areas[i].start, next, image->areas[i].size);
}

void drop_image(struct image *image) {
  if (image)
    munmap(image, image->size);
}
