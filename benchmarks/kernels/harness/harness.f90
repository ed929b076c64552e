! harness.h for Fortran, with square matrices of one order only. A kernel includes this file.
module harness
  use iso_c_binding
  implicit none
  integer(c_int) :: order

  interface
    integer(c_int) function runtime_size(position, large) bind(c)
      import
      integer(c_int), value :: position, large
    end function
    type(c_ptr) function output(name, element, count) bind(c)
      import
      type(c_ptr), value :: name
      integer(c_int), value :: element
      integer(c_long), value :: count
    end function
  end interface

contains

  ! Makes three matrices, and hashes them together.
  subroutine allocate_matrices(large)
    integer(c_int), intent(in) :: large
    character(kind=c_char, len=4), target, save :: name = 'ABC' // c_null_char
    type(c_ptr) :: matrix
    integer :: position
    order = runtime_size(0, large)
    do position = 1, 3
      matrix = output(c_loc(name), 0, int(order, c_long)**2)
    end do
  end subroutine

  subroutine view(argument, matrix)
    type(c_ptr), intent(in) :: argument
    real(c_double), pointer, contiguous, intent(out) :: matrix(:, :)
    call c_f_pointer(argument, matrix, [order, order])
  end subroutine
end module
