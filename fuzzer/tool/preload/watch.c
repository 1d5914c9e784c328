// The entry points, and the handlers that notice a crash or a timeout.
#include "preload.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>
#include <unwind.h>

// Several times what a breakpoint costs, so that reaching new code never causes a timeout.
#define MICROSECONDS_PER_TRAP 20

struct channel *channel;
struct record *record;
char handler_stack[256 * 1024];

static bool serving;
static uint64_t unpaid_traps;
static int signal_being_traced;

void give_up(const char *why) {
  syscall(SYS_write, 2, why, strlen(why));
  _exit(125);
}

void start_timer(uint64_t microseconds) {
  unpaid_traps = 0;
  struct itimerval timer = {.it_value = {microseconds / 1000000, microseconds % 1000000}};
  setitimer(ITIMER_PROF, &timer, NULL);
}

static _Unwind_Reason_Code keep_frame(struct _Unwind_Context *frame, void *reached_target) {
  int interrupted = 0;
  uintptr_t address = _Unwind_GetIPInfo(frame, &interrupted);
  *(bool *)reached_target |= interrupted;
  if (address && *(bool *)reached_target)
    record->frames[record->frame_count++] = interrupted ? address : address - 1;
  return record->frame_count < MAX_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void trace_stack(bool in_signal_handler) {
  bool reached_target = !in_signal_handler;
  record->frame_count = 0;
  _Unwind_Backtrace(keep_frame, &reached_target);
}

static _Noreturn void stop(enum ending ending, int code) {
  signal_being_traced = 0;
  if (serving)
    end_case(ending, code);
  record->ending = ending;
  record->code = code;
  _exit(128 + code);
}

static void on_fault(int signal, siginfo_t *info, void *raw_context) {
  ucontext_t *context = raw_context;
  greg_t *registers = context->uc_mcontext.gregs;
  if (signal == SIGTRAP && info->si_code == SI_KERNEL && (reach_teardown(context) || clear_breakpoint(context))) {
    unpaid_traps++;
    return;
  }
  uintptr_t address = (uintptr_t)info->si_addr;
  if (signal == SIGSEGV && info->si_code == SEGV_ACCERR &&
      (reach_checkpoint(address, context) || save_page_on_write(address)))
    return;
  if (!record)
    _exit(128 + signal);
  // MLIR uses some of what malloc gives without a check. That is told as the kernel tells a lack of memory.
  if (signal == SIGSEGV && errno == ENOMEM && address < 16 * PAGE)
    stop(SIGNALLED, SIGKILL);
  // The unwinder itself faults on a smashed stack: settle for the frames so far.
  if (signal_being_traced)
    stop(SIGNALLED, signal_being_traced);
  signal_being_traced = signal;
  // A call through a wild pointer has no frame to unwind: start from its caller.
  if (signal == SIGSEGV && (greg_t)address == registers[REG_RIP]) {
    registers[REG_RIP] = *(greg_t *)registers[REG_RSP] - 1;
    registers[REG_RSP] += sizeof(greg_t);
  }
  trace_stack(true);
  stop(SIGNALLED, signal);
}

static void on_timer(int signal) {
  // A timer that still runs is the next case's: the signal was held up between the two.
  struct itimerval timer;
  if (!getitimer(ITIMER_PROF, &timer) && timerisset(&timer.it_value))
    return;
  if (unpaid_traps)
    start_timer(unpaid_traps * MICROSECONDS_PER_TRAP);
  else if (record)
    stop(TIMED_OUT, signal);
}

// A fatal error may end in exit() instead of abort().
static void on_target_exit(int status, void *unused) {
  (void)unused;
  if (record && status)
    trace_stack(false);
  if (serving)
    end_case(EXITED, status);
}

static void install_handlers(void) {
  sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
  struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
  sigaddset(&action.sa_mask, SIGPROF);
  const int faults[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP, SIGXFSZ};
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
    sigaction(faults[i], &action, NULL);
  sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_timer, .sa_flags = SA_ONSTACK | SA_RESTART}, NULL);
  on_exit(on_target_exit, NULL);
}

static int list_module(struct dl_phdr_info *info, size_t size, void *unused) {
  (void)size, (void)unused;
  char path[PATH_MAX];
  if (!realpath(*info->dlpi_name ? info->dlpi_name : "/proc/self/exe", path))
    return 0;
  for (int i = 0; i < info->dlpi_phnum && channel->module_count < MAX_MODULES; i++) {
    const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
    struct module *module = &channel->modules[channel->module_count];
    if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X) || strlen(path) >= sizeof module->path)
      continue;
    uintptr_t start = segment->p_vaddr & -PAGE, end = (segment->p_vaddr + segment->p_memsz + PAGE - 1) & -PAGE;
    *module = (struct module){.base = info->dlpi_addr, .code_start = start, .code_size = end - start};
    strcpy(module->path, path);
    channel->module_count++;
  }
  return 0;
}

static void take_over(void) {
  const char *path = getenv("MLIRFUZZ_CHANNEL");
  if (!path)
    return;
  int fd = open(path, O_RDWR);
  channel = mmap(NULL, sizeof *channel, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (channel == MAP_FAILED)
    give_up("cannot map the memory shared with mlirfuzz\n");
  close(fd);
  // Programs that a pass starts are not ours to watch.
  unsetenv("MLIRFUZZ_CHANNEL");
  channel->module_count = 0;
  dl_iterate_phdr(list_module, NULL);
  install_handlers();
  serving = channel->mode != WATCH;
  if (serving) {
    serve();
  } else {
    record = channel->records;
    start_timer(channel->cpu_microseconds);
  }
}

EXPORT ssize_t read(int fd, void *buffer, size_t size) {
  if (fd == 0 && !channel)
    take_over();
  return fd == 0 && serving ? feed_input(buffer, size) : syscall(SYS_read, fd, buffer, size);
}

EXPORT ssize_t write(int fd, const void *data, size_t size) {
  if (!serving || !record || (fd != 1 && fd != 2))
    return syscall(SYS_write, fd, data, size);
  keep_output(fd, data, size);
  return size;
}

// LLVM does not buffer output to a terminal, so the end of a case is seen the moment it is printed.
EXPORT int isatty(int fd) { return serving && fd == 1; }
