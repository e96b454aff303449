! Marks as in verdicts.c.
module kernels
  implicit none
  real(8), allocatable :: work(:)
contains
  subroutine axpy(n, a, x, y)
    integer :: n, i
    real(8) :: a, x(n), y(:)
    do i = 1, n                       ! doall
      y(i) = y(i) + a * x(i)
    end do
  end subroutine
  real(8) function half(v)
    real(8) :: v
    half = v / 2
  end function
  subroutine unusual(x, next)
    real(8) :: x(20), total, last
    real(8), allocatable :: grown(:)
    complex(8) :: z, bins(2)
    character(4) :: names(20)
    integer :: i, k, calls, next
    common /state/ total, last, k, calls
    z = 0; bins = 0; grown = [1d0]
    do k = 1, 20                      ! reduction private(last) reduction(+:calls) reduction(+:total)
      last = x(k)
      total = total + last
      calls = calls + 1
    end do
    do i = 1, 20                      ! doacross flow:1
      next = next + 1
      x(next) = i
    end do
    do i = 1, 20                      ! reduction reduction(+:bins) reduction(+:z)
      z = z + cmplx(x(i), i, 8)
      bins(mod(i, 2) + 1) = bins(mod(i, 2) + 1) - x(i)
    end do
    do i = 1, 20                      ! doacross flow:1
      bins(1) = conjg(bins(1)) + z
    end do
    do i = 1, 20                      ! doacross flow:1
      grown = [grown, x(i)]
    end do
    do i = 1, 19                      ! doacross flow:1
      if (i == 1) grown = x(1:1)
      grown = x(1:size(grown) + 1)
    end do
    do i = 1, 20                      ! doall
      block
        real(8) :: twice
        twice = 2 * half(real(i, 8))
        write (names(i), '(i4)') nint(twice)
        call axpy(i / 30, 1d0, x, x)
      end block
    end do
    do i = 1, 20                      ! doall
      block
        real(8) :: pair(2)
        pair = [x(i), 1d0]
        call axpy(2, 1d0, [1d0, 2d0], pair)
        x(i) = pair(1)
      end block
    end do
  end subroutine
end module

program main
  use kernels
  implicit none
  real(8) :: grid(20, 20), x(20), y(20), s, t, top
  integer :: i, j, k
  allocate(work(20))
  grid = 1; x = 2; y = 0; s = 0; top = 0
  call axpy(20, 3d0, x, y)
  do j = 1, 20                        ! doall private(i)
    do i = 3, 20                      ! doacross flow:2
      grid(i, j) = grid(i - 2, j) + j
    end do
  end do
  do i = 1, 20                        ! reduction private(t) reduction(+:s) reduction(max:top)
    t = half(x(i) + i)
    s = s + t
    top = max(top, t)
  end do
  do j = 2, 20                        ! doacross flow:1
    grid(:, j) = grid(:, j - 1)
  end do
  do i = 2, 20                        ! doacross flow:1
    x(i) = sum(x(1:i - 1))
  end do
  do i = 1, 20                        ! doall
    y(i) = sum(grid(i, :)) + dot_product(grid(i, :), x)
    grid(i, :) = 2 * grid(i, :)
  end do
  do j = 1, 20                        ! rename private(work)
    work(:) = grid(:, j)
    y(j) = maxval(work)
  end do
  do k = 1, 20                        ! doall
    call axpy(k, 1d0, x, grid(:, k))
  end do
  do k = 1, 20                        ! doall
    call axpy(k, 1d0, x, grid(:, k))
    if (grid(1, k) < 0) stop
  end do
  do i = 1, 20                        ! doall
    call axpy(20, 1d0, grid(i, :), grid(i, :))
  end do
  k = 0
  call unusual(y, k)
  i = 1
  do while (i < 20)                   ! doacross flow:1
    i = 2 * i
  end do
  do j = 1, 3                         ! doacross flow:1
    print *, y(j), s, top
  end do
end program
