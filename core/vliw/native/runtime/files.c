// The runtime's journal of the files that the program changes. Before the first change
// to a file, its name and its old state become an entry, which files.go reads.
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

// The old contents follow an entry. The mode is 0 if there was no such file.
struct entry { uint64_t mode, modified; char path[MAX_PATH]; };

// journal is a folder, and journal_began the time, by the clock of files, at which the run began.
static const char *journal;
static uint64_t journal_began;

// REAL is the C library's function, which the program's calls reach through the one of that name below.
#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static uint64_t modified(const struct stat *file) { return file->st_mtim.tv_sec * UINT64_C(1000000000) + file->st_mtim.tv_nsec; }

static void begin_journal(const char *folder) {
  struct stat results;
  if (fstat(RESULTS_FD, &results)) return;
  journal = folder;
  journal_began = modified(&results);
}

// A file that has changed in this run is in the journal already, or else its old state is not known.
static int can_put_back(const struct stat *file) {
  return S_ISREG(file->st_mode) && file->st_size <= MAX_FILE && modified(file) < journal_began;
}

static int describe(const char *path, struct entry *e) {
  char folder[MAX_PATH] = "";
  if (path[0] != '/' && !getcwd(folder, sizeof folder)) return 0;
  if (snprintf(e->path, sizeof e->path, "%s%s%s", folder, *folder ? "/" : "", path) >= sizeof e->path) return 0;
  if (!strncmp(e->path, "/proc/", 6) || !strncmp(e->path, "/sys/", 5)) return 0;
  struct stat file;
  if (fstatat(AT_FDCWD, path, &file, AT_SYMLINK_NOFOLLOW)) return errno == ENOENT;
  if (fstatat(AT_FDCWD, path, &file, 0) || !can_put_back(&file)) return 0;
  e->mode = file.st_mode;
  e->modified = modified(&file);
  return 1;
}

static int copy_contents(const char *path, int to) {
  char block[8192];
  int from = REAL(open)(path, O_RDONLY);
  ssize_t got;
  for (off_t at = 0; (got = pread(from, block, sizeof block, at)) > 0; at += got)
    if (pwrite(to, block, got, sizeof(struct entry) + at) != got) break;
  close(from);
  return got == 0;
}

// The entry itself is written last, so one that was cut short has no path.
static void write_entry(const struct entry *e) {
  uint64_t hash = 0;
  for (const char *c = e->path; *c; c++) hash = mix(hash + (unsigned char)*c);
  char name[MAX_PATH + 20];
  snprintf(name, sizeof name, "%s/%llx", journal, (unsigned long long)hash);
  int to = REAL(open)(name, O_WRONLY | O_CREAT | O_EXCL, 0600);
  if (to < 0) return;
  if (!e->mode || copy_contents(e->path, to)) pwrite(to, e, sizeof *e, 0);
  close(to);
}

static const char *changing(const char *path) {
  int before = errno;
  struct entry e = {0};
  if (journal && path && describe(path, &e)) write_entry(&e);
  errno = before;
  return path;
}

static const char *as_stream(const char *path, const char *how) { return how[0] != 'r' || strchr(how, '+') ? changing(path) : path; }
static const char *with_flags(const char *path, int flags) { return (flags & O_ACCMODE) != O_RDONLY ? changing(path) : path; }

// The flags say whether a mode follows. If none does, what is read in its place goes unused.
#define MODE_AFTER(flags) ({ va_list rest; va_start(rest, flags); int mode = va_arg(rest, int); va_end(rest); mode; })

#define WEAK __attribute__((weak))
WEAK FILE *fopen(const char *path, const char *how) { return REAL(fopen)(as_stream(path, how), how); }
WEAK FILE *freopen(const char *path, const char *how, FILE *stream) { return REAL(freopen)(as_stream(path, how), how, stream); }
WEAK int open(const char *path, int flags, ...) { return REAL(open)(with_flags(path, flags), flags, MODE_AFTER(flags)); }
WEAK int creat(const char *path, mode_t mode) { return REAL(creat)(changing(path), mode); }
WEAK int rename(const char *from, const char *to) { return REAL(rename)(changing(from), changing(to)); }
WEAK int remove(const char *path) { return REAL(remove)(changing(path)); }
WEAK int unlink(const char *path) { return REAL(unlink)(changing(path)); }
#ifdef __GLIBC__
WEAK FILE *fopen64(const char *path, const char *how) { return REAL(fopen64)(as_stream(path, how), how); }
WEAK FILE *freopen64(const char *path, const char *how, FILE *stream) { return REAL(freopen64)(as_stream(path, how), how, stream); }
WEAK int open64(const char *path, int flags, ...) { return REAL(open64)(with_flags(path, flags), flags, MODE_AFTER(flags)); }
#endif
