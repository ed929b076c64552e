/* Leapfrog steps of the wave equation, in a class template whose grids are std::vectors. */

#define SIZES(X) X(steps, 200) X(n, 1200)
#include "../kernel.h"

#include <vector>

template <typename T> struct Membrane {
    int side;
    std::vector<T> height, velocity;

    explicit Membrane(int side) : side(side), height(side * side), velocity(side * side) {}
    T &at(int y, int x) { return height[y * side + x]; }

    void step(T dt) {
        for (int y = 1; y < side - 1; ++y)
            for (int x = 1; x < side - 1; ++x) {
                T around = at(y - 1, x) + at(y + 1, x) + at(y, x - 1) + at(y, x + 1);
                velocity[y * side + x] += dt * (around - 4 * at(y, x));
            }
        for (int y = 1; y < side - 1; ++y)
            for (int x = 1; x < side - 1; ++x) at(y, x) += dt * velocity[y * side + x];
    }
};

extern "C" KERNEL void kernel(Membrane<float> &membrane, int count) {
    for (int t = 0; t < count; ++t) membrane.step(0.25f);
}

static void allocate() {
    auto *membrane = new Membrane<float>(n);
    adopt("height", FLOATS, n * n, membrane->height.data());
    adopt("velocity", FLOATS, n * n, membrane->velocity.data());
    pass_argument(membrane);
}

void call(void **a) { kernel(*(Membrane<float> *)a[0], steps); }
