// The runtime of a program that holds scheduled code: it picks the version to
// run, guards speculated loads, and sums what is stored. Go defines the macros.
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

// The file of results begins with these words, then three for each site, then the counters.
struct header { uint64_t version, disturb_ms, sites, bytes; };

uint64_t *headroom_counters;
int32_t headroom_version;
// A store whose guard is false goes here.
char headroom_nowhere[MAX_ACCESS];

static const char zeros[MAX_ACCESS];
static uint64_t *sums;
static uint64_t disturb_ms;
static int disturbed;
static _Thread_local sigjmp_buf *volatile probing;

static void fault(int number) {
  if (probing) siglongjmp(*probing, 1);
  signal(number, SIG_DFL);
  raise(number);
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

static uint64_t mix(uint64_t x) {
  x = (x ^ x >> 31) * 0x9e3779b97f4a7c15;
  return x ^ x >> 29;
}

// A disturbed run is slower and has other rubbish on its stack, which shows
// the values and lines that depend on the clock or on uninitialized memory.
__attribute__((noinline)) static void disturb(void) {
  volatile uint64_t rubbish[512];
  for (int i = 0; i < 512; i++) rubbish[i] = mix(i + 1);
  for (clock_t start = disturb_ms ? clock() : 0; disturb_ms;)
    if ((uint64_t)(clock() - start) >= disturb_ms * (CLOCKS_PER_SEC / 1000)) disturb_ms = 0;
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
  if (disturbed) disturb();
}

__attribute__((constructor(101))) static void start(void) {
  struct header h;
  if (pread(RESULTS_FD, &h, sizeof h, 0) != sizeof h) _exit(125);
  char *results = mmap(NULL, h.bytes, PROT_READ | PROT_WRITE, MAP_SHARED, RESULTS_FD, 0);
  if (results == MAP_FAILED) _exit(125);
  close(RESULTS_FD);
  sums = (uint64_t *)(results + sizeof h);
  headroom_counters = sums + 3 * h.sites;
  headroom_version = h.version;
  disturb_ms = h.disturb_ms;
  disturbed = disturb_ms > 0;
  struct sigaction action = {.sa_handler = fault, .sa_flags = SA_NODEFER};
  sigaction(SIGSEGV, &action, NULL);
  sigaction(SIGBUS, &action, NULL);
}
