// Functions on which an optimizer leans on attributes, metadata and the library.
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct pair { int count; float weight; struct pair *next; };
struct big { long words[6]; };
extern int total;
void touch(void *), effect(void);
int peek(const int *) __attribute__((pure));
int square(int) __attribute__((const));
struct big produce(int);
void consume(struct big);

int types_differ(int *i, float *f) { *i = 1; *f = 2; return *i; }
int restricted(int *restrict p, int *q) { *p = 1; *q = 2; effect(); return *p; }
void overwritten(int *p, int *q) { *p = 1; *q = 2; *p = 3; }
int kept_from_callee(int x) { int seen = x, unseen = x; touch(&seen); return seen + unseen; }
void promoted(int *restrict p, int n) { for (int i = 0; i < n; i++) total += p[i]; }
int hoisted(int *p, int n, int k) { int s = 0; for (int i = 0; i < n; i++) s ^= peek(p) ^ square(k) ^ i; return s; }
int merged(int *p) { int unseen = peek(p); return unseen == peek(p); }
void cleared(int *p, int n) { for (int i = 0; i < n; i++) p[i] = 0; }
void copied(long *restrict to, long *from, int n) { for (int i = 0; i < n; i++) to[i] = from[i]; }
long measured(const char *s) { long n = 0; while (s[n]) n++; return n; }
void scaled(float *y, float *x, float a, int n) { for (int i = 0; i < n; i++) y[i] += a * x[i]; }
unsigned summed(unsigned *p, int n) { unsigned s = 0; for (int i = 0; i < n; i++) s += p[i]; return s; }
void packed(int *restrict a, int *b) { a[0] = b[0] ^ 1; a[1] = b[1] ^ 2; a[2] = b[2] ^ 3; a[3] = b[3] ^ 4; }
int never_allocated(int x) { int *p = malloc(8); p[1] = x; int y = p[1]; free(p); return y; }
void *zeroed(unsigned char n) { void *p = malloc(n); if (p) memset(p, 0, n); return p; }
void dead_before_free(int *p) { *p = 7; free(p); }
int compared(const char *a, const char *b) { return memcmp(a, b, 1) + (strcmp(a, "") == 0); }
void built_in_place(struct big *restrict out) { struct big made = produce(1); *out = made; }
void passed_on(struct big *in) { struct big copy = *in; consume(copy); }
int walked(struct pair *p) { int n = 0; for (int i = 0; p && i < 5; p = p->next, i++) n ^= p->count; return n; }
unsigned factorial(unsigned char n) { return n < 2 ? 1 : n * factorial(n - 1); }
double squared(double x) { return pow(x, 2) + fabs(x); }
static void release(int *p) { total = *p; }
void unwound(int x) { int held __attribute__((cleanup(release))) = x; effect(); held++; effect(); }
void *pool(long) __attribute__((malloc, alloc_size(1), returns_nonnull));
int pooled(int n) { char *p = pool(64); touch(p); int s = 0; while (n-- > 0) s ^= p[63]; return s; }
void never_seen(void) { char *p = pool(64); *p = 1; }
int assembled(int x) { int y = x; __asm__ volatile("" ::: "memory"); return y; }
