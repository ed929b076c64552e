// RUN: clang++ %s -o native && ./native > expected
// RUN: clang++ -S -emit-llvm %s -o - | lapidary run - | diff expected -
// RUN: clang++ -O2 -S -emit-llvm %s -o - | lapidary run - | diff expected -
#include <cstdio>

struct Noisy {
  const char *name;
  ~Noisy() { std::printf("~%s\n", name); }
};
struct First { int first = 1; };
struct Second { int second = 2; virtual int value() const { return second; } };
struct Both : First, Second { Noisy noisy{"exception"}; int value() const override { return 9; } };

Noisy global{"global"};

static void fail(int how) {
  Noisy local{"local"};
  if (how == 0) throw 42;
  if (how == 1) throw Both();
  if (how == 2) throw "text";
  throw 2.5;
}

int main() {
  static Noisy once{"static"};
  for (int how = 0; how < 4; how++) {
    try {
      try {
        fail(how);
      } catch (const Second &second) {
        std::printf("again %d\n", second.value());
        throw;
      }
    } catch (int number) {
      std::printf("%d\n", number);
    } catch (First &first) {
      std::printf("%d\n", first.first);
    } catch (const char *text) {
      std::puts(text);
    } catch (...) {
      std::puts("other");
    }
  }
  delete[] new Noisy[2]{{"a"}, {"b"}};
}
