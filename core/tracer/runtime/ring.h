// The memory that a traced program shares with headroom. ring.go is the other
// side, and passes the sizes and op numbers in as macros.
#include <stdatomic.h>
#include <stdint.h>

enum { UNTRACED_THREAD = 1, UNTRACED_CHILD = 2, UNTRACED_HANDLER = 4, FILES_UNLISTED = 8 };

struct control {
  _Atomic uint64_t magic;
  _Atomic uint64_t consumed; // how many slots headroom has finished with
  _Atomic uint64_t begun;    // how many slots the program has begun
  _Atomic uint64_t flags;
  _Atomic uint64_t file_bytes;
  char files[FILE_BYTES]; // the paths that the program opened, each ended by a zero
};

struct gap { uint32_t at, period, length; };

struct slot {
  _Atomic uint64_t seal; // MAGIC ^ the slot's number in the run
  _Atomic uint64_t state;
  uint64_t events[SLOT_EVENTS];
  struct gap gaps[SLOT_GAPS];
};

struct ring {
  struct control control;
  uint64_t draft[DRAFT_EVENTS]; // its unused events are zero, so a crash loses nothing that was written
  struct slot slots[SLOTS];
};

extern _Thread_local uint64_t *__headroom_cursor, *__headroom_limit;
uint64_t *__headroom_advance(void);
void __headroom_range(int op, uint64_t address, int64_t size);
