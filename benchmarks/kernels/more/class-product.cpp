/* A product of matrices that are a class over std::vector. */

#define SIZES(X) X(n, 600) X(m, 700) X(p, 650)
#include "../kernel.h"

#include <vector>

class Matrix {
public:
    Matrix(size_t rows, size_t columns) : rows_(rows), columns_(columns), data_(rows * columns) {}
    size_t rows() const { return rows_; }
    size_t columns() const { return columns_; }
    double &operator()(size_t i, size_t j) { return data_[i * columns_ + j]; }
    double operator()(size_t i, size_t j) const { return data_[i * columns_ + j]; }
    double *data() { return data_.data(); }

private:
    size_t rows_, columns_;
    std::vector<double> data_;
};

extern "C" KERNEL void kernel(Matrix &c, const Matrix &a, const Matrix &b) {
    for (size_t i = 0; i < c.rows(); i++)
        for (size_t j = 0; j < c.columns(); j++)
            for (size_t k = 0; k < a.columns(); k++) c(i, j) += a(i, k) * b(k, j);
}

static void matrix(const char *name, int rows, int columns) {
    auto *made = new Matrix(rows, columns);
    adopt(name, DOUBLES, rows * columns, made->data());
    pass_argument(made);
}

static void allocate() {
    matrix("c", n, m);
    matrix(nullptr, n, p);
    matrix(nullptr, p, m);
}

void call(void **a) { kernel(*(Matrix *)a[0], *(Matrix *)a[1], *(Matrix *)a[2]); }
