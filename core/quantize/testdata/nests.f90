! Nests in Fortran: each kind of array, and DO variables that live in memory.
module grid
  real(8), allocatable :: z(:,:,:)
  real(8) :: fixed(0:41,0:41)
contains
subroutine assumed(x)
  real(8) :: x(:,:)
  integer :: i, j
  do j = 2, size(x,2)
    do i = 2, size(x,1)
      if (x(i,j) < 0) cycle
      x(i, j) = 0.5d0*(x(i-1, j) + x(i,j-1))
    end do
  end do
  print *, i, j
end
subroutine cube(n)
  integer :: n, i, j, k
  do k = 2, n-1
    do j = 2, n-1
      do i = n-1, 2, -1
        z(i,j,k) = (z(i-1,j,k) + z(i,j+1,k-1) + z(i+1,j-1,k))/3
      end do
    end do
  end do
end
subroutine fix(n)
  do j = 1, n
    do i = 1, n
      fixed(i,j) = fixed(i+1,j-1) + fixed(1,j)*0 + 1
    end do
  end do
end
end module
subroutine fig(x, lda, n, m, s)
  integer :: n, m, i, j, lda
  real(8) :: x(0:lda, 0:*), s
  do j = 1, m
    do i = j, n, 2
      x(i, j) = 0.5d0*x(i-2, j+2) + 1
    end do
  end do
  s = i + j
end
subroutine mm(a, b, c, n, i, j, k)
  real(8) :: a(n,n), b(n,n), c(n,n), t
  do 10 j = 1, n
    do 10 i = 1, n
      t = 0
      do 20 k = 1, n
20      t = t + a(i,k)*b(k,j)
10    c(i,j) = t
end
subroutine byref(x, n)
  real(8) :: x(n,n)
  integer :: i, j
  do j = 2, n
    do i = 1, n-1
      x(i,j) = x(i+1,j-1) + i*j
    end do
  end do
  call show(i, j)
end
subroutine band(x, n)
  real(8) :: x(n,n)
  do j = 2, n
    do i = max(1, j-6), min(n, j+6)
      x(i,j) = x(i,j)/3 + j
    end do
  end do
end
subroutine show(i, j)
  print *, i, j
end
program p
  use grid
  real(8) :: x(0:42,0:42), s, a(20,20), b(20,20), c(20,20)
  x = 1.5d0; a = 2; b = 3
  allocate(z(14,14,14)); z = 1; z(1,:,:) = 7
  call fig(x(0,1), 42, 40, 30, s)
  call assumed(x)
  call cube(14)
  call fix(40)
  call mm(a, b, c, 20, i, j, k)
  call band(c, 20)
  call byref(c, 20)
  print *, s, sum(x), sum(z), sum(c), i, j, k, sum(fixed)
end
