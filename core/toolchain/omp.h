// OpenMP's routines as one thread sees them. Programs with pragmas are traced in sequence.
#ifndef HEADROOM_OMP_H
#define HEADROOM_OMP_H
#include <sys/time.h>

#define HEADROOM_OMP static __inline__ __attribute__((always_inline, nodebug, unused))
typedef struct { int unused; } omp_lock_t;
typedef struct { int unused; } omp_nest_lock_t;
typedef enum { omp_sched_static = 1, omp_sched_dynamic, omp_sched_guided, omp_sched_auto } omp_sched_t;

HEADROOM_OMP int omp_get_thread_num(void) { return 0; }
HEADROOM_OMP int omp_get_num_threads(void) { return 1; }
HEADROOM_OMP int omp_get_max_threads(void) { return 1; }
HEADROOM_OMP int omp_get_thread_limit(void) { return 1; }
HEADROOM_OMP int omp_get_num_procs(void) { return 1; }
HEADROOM_OMP int omp_get_team_num(void) { return 0; }
HEADROOM_OMP int omp_get_num_teams(void) { return 1; }
HEADROOM_OMP int omp_get_level(void) { return 0; }
HEADROOM_OMP int omp_in_parallel(void) { return 0; }
HEADROOM_OMP int omp_get_dynamic(void) { return 0; }
HEADROOM_OMP int omp_get_nested(void) { return 0; }
HEADROOM_OMP void omp_set_num_threads(int count) {}
HEADROOM_OMP void omp_set_dynamic(int on) {}
HEADROOM_OMP void omp_set_nested(int on) {}
HEADROOM_OMP void omp_set_max_active_levels(int levels) {}
HEADROOM_OMP void omp_set_schedule(omp_sched_t kind, int chunk) {}
HEADROOM_OMP void omp_init_lock(omp_lock_t *lock) {}
HEADROOM_OMP void omp_destroy_lock(omp_lock_t *lock) {}
HEADROOM_OMP void omp_set_lock(omp_lock_t *lock) {}
HEADROOM_OMP void omp_unset_lock(omp_lock_t *lock) {}
HEADROOM_OMP int omp_test_lock(omp_lock_t *lock) { return 1; }
HEADROOM_OMP void omp_init_nest_lock(omp_nest_lock_t *lock) {}
HEADROOM_OMP void omp_destroy_nest_lock(omp_nest_lock_t *lock) {}
HEADROOM_OMP void omp_set_nest_lock(omp_nest_lock_t *lock) {}
HEADROOM_OMP void omp_unset_nest_lock(omp_nest_lock_t *lock) {}
HEADROOM_OMP double omp_get_wtick(void) { return 1.0e-6; }

HEADROOM_OMP double omp_get_wtime(void) {
  struct timeval now;
  gettimeofday(&now, 0);
  return now.tv_sec + now.tv_usec * 1e-6;
}
#endif
