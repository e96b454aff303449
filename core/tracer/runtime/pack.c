// Packing a draft into a slot: the stretches that repeat with fixed strides are
// left out. trace/stretch.go finds those without strides.
#include <stddef.h>
#include <string.h>

enum { LEAST_PROBE_GAP = 16, MOST_PROBE_GAP = 4096, OP_MASK = (1 << OP_BITS) - 1 };

typedef uint64_t two_events __attribute__((vector_size(16), aligned(8)));

// Whether the next draft is sure to fit.
static int has_room(uint64_t state) {
  return state % ONE_GAP + DRAFT_EVENTS <= SLOT_EVENTS && state / ONE_GAP + DRAFT_EVENTS / MIN_REPEATS <= SLOT_GAPS;
}

static int same_ops(const uint64_t *events, size_t period) {
  for (size_t i = 0; i < period; i++)
    if ((events[i] ^ events[i + period]) & OP_MASK) return 0;
  return 1;
}

static int is_even(const uint64_t *first, size_t period) { return first[0] + first[2 * period] == 2 * first[period]; }

// Where the first event lies that does not carry on evenly from the two periods before it.
static size_t even_until(const uint64_t *events, size_t count, size_t period) {
  size_t i = 0;
  for (; i + 2 * period + 16 <= count; i += 16) {
    const two_events *a = (const two_events *)(events + i), *b = (const two_events *)(events + i + period), *c = (const two_events *)(events + i + 2 * period);
#define UNEVEN(k) (a[k] + c[k] - b[k] - b[k])
    two_events uneven = UNEVEN(0) | UNEVEN(1) | UNEVEN(2) | UNEVEN(3) | UNEVEN(4) | UNEVEN(5) | UNEVEN(6) | UNEVEN(7);
    if (uneven[0] | uneven[1]) break;
  }
  while (i + 2 * period < count && is_even(events + i, period)) i++;
  return i + 2 * period;
}

static uint64_t keep(struct slot *slot, uint64_t state, const uint64_t *events, size_t count) {
  memcpy(slot->events + state % ONE_GAP, events, count * sizeof *events);
  return state + count;
}

// Returns the slot's new state. Probes thin out while they find nothing.
static uint64_t pack(struct slot *slot, uint64_t state, const uint64_t *events, size_t count) {
  static size_t probe_gap;
  size_t kept = 0;
  for (size_t probe = 0; probe < count;) {
    for (size_t period = 1; period <= MAX_PERIOD && probe + 2 * period <= count; period++) {
      if (!same_ops(events + probe, period)) continue;
      size_t start = probe, end = probe + even_until(events + probe, count - probe, period);
      while (start > kept && is_even(events + start - 1, period)) start--;
      if (end - start < MIN_REPEATS * period) continue;
      state = keep(slot, state, events + kept, start + 2 * period - kept);
      slot->gaps[state / ONE_GAP] = (struct gap){state % ONE_GAP, period, end - start - 2 * period};
      state += ONE_GAP, probe = kept = end, probe_gap = 0;
      break;
    }
    probe_gap += probe_gap < MOST_PROBE_GAP ? probe_gap / 2 + LEAST_PROBE_GAP : 0;
    probe += probe_gap;
  }
  return keep(slot, state, events + kept, count - kept);
}
