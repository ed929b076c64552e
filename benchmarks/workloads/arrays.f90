! Array expressions, linear algebra, complex numbers, polymorphism and strings.
! Prints the same on every run; the argument scales the work.

module shapes
  use iso_fortran_env, only: real64
  implicit none

  type, abstract :: figure
  contains
    procedure(measure), deferred :: area
  end type

  abstract interface
    pure real(real64) function measure(self)
      import :: figure, real64
      class(figure), intent(in) :: self
    end function
  end interface

  type, extends(figure) :: square
    real(real64) :: side
  contains
    procedure :: area => square_area
  end type

  type, extends(figure) :: polygon
    real(real64), allocatable :: x(:), y(:)
  contains
    procedure :: area => polygon_area
  end type

contains

  pure real(real64) function square_area(self)
    class(square), intent(in) :: self
    square_area = self%side**2
  end function

  pure real(real64) function polygon_area(self)
    class(polygon), intent(in) :: self
    polygon_area = abs(sum(self%x*cshift(self%y, 1) - self%y*cshift(self%x, 1)))/2
  end function
end module

program arrays
  use iso_fortran_env, only: int64, real64
  use shapes
  implicit none
  integer(int64) :: state = 1
  integer :: rounds, round
  character(16) :: argument

  rounds = 1
  if (command_argument_count() > 0) then
    call get_command_argument(1, argument)
    read (argument, *) rounds
  end if
  do round = 1, rounds
    call diffuse(96, 200)
    call solve(120)
    call transform(4096)
    call order(20000)
    call figures(3000)
  end do

contains

  integer function below(bound)
    integer, intent(in) :: bound
    state = mod(state*48271, 2147483647_int64)
    below = int(mod(state, int(bound, int64)))
  end function

  subroutine fill(values, count)
    integer, intent(in) :: count
    real(real64), intent(out) :: values(count)
    integer :: i
    do i = 1, count
      values(i) = below(2001) - 1000
    end do
  end subroutine

  subroutine diffuse(n, steps)
    integer, intent(in) :: n, steps
    real(real64) :: heat(0:n + 1, 0:n + 1)
    integer :: step
    call fill(heat, size(heat))
    do step = 1, steps
      heat(1:n, 1:n) = (heat(:n - 1, 1:n) + heat(2:, 1:n) + heat(1:n, :n - 1) + heat(1:n, 2:))/4
      where (heat < -20) heat = heat/2
    end do
    print '(a, 2f16.5, 3i6)', 'diffuse', sum(heat), maxval(heat(2:n:3, n:2:-2)), &
      maxloc(heat(1:n, 1:n)), count(heat > 10)
  end subroutine

  ! Gaussian elimination with pivoting, on a system whose answer is known.
  subroutine solve(n)
    integer, intent(in) :: n
    real(real64), allocatable :: a(:, :), x(:), answer(:)
    integer :: i, j, pivot
    allocate (a(n, n + 1), x(n), answer(n))
    call fill(a, size(a))
    call fill(answer, n)
    a(:, n + 1) = matmul(a(:, :n), answer)
    do i = 1, n
      pivot = i - 1 + maxloc(abs(a(i:, i)), 1)
      if (pivot /= i) a([i, pivot], :) = a([pivot, i], :)
      do concurrent(j=i + 1:n + 1)
        a(i + 1:, j) = a(i + 1:, j) - a(i + 1:, i)*(a(i, j)/a(i, i))
      end do
    end do
    do i = n, 1, -1
      x(i) = (a(i, n + 1) - dot_product(a(i, i + 1:n), x(i + 1:)))/a(i, i)
    end do
    if (any(abs(x - answer) > 1d-5)) error stop 'wrong solution'
    print '(a, i10, es16.7)', 'solve', sum(nint(x)), a(n, n)
  end subroutine

  recursive function fourier(signal) result(spectrum)
    complex(real64), intent(in) :: signal(:)
    complex(real64) :: spectrum(size(signal)), even(size(signal)/2), odd(size(signal)/2)
    integer :: k, n
    n = size(signal)
    spectrum = signal
    if (n == 1) return
    even = fourier(signal(1::2))
    odd = fourier(signal(2::2))*[(exp(cmplx(0, -8*atan(1d0)*k/n, real64)), k=0, n/2 - 1)]
    spectrum = [even + odd, even - odd]
  end function

  subroutine transform(n)
    integer, intent(in) :: n
    real(real64) :: signal(n)
    complex(real64) :: spectrum(n)
    call fill(signal, n)
    spectrum = fourier(cmplx(signal, kind=real64))
    if (any(abs(conjg(fourier(conjg(spectrum)))/n - signal) > 1d-6)) error stop 'wrong inverse'
    print '(a, 2f16.4, i6)', 'transform', spectrum(7), maxloc(abs(spectrum(:n/2)))
  end subroutine

  recursive function sorted(items) result(ordered)
    integer, intent(in) :: items(:)
    integer, allocatable :: ordered(:)
    ordered = items
    if (size(items) < 2) return
    associate (pivot => items(1))
      ordered = [sorted(pack(items, items < pivot)), pack(items, items == pivot), &
                 sorted(pack(items, items > pivot))]
    end associate
  end function

  subroutine order(n)
    integer, intent(in) :: n
    integer :: items(n), i
    do i = 1, n
      items(i) = below(100000)
    end do
    items = sorted(items)
    if (any(items(2:) < items(:n - 1))) error stop 'wrong order'
    print '(a, 3i10)', 'order', items(n/2), iparity(ishftc(items, 5, 20)), sum(popcnt(items))
  end subroutine

  subroutine figures(n)
    integer, intent(in) :: n
    class(figure), allocatable :: item
    character(:), allocatable :: kinds
    real(real64) :: corners(6, 2), total
    integer :: i
    kinds = ''
    total = 0
    do i = 1, n
      call fill(corners, size(corners))
      if (below(3) == 0) then
        allocate (item, source=square(corners(1, 1)))
      else
        allocate (item, source=polygon(corners(:, 1), corners(:, 2)))
      end if
      total = total + item%area()
      select type (item)
      type is (polygon)
        kinds = kinds//achar(iachar('0') + count(item%x > 0))
      class default
        kinds = kinds//'s'
      end select
      deallocate (item)
    end do
    print '(a, f16.1, 2i6, 1x, a)', 'figures', total, index(kinds, 'sss'), scan(kinds, '06', back=.true.), kinds(:24)
  end subroutine
end program
