// Modelled library calls, with the null pointers and edge sizes that they allow.
#define _GNU_SOURCE
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int (*compare)(const char *, const char *) = strcmp;
static int by_text(const void *a, const void *b) { return compare(*(char **)a, *(char **)b); }

static void report(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vprintf(format, arguments);
  va_end(arguments);
}

int main(void) {
  char text[64] = "pear,fig,,apple", *words[4], *rest = text, *end, unended[3] = {'a', 'b', 'c'}, *made, *line = 0;
  int count = 0, used, exponent;
  size_t room = 0;
  for (char *word; (word = strsep(&rest, ","));) words[count++] = strndup(word, 4);
  qsort(words, count, sizeof *words, by_text);
  for (int i = 0; i < count; i++) report("%-*s|%.2s|%Lg|%c%%|", 6, words[i], unended, 1.5L, 'x'), free(words[i]);
  printf("%2$s %1$d\n", 1, "numbered");
  printf("%d %d %p %p\n", snprintf(0, 0, "%d", 1234), compare == strcmp, strchr(text, 'z'), strstr(text, "zz"));
  errno = 0;
  long huge = strtol("99999999999999999999x", &end, 10);
  printf("%ld %s %d %zu\n", huge, end, errno == ERANGE, strnlen(unended, 3));
  count = sscanf("12 abc]d 2.5", "%*d %[]a-c]%n%ms %lf", text, &used, &made, &(double){0});
  printf("%d %s %d %s %d\n", count, text, used, made, sscanf("", "%d", &used));
  strncat(strcat(strncpy(text, made, 8), "-"), unended, 3);
  made = realloc(realloc(made, 1 << 20), 0);
  free(0);
  FILE *file = tmpfile();
  fprintf(file, "%s\n%g", text, frexp(48, &exponent));
  rewind(file);
  while (getline(&line, &room, file) > 0) fputs(line, stdout);
  printf(" %d %p\n", exponent, fgets(text, 9, file));
  return fclose(file);
}
