! Strides come from descriptors. The second call passes sections that skip and run backwards.

include '../../benchmarks/kernels/harness/harness.f90'

module kernels
  implicit none
contains
  subroutine kernel(a, b)
    real(8), intent(inout) :: a(:, :)
    real(8), intent(in) :: b(:, :)
    integer :: i, j
    do i = 1, size(a, 1)
      do j = 1, size(a, 2)
        a(i, j) = a(i, j) + b(i, j)
      end do
    end do
  end subroutine
end module

subroutine prepare() bind(c)
  use harness
  call allocate_matrices(2000)
end subroutine

subroutine call_kernel(arguments) bind(c, name='call')
  use harness
  use kernels
  type(c_ptr) :: arguments(3)
  real(c_double), pointer, contiguous :: a(:, :), b(:, :), c(:, :)
  call view(arguments(1), a)
  call view(arguments(2), b)
  call view(arguments(3), c)
  !dir$ noinline
  call kernel(a, b)
  !dir$ noinline
  call kernel(c(1:order:2, :), a(order:1:-1, order:1:-1))
end subroutine
