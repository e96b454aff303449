// What the models of library functions cannot know until the call: the sizes of
// strings and blocks, and what a format string makes of its arguments.
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#ifdef __APPLE__
#include <malloc/malloc.h>
#define malloc_usable_size malloc_size
#else
#include <malloc.h>
#endif

// These loops stand in for strnlen and its like, which a program may define, and so have traced.
uint64_t __headroom_string(const char *s, uint64_t limit) {
  uint64_t size = 0;
  while (s && size < limit && s[size++]) {}
  return size;
}

enum { AT_DIFFERENCE, AT_DIFFERENCE_OR_END, IGNORING_CASE };

uint64_t __headroom_compared(const unsigned char *a, const unsigned char *b, uint64_t limit, uint64_t mode) {
  for (uint64_t i = 0; a && b && i < limit; i++) {
    int differ = mode == IGNORING_CASE ? tolower(a[i]) != tolower(b[i]) : a[i] != b[i];
    if (differ || (mode != AT_DIFFERENCE && !a[i])) return i + 1;
  }
  return a && b ? limit : 0;
}

uint64_t __headroom_block(void *block) { return block ? malloc_usable_size(block) : 0; }
void *__headroom_pointee(void **pointer) { return pointer ? *pointer : 0; }
FILE *__headroom_stream(uint64_t descriptor) { return descriptor == 0 ? stdin : descriptor == 1 ? stdout : stderr; }

// The format and each argument after it have two ops: one that reads, then one that writes.
struct format { const char *next; int first_op, operands, operand; };

static int read_op(const struct format *f) {
  return f->first_op + 2 * (f->operand < f->operands ? f->operand : f->operands - 1);
}

static struct format open_format(int first_op, int operands, const char *text) {
  __headroom_range(first_op, (uintptr_t)text, __headroom_string(text, -1));
  return (struct format){text ? text : "", first_op, operands, 0};
}

static int next_conversion(struct format *f) {
  while (*f->next)
    if (*f->next++ == '%') {
      if (*f->next != '%') return *f->next;
      f->next++;
    }
  return 0;
}

static int take(struct format *f, const char *any) {
  for (; *any; any++)
    if (*f->next == *any) return *f->next++;
  return 0;
}

static int number(struct format *f) {
  int value = 0;
  for (int digit; (digit = take(f, "0123456789"));) value = 10 * value + digit - '0';
  return value;
}

// The size of the integer that a length modifier stands for; 16 for L.
static int integer_size(struct format *f) {
  if (take(f, "h")) return take(f, "h") ? 1 : 2;
  if (take(f, "L")) return 16;
  if (!take(f, "lqjzt")) return 4;
  take(f, "l");
  return 8;
}

void __headroom_vprintf(int first_op, int operands, const char *text, va_list original) {
  va_list arguments;
  va_copy(arguments, original);
  for (struct format f = open_format(first_op, operands, text); next_conversion(&f);) {
    int64_t precision = -1;
    while (take(&f, "-+ #0'")) {}
    if (take(&f, "*")) f.operand++, (void)va_arg(arguments, int);
    number(&f);
    if (take(&f, ".")) precision = take(&f, "*") ? (f.operand++, va_arg(arguments, int)) : number(&f);
    int size = integer_size(&f);
    if (take(&f, "m")) continue;
    f.operand++;
    if (take(&f, "s")) {
      const char *s = va_arg(arguments, const char *);
      __headroom_range(read_op(&f), (uintptr_t)s, __headroom_string(s, precision));
    } else if (take(&f, "n")) {
      __headroom_range(read_op(&f) + 1, (uintptr_t)va_arg(arguments, void *), size);
    } else if (take(&f, "aAeEfFgG")) {
      if (size == 16) (void)va_arg(arguments, long double);
      else (void)va_arg(arguments, double);
    } else if (take(&f, "diouxXcp")) {
      (void)va_arg(arguments, long); // each takes a whole word on the supported systems
    } else {
      break; // a numbered argument or an extension: the rest cannot be matched up
    }
  }
  va_end(arguments);
}

void __headroom_printf(int first_op, int operands, const char *text, ...) {
  va_list arguments;
  va_start(arguments, text);
  __headroom_vprintf(first_op, operands, text, arguments);
  va_end(arguments);
}

void __headroom_scanf(int first_op, int operands, int64_t assigned, const char *text, ...) {
  va_list arguments;
  va_start(arguments, text);
  for (struct format f = open_format(first_op, operands, text); next_conversion(&f) && f.operand + 1 < operands;) {
    int skipped = take(&f, "*"), width = number(&f), allocates = take(&f, "m");
    uint64_t size = integer_size(&f);
    int conversion = take(&f, "diouxXnpaAeEfFgGsc[");
    if (conversion == '[') {
      take(&f, "^");
      take(&f, "]");
      while (*f.next && *f.next++ != ']') {}
    }
    if (skipped) continue;
    if (!conversion || (conversion != 'n' && assigned-- <= 0)) break;
    f.operand++;
    const char *target = va_arg(arguments, const char *);
    if (allocates || conversion == 'p') size = sizeof(void *);
    else if (conversion == 's' || conversion == '[') size = __headroom_string(target, -1);
    else if (conversion == 'c') size = width ? width : 1;
    __headroom_range(read_op(&f) + 1, (uintptr_t)target, size);
  }
  va_end(arguments);
}

// A Fortran array descriptor, as ISO_Fortran_binding.h lays it out.
struct descriptor {
  char *base;
  int64_t element_bytes;
  int version;
  unsigned char rank, type, attribute, extra;
  struct { int64_t lower_bound, extent, stride; } dimensions[];
};

// Writes one range for each contiguous run of an array's elements.
static void touch_section(int op, const struct descriptor *array, const char *at, int rank, int contiguous, int64_t run) {
  if (rank == contiguous) __headroom_range(op, (uintptr_t)at, run);
  else
    for (int64_t i = 0; i < array->dimensions[rank - 1].extent; i++)
      touch_section(op, array, at + i * array->dimensions[rank - 1].stride, rank - 1, contiguous, run);
}

void __headroom_array(int op, const struct descriptor *array) {
  if (!array || !array->base) return;
  int contiguous = 0;
  int64_t run = array->element_bytes;
  for (; contiguous < array->rank && array->dimensions[contiguous].stride == run; contiguous++) run *= array->dimensions[contiguous].extent;
  touch_section(op, array, array->base, array->rank, contiguous, run);
}
