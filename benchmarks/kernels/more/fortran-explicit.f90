! A matrix product over arrays of explicit shape.

include '../harness/harness.f90'

module kernels
  implicit none
contains
  subroutine kernel(n, a, b, c)
    integer, intent(in) :: n
    real(8), intent(in) :: a(n, n), b(n, n)
    real(8), intent(inout) :: c(n, n)
    integer :: i, j, k
    do i = 1, n
      do j = 1, n
        do k = 1, n
          c(i, j) = c(i, j) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end subroutine
end module

subroutine prepare() bind(c)
  use harness
  call allocate_matrices(600)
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
  call kernel(order, a, b, c)
end subroutine
