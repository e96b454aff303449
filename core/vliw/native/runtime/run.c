// The runtime of a program that holds scheduled code: it guards speculated loads, sums
// what is stored, and sets the clocks. Go defines the macros, and appends files.c and start.c.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

uint64_t *headroom_counters;
int32_t headroom_version;
// A store whose guard is false goes here.
char headroom_nowhere[MAX_ACCESS];

static const char zeros[MAX_ACCESS];
static uint64_t *sums;
static uint64_t disturb_ms;
static int stored_since_time;
static time_t epoch;
static struct timespec began;
static _Thread_local sigjmp_buf *volatile probing;

// The program's own handlers for SIGSEGV and SIGBUS are kept here, and get the faults that are not probes.
static struct sigaction wanted[2];

static int really_handle(int number, const struct sigaction *action, struct sigaction *old) {
  int (*real)(int, const struct sigaction *, struct sigaction *) = dlsym(RTLD_NEXT, "sigaction");
  return real(number, action, old);
}

static int handle(int number, const struct sigaction *action, struct sigaction *old) {
  if (number != SIGSEGV && number != SIGBUS) return really_handle(number, action, old);
  struct sigaction before = wanted[number == SIGBUS];
  if (action) wanted[number == SIGBUS] = *action;
  if (old) *old = before;
  return 0;
}

__attribute__((weak)) int sigaction(int number, const struct sigaction *action, struct sigaction *old) { return handle(number, action, old); }

typedef void (*handler)(int);

static handler handle_simply(int number, handler simple, int flags) {
  struct sigaction action = {.sa_handler = simple, .sa_flags = flags}, old;
  return handle(number, &action, &old) ? SIG_ERR : old.sa_handler;
}

__attribute__((weak)) handler signal(int number, handler simple) { return handle_simply(number, simple, SA_RESTART); }
__attribute__((weak)) handler __sysv_signal(int number, handler simple) { return handle_simply(number, simple, SA_RESETHAND | SA_NODEFER); }

static void fault(int number, siginfo_t *info, void *context) {
  if (probing) siglongjmp(*probing, 1);
  struct sigaction theirs = wanted[number == SIGBUS];
  if (theirs.sa_flags & SA_RESETHAND) wanted[number == SIGBUS].sa_handler = SIG_DFL;
  if (theirs.sa_handler == SIG_DFL || theirs.sa_handler == SIG_IGN) {
    really_handle(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    raise(number);
  } else if (theirs.sa_flags & SA_SIGINFO) {
    theirs.sa_sigaction(number, info, context);
  } else {
    theirs.sa_handler(number);
  }
}

// headroom_readable gives the address if it can be read, and else that of zeros.
const void *headroom_readable(const volatile char *address, uint64_t size) {
  sigjmp_buf landing;
  if ((uintptr_t)address < 4096) return zeros;
  if (sigsetjmp(landing, 0)) {
    probing = NULL;
    return zeros;
  }
  probing = &landing;
  (void)address[0];
  (void)address[size - 1];
  probing = NULL;
  return (const void *)address;
}

void headroom_clear(void *slot, uint64_t size) { memset(slot, 0, size); }

static uint64_t mix(uint64_t x) {
  x = (x ^ x >> 31) * 0x9e3779b97f4a7c15;
  return x ^ x >> 29;
}

static int real_clock(clockid_t which, struct timespec *now) {
  static int (*real)(clockid_t, struct timespec *);
  if (!real) real = dlsym(RTLD_NEXT, "clock_gettime");
  return real(which, now);
}

// In a disturbed run the clocks jump at each reading, which shows every line and value that holds a timing.
__attribute__((weak)) int clock_gettime(clockid_t which, struct timespec *now) {
  static uint64_t readings;
  if (real_clock(which, now)) return -1;
  uint64_t nanoseconds = now->tv_nsec + __atomic_add_fetch(&readings, 1, __ATOMIC_RELAXED) * disturb_ms * 1000000;
  *now = (struct timespec){now->tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
  return 0;
}

static struct timeval microseconds(clockid_t which) {
  struct timespec now;
  clock_gettime(which, &now);
  return (struct timeval){now.tv_sec, now.tv_nsec / 1000};
}

__attribute__((weak)) int gettimeofday(struct timeval *restrict now, void *restrict zone) {
  *now = microseconds(CLOCK_REALTIME);
  if (zone) memset(zone, 0, sizeof(struct timezone));
  return 0;
}

__attribute__((weak)) clock_t clock(void) {
  struct timeval used = microseconds(CLOCK_PROCESS_CPUTIME_ID);
  return used.tv_sec * CLOCKS_PER_SEC + used.tv_usec;
}

// All runs begin in the same second, so srand(time(0)) gives each the same seed. This clock jumps only once the function has run.
__attribute__((weak)) time_t time(time_t *into) {
  static uint64_t jumps;
  struct timespec now;
  real_clock(CLOCK_MONOTONIC, &now);
  jumps += stored_since_time;
  stored_since_time = 0;
  time_t seconds = epoch + now.tv_sec - began.tv_sec - (now.tv_nsec < began.tv_nsec) + jumps * disturb_ms / 1000;
  if (into) *into = seconds;
  return seconds;
}

static int64_t used_nanoseconds(void) {
  struct timespec used;
  real_clock(CLOCK_PROCESS_CPUTIME_ID, &used);
  return used.tv_sec * INT64_C(1000000000) + used.tv_nsec;
}

// A disturbed run also has other rubbish on its stack, which shows what depends on
// uninitialized memory. It really is slower at first, for the sake of any other clock.
__attribute__((noinline)) static void disturb(uint64_t stores) {
  static int delayed;
  stored_since_time = 1;
  if (stores > 4096 && stores % 256) return;
  volatile uint64_t rubbish[512];
  for (int i = 0; i < 512; i++) rubbish[i] = mix(i + 1);
  if (delayed) return;
  delayed = 1;
  for (int64_t end = used_nanoseconds() + 25000000; used_nanoseconds() < end;) continue;
  nanosleep(&(struct timespec){disturb_ms / 1000, disturb_ms % 1000 * 1000000}, NULL);
}

// headroom_note adds a value to sums that do not depend on the order of stores.
void headroom_note(uint32_t site, const char *address, uint64_t size) {
  uint64_t value = size;
  if (address == headroom_nowhere) return;
  for (uint64_t at = 0; at < size; at++) value = value * 0x100000001b3 + (unsigned char)address[at];
  uint64_t parts[3] = {1, mix(value), mix(mix(value) + (uintptr_t)address)};
  for (int i = 0; i < 3; i++) {
    if (THREADED) __atomic_fetch_add(&sums[3 * site + i], parts[i], __ATOMIC_RELAXED);
    else sums[3 * site + i] += parts[i];
  }
  if (disturb_ms) disturb(sums[3 * site]);
}
