// RUN: clang -w %s -lm -o native && { printf '12 0x1f word 2.5\nrest\n' | ./native one > expected; test $? = 7; }
// RUN: clang -w -S -emit-llvm %s -o plain.ll && clang -w -O2 -S -emit-llvm %s -o optimized.ll
// RUN: for ll in *.ll; do printf '12 0x1f word 2.5\nrest\n' | lapidary run $ll one > printed; test $? = 7 && diff expected printed || exit; done
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct wide { long parts[4]; };
static jmp_buf resume;

static void formats(void) {
  printf("%d|%5d|%-5d|%05d|%+d|% d|%.3d|%.0d|%u|%hhd|%lld\n", -1, 2, 3, -4, 5, 6, 7, 0, -8, 200, 1LL << 62);
  printf("%x|%#X|%#o|%zu|%c|%3c|%s|%.2s|%-6s|%*d|%%\n", 255, 255, 8, sizeof(long), 'a', 'b', "s", "long", "l", -4, 1);
  double numbers[] = {0, -0.0, 0.5, 2.5, 1e-5, 123456.789, 999999.5, 1e100, INFINITY};
  for (int i = 0; i < 9; i++) {
    double x = numbers[i];
    printf("%f|%.0f|%e|%g|%#.3G|%+010.2f|%a|%.17g|%Lg\n", x, x, x, x, x, x, x, x, (long double)x);
  }
  char small[6];
  printf("%d %s\n", snprintf(small, sizeof small, "%s-%d", "abc", 1234), small);
}

static void variadic(const char *format, ...) {
  va_list list, copy;
  va_start(list, format);
  va_copy(copy, list);
  vprintf(format, copy);
  int whole = va_arg(list, int);
  double real = va_arg(list, double);
  printf(" %d %g %ld\n", whole, real, va_arg(list, struct wide).parts[3]);
}

static void strings(const char *word) {
  char text[32], *end;
  strcat(strcpy(text, word), ", two");
  strncat(text, "three", 2);
  memmove(text + 1, text, 4);
  printf("%s %zu %s %s %s %zu %zu\n", text, strlen(text), strchr(text, 't'), strrchr(text, 't'),
         strstr(text, "wo"), strspn(text, "no"), strcspn(text, "w"));
  printf("%d %d %d\n", strcmp(word, "onf") < 0, strncmp(word, "onf", 2), memcmp(word, "oa", 2) > 0);
  printf("%d %d %c\n", !!isalpha(*word), !!isdigit(*word), toupper(*word));
  long parsed = strtol(" -0x1Az", &end, 0);
  printf("%ld %s %d %g\n", parsed, end, atoi("42abc"), strtod("1.5e3x", 0));
  parsed = strtol("99999999999999999999", 0, 10);
  printf("%ld %d\n", parsed, errno == ERANGE);
  int first, second;
  double real;
  int count = scanf("%d %i %s %lf ", &first, &second, text, &real);
  printf("%d %d %d %s %g\n", count, first, second, text, real);
  fputs(fgets(text, sizeof text, stdin), stdout);
  printf("%d %d\n", getchar(), sscanf("5,x", "%d,%d", &first, &second));
}

static int compare(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static void heap(void) {
  int *numbers = realloc(calloc(3, sizeof(int)), 13 * sizeof(int));
  srand(5);
  for (int i = 3; i < 13; i++) numbers[i] = rand() % 100;
  int key = numbers[7];
  qsort(numbers, 13, sizeof(int), compare);
  for (int i = 0; i < 13; i++) printf("%d ", numbers[i]);
  printf("%d\n", *(int *)bsearch(&key, numbers, 13, sizeof(int), compare));
  free(numbers);
}

static void mathematics(double x) {
  int exponent;
  double fraction = frexp(x, &exponent);
  printf("%.9f %.9f %.9f %.5f %g %g %ld %g %d %g\n", sin(x), pow(x, 1.5), hypot(x, 2), logf(x),
         fmod(7, x), floor(-x), lround(x), fraction, exponent, ldexp(x, 3));
}

static int descend(int depth) {
  if (depth == 0) longjmp(resume, 3);
  return descend(depth - 1) + 1;
}

static void goodbye(void) { puts("goodbye"); }

int main(int argc, char **argv) {
  atexit(goodbye);
  formats();
  variadic("%d %g", 1, 2.5, (struct wide){{1, 2, 3, 4}});
  strings(argv[1]);
  heap();
  mathematics(argc + 0.5);
  if (setjmp(resume) != 3) descend(50000);
  exit(7);
}
