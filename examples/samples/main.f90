program main
  integer :: i, total
  total = 0
  do i = 1, 10 + command_argument_count()
    total = total + square(i)
  end do
  print '(i0)', total
contains
  integer function square(x)
    integer, intent(in) :: x
    square = x * x
  end function
end program
