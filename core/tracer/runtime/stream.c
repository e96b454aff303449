// The stream of events: joining the ring, moving from slot to slot, and keeping
// other threads, child processes and signal handlers out of it.
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>
#ifdef __APPLE__
#include <mach-o/getsect.h>
#include <mach-o/ldsyms.h>
#endif

_Thread_local uint64_t *__headroom_cursor, *__headroom_limit;
uint64_t __headroom_state[64];

static struct ring *ring;
static uint64_t begun, drafts;
static pid_t parent;
static atomic_flag joined = ATOMIC_FLAG_INIT;
// 0 in the thread that is traced; elsewhere the reason why events are discarded.
static _Thread_local int untraced = UNTRACED_THREAD;
static uint64_t discarded[4 * SLACK];

static void note(int flag) {
  if (ring) ring->control.flags |= flag;
}

static void emit(int op, uint64_t payload) {
  if (__headroom_cursor >= __headroom_limit) __headroom_advance();
  *__headroom_cursor++ = payload << OP_BITS | op;
}

void __headroom_range(int op, uint64_t address, int64_t size) {
  if (address == 0 || size <= 0) return;
  emit(SIZE_OP, size);
  emit(op, address);
}

static void discard(int reason) {
  untraced = reason;
  __headroom_cursor = __headroom_limit = 0;
}

static void leave_in_child(void) { discard(UNTRACED_CHILD); }

int __headroom_fork(void) { return fork(); }

// Instrumented frames are larger than optimized ones, so deep recursion needs more stack.
static void widen_stack(void) {
  const rlim_t wanted = 64 << 20;
  struct rlimit stack;
  if (getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur < wanted) {
    stack.rlim_cur = stack.rlim_max < wanted ? stack.rlim_max : wanted;
    setrlimit(RLIMIT_STACK, &stack);
  }
}

// The ring lies between two guards, so that running off another object stops short of it.
static int join(void) {
  const size_t guard = 1 << 20;
  const char *descriptor = getenv("HEADROOM_RING");
  if (!descriptor) return 0;
  int fd = (int)strtol(descriptor, 0, 10);
  char *area = mmap(0, sizeof *ring + 2 * guard, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
  if (area == MAP_FAILED || mmap(area + guard, sizeof *ring, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, 0) == MAP_FAILED)
    _exit(CANNOT_JOIN);
  ring = (struct ring *)(area + guard);
  parent = getppid();
  close(fd);
  return 1;
}

static void begin_slot(void) {
  while (begun - ring->control.consumed >= SLOTS) {
    if (getppid() != parent) _exit(CANNOT_JOIN);
    nanosleep(&(struct timespec){.tv_nsec = 400000}, 0);
  }
  struct slot *next = &ring->slots[begun % SLOTS];
  next->state = 0;
  next->seal = MAGIC ^ begun;
  ring->control.begun = ++begun;
}

static void begin_draft(void) {
  drafts++;
  __headroom_cursor = ring->draft;
  __headroom_limit = ring->draft + DRAFT_EVENTS - SLACK - 2;
}

// Wherever the program is killed in here, the state says where each event is.
static void end_draft(void) {
  static uint64_t length;
  struct slot *slot = &ring->slots[(begun - 1) % SLOTS];
  size_t count = __headroom_cursor - ring->draft;
  uint64_t state = slot->state;
  if (count > DRAFT_EVENTS || !has_room(state)) _exit(CANNOT_JOIN); // something wrote over the ring
  state = pack(slot, state, ring->draft, count);
  slot->state = state | DRAFT_SPENT;
  memset(ring->draft, 0, count * sizeof *ring->draft);
  int full = (length += count) >= SLOT_LENGTH || !has_room(state);
  slot->state = full ? state | SLOT_CLOSED : state;
  if (full) {
    length = 0;
    begin_slot();
  }
}

static void describe_static_data(void) {
#ifdef __APPLE__
  unsigned long size;
  uint8_t *data = getsegmentdata(&_mh_execute_header, "__DATA", &size);
  __headroom_range(STATIC_OP, (uintptr_t)data, size);
#else
  extern char __executable_start[], _end[];
  __headroom_range(STATIC_OP, (uintptr_t)__executable_start, _end - __executable_start);
#endif
}

uint64_t *__headroom_advance(void) {
  int saved = errno;
  if (untraced && !atomic_flag_test_and_set(&joined) && join()) {
    untraced = 0;
    begin_slot();
    begin_draft();
    describe_static_data();
    unsetenv("HEADROOM_RING");
    pthread_atfork(0, 0, leave_in_child);
    widen_stack();
  } else if (untraced) {
    note(untraced);
    __headroom_cursor = discarded;
    __headroom_limit = discarded + 2 * SLACK;
  } else {
    end_draft();
    begin_draft();
  }
  errno = saved;
  return __headroom_cursor;
}

// A handler can interrupt a run of events that is half written, so it is not traced.
static struct sigaction handlers[NSIG];
static _Thread_local struct { uint64_t *cursor, *limit; } interrupted;

static void resume(void) {
  untraced = 0;
  __headroom_cursor = interrupted.cursor;
  __headroom_limit = interrupted.limit;
}

static void on_signal(int number, siginfo_t *info, void *context) {
  int was_traced = !untraced;
  if (was_traced) {
    interrupted.cursor = __headroom_cursor;
    interrupted.limit = __headroom_limit;
    discard(UNTRACED_HANDLER);
  }
  if (handlers[number].sa_flags & SA_SIGINFO) handlers[number].sa_sigaction(number, info, context);
  else handlers[number].sa_handler(number);
  if (was_traced) resume();
}

int __headroom_sigaction(int number, const struct sigaction *action, struct sigaction *old) {
  if (number <= 0 || number >= NSIG) return sigaction(number, action, old);
  struct sigaction previous = handlers[number], wrapped;
  if (action && action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN) {
    handlers[number] = wrapped = *action;
    wrapped.sa_flags |= SA_SIGINFO;
    wrapped.sa_sigaction = on_signal;
    action = &wrapped;
  }
  int status = sigaction(number, action, old);
  if (status == 0 && old && old->sa_sigaction == on_signal) *old = previous;
  return status;
}

typedef void (*handler)(int);

static handler install(int number, handler function, int flags) {
  struct sigaction action = {.sa_handler = function, .sa_flags = flags}, old;
  return __headroom_sigaction(number, &action, &old) ? SIG_ERR : old.sa_handler;
}

handler __headroom_signal(int number, handler function) { return install(number, function, SA_RESTART); }
handler __headroom_signal_once(int number, handler function) { return install(number, function, SA_RESETHAND | SA_NODEFER); }

// The stack pointer of the function that called this one.
#define CALLERS_STACK ((uint64_t)__builtin_dwarf_cfa())

static _Thread_local uint64_t jumped_from;

uint64_t __headroom_stack(void) { return CALLERS_STACK; }
void __headroom_pop(int op, uint64_t to) { __headroom_range(op, CALLERS_STACK, to - CALLERS_STACK); }
void __headroom_jumping(void) { jumped_from = CALLERS_STACK; }

// Frees the frames that a longjmp or an exception skipped.
void __headroom_landed(int op) {
  if (untraced == UNTRACED_HANDLER) { // the jump left a signal handler
    resume();
    memset(__headroom_cursor, 0, (char *)(__headroom_limit + SLACK) - (char *)__headroom_cursor);
  } else {
    __headroom_range(op, jumped_from, CALLERS_STACK - jumped_from);
  }
  jumped_from = 0;
}

uint64_t __headroom_mark(void) { return (uintptr_t)__headroom_cursor + (drafts << 32); }

void __headroom_unless_traced(int op, uint64_t mark) {
  if (mark != __headroom_mark()) return;
  emit(op, 0);
  note(FILES_UNLISTED); // the unknown function may have read some
}

struct stride { uint64_t seen, value, step; };

// Writes an event if a would-be induction variable has moved by another step than the last time.
void __headroom_stride(int op, struct stride *state, uint64_t value) {
  uint64_t step = value - state->value;
  if (state->seen >= 2 && step != state->step) emit(op, 0);
  state->seen++;
  state->value = value;
  state->step = step;
}

void __headroom_opened(const char *path) {
  if (!ring || !path) return;
  struct control *control = &ring->control;
  size_t size = strlen(path) + 1, used = control->file_bytes;
  if (used > FILE_BYTES || size > FILE_BYTES - used) {
    note(FILES_UNLISTED);
    return;
  }
  for (const char *known = control->files; known < control->files + used; known += strlen(known) + 1)
    if (strcmp(known, path) == 0) return;
  memcpy(control->files + used, path, size);
  control->file_bytes = used + size;
}

// Ends the history of a counter in memory that has moved by exactly its step, so that its loop does not carry it.
void __headroom_counter(int op, struct stride *state, uint64_t address, uint64_t value, uint64_t step) {
  if (state->seen && value - state->value == step) emit(op, address);
  state->seen = 1;
  state->value = value;
}
