// The runtime's start, which reads from the file of results which version to run, and how.

// That file begins with this, then has three words for each site, then the counters.
struct header { uint64_t version, disturb_ms, sites, bytes, epoch; char journal[MAX_PATH]; };

// Scheduled code has larger frames than the original, and room for a larger stack is set aside when a program starts.
static void enlarge_stack(char **argv) {
  struct rlimit stack;
  if (getrlimit(RLIMIT_STACK, &stack)) return;
  rlim_t bytes = stack.rlim_max < 1 << 30 ? stack.rlim_max : 1 << 30;
  if (stack.rlim_cur >= bytes) return;
  stack.rlim_cur = bytes;
  if (!setrlimit(RLIMIT_STACK, &stack)) execv("/proc/self/exe", argv);
}

__attribute__((constructor(101))) static void start(int argc, char **argv) {
  enlarge_stack(argv);
  struct header h;
  if (pread(RESULTS_FD, &h, sizeof h, 0) != sizeof h) _exit(125);
  char *results = mmap(NULL, h.bytes, PROT_READ | PROT_WRITE, MAP_SHARED, RESULTS_FD, 0);
  if (results == MAP_FAILED) _exit(125);
  begin_journal(((struct header *)results)->journal);
  close(RESULTS_FD);
  sums = (uint64_t *)(results + sizeof h);
  headroom_counters = sums + 3 * h.sites;
  headroom_version = h.version;
  disturb_ms = h.disturb_ms;
  epoch = h.epoch;
  real_clock(CLOCK_MONOTONIC, &began);
  struct sigaction action = {.sa_sigaction = fault, .sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK};
  really_handle(SIGSEGV, &action, NULL);
  really_handle(SIGBUS, &action, NULL);
}
