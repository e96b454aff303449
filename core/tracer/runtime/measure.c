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

enum { MOST_ARGUMENTS = 64 };

// Arguments are numbered from 1: as the format says with 2$, or else in turn.
static int argument_number(struct format *f) {
  const char *start = f->next;
  int written = number(f);
  if (written && take(f, "$")) return written;
  f->next = start;
  return 0;
}

static int star(struct format *f, int *used) {
  if (!take(f, "*")) return 0;
  int written = argument_number(f);
  return written ? written : ++*used;
}

struct conversion { int letter, size, argument, precision, precision_argument; };

static struct conversion print_conversion(struct format *f, int *used) {
  struct conversion c = {.argument = argument_number(f), .precision = -1};
  while (take(f, "-+ #0'")) {}
  if (!star(f, used)) number(f);
  if (take(f, ".") && !(c.precision_argument = star(f, used))) c.precision = number(f);
  c.size = integer_size(f);
  c.letter = take(f, "diouxXcCpSsnaAeEfFgG");
  if (c.letter && !c.argument) c.argument = ++*used;
  return c;
}

// One pass over the format learns each argument's type, and a second one follows the pointers.
void __headroom_vprintf(int first_op, int operands, const char *text, va_list original) {
  struct format f = open_format(first_op, operands, text), again = f;
  int float_size[MOST_ARGUMENTS] = {0}, used = 0, count = 0;
  while (next_conversion(&f)) {
    struct conversion c = print_conversion(&f, &used);
    if (c.argument < MOST_ARGUMENTS && (c.letter | 32) >= 'a' && (c.letter | 32) <= 'g' && (c.letter | 32) != 'c' && c.letter != 'd') float_size[c.argument] = c.size;
    if (c.argument > count) count = c.argument;
    if (c.precision_argument > count) count = c.precision_argument;
  }
  uint64_t word[MOST_ARGUMENTS] = {0};
  va_list arguments;
  va_copy(arguments, original);
  for (int i = 1; i <= count && i < MOST_ARGUMENTS; i++)
    if (float_size[i] == 16) (void)va_arg(arguments, long double);
    else if (float_size[i]) (void)va_arg(arguments, double);
    else word[i] = va_arg(arguments, uint64_t); // each takes a whole word on the supported systems
  va_end(arguments);
  for (f = again, used = 0; next_conversion(&f);) {
    struct conversion c = print_conversion(&f, &used);
    if (c.argument >= MOST_ARGUMENTS || c.precision_argument >= MOST_ARGUMENTS) continue;
    if (c.precision_argument) c.precision = (int)word[c.precision_argument];
    f.operand = c.argument;
    if (c.letter == 's') __headroom_range(read_op(&f), word[c.argument], __headroom_string((const char *)word[c.argument], c.precision));
    if (c.letter == 'n') __headroom_range(read_op(&f) + 1, word[c.argument], c.size);
  }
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
