! The marks are what plan must answer.
module state
  integer :: k, bins(4) = 0, peak = 0
contains
  subroutine note(v)
    integer :: v
    bins(mod(v, 4) + 1) = bins(mod(v, 4) + 1) &
      + v / 3
    peak = max(peak, v)
  end subroutine
  subroutine note_some(v)
    integer :: v
    if (v > 2) peak = peak + v / 3
  end subroutine
  integer function current()
    current = k / 3
  end function
end module

subroutine sums(a, n, total)
  integer :: n, a(n), total, i
  do i = 1, n !//> schedule(static) reduction(+:total)
    if (a(i) /= 0) total = total + a(i) / 3
  end do
end subroutine

subroutine described(a)
  integer :: a(400), i, j
  integer, allocatable :: work(:), counts(:)
  integer, save, target :: store(4)
  integer, save, pointer :: view(:)
  allocate(work(4), counts(4))
  view => store
  counts = 0
  do i = 1, 400 !//> schedule(static) private(j, work) reduction(+:counts)
    do j = 1, 4
      work(j) = a(i) / j
    end do
    counts(mod(i, 4) + 1) = counts(mod(i, 4) + 1) + work(mod(i, 4) + 1)
  end do
  do i = 1, 400 !//> no: reused buffer
    view(1) = a(i) / 3
    a(i) = a(i) + view(1)
  end do
  print *, counts
end subroutine

integer function third(i)
  third = i / 3
end function

program loops
  use state
  integer :: a(400), work(4), i, j, t, most, total, third, a_long_name_for_a_sum, skipped, bits, wide(400, 2)
  logical :: fine
  integer :: m
  type cell
    integer :: mass
  end type
  type(cell) :: cells(400)
  do i = 1, 400 !//> schedule(static) private(t)
    t = mod(i * 7, 31)
    a(i) = t * t
  end do
  most = 0
  a_long_name_for_a_sum = 0
  DO I = 1, 400, 2 !//> schedule(static) private(j, work) reduction(+:a_long_name_for_a_sum) reduction(max:most)
    do j = 1, 4
      work(j) = a(i) + j
    end do
    a_long_name_for_a_sum = a_long_name_for_a_sum + work(mod(i, 4) + 1)
    most = max(most, a(i))
  END DO
  do i = 1, 400 !//> schedule(static)
    a(i) = a(i) + third(i)
  end do
  do k = 1, 400 !//> no: shared variable
    a(k) = a(k) + current()
  end do
  do i = 2, 400 !//> no: recurrence
    a(i) = a(i) + a(i - 1) / 3
  end do
  do i = 1, 400 !//> no: early exit
    if (a(i) < 0) exit
    a(i) = a(i) / 3
  end do
  skipped = 0
  do i = 1, 400 !//> no: unsupported
    if (a(i) / 3 < 0) skipped = i
  end do
  do i = 1, 400 !//> schedule(static) + atomic + atomic
    call note(a(i))
  end do
  do i = 1, 400 !//> no: update out of reach
    call note_some(a(i))
  end do
  bits = 0; fine = .true.
  do i = 1, 400 !//> schedule(static) reduction(.and.:fine) reduction(ior:bits)
    bits = ior(bits, a(i) / 3)
    fine = fine .and. iand(a(i), 7) < 9
  end do
  do j = 1, 2 !//> collapse(2) schedule(static)
    do i = 1, 400
      wide(i, j) = a(i) / j
    end do
  end do
  do j = 1, 2
    do i = j, 399 + j - 1 !//> schedule(static)
      wide(i, j) = wide(i, j) / 3
    end do
  end do
  do m = 1, 400 !//> schedule(static) lastprivate(m)
    cells(m)%mass = sum(wide(m, :), dim=1) / 3
  end do
  print *, m
  rows: do m = 1, 400 !//> schedule(static) private(j)
    do j = 1, 2
      if (j > m) cycle rows
      wide(m, j) = cells(m)%mass / j
    end do
  end do rows
  associate (same => t)
    do i = 1, 400 !//> no: shared variable
      t = a(i) / 3
      a(i) = same
    end do
  end associate
  print *, bins, peak, bits, fine, sum(wide)
  a = a / 3 !//> no: form
  total = 0
  call described(a)
  call sums(a, 400, total)
  print *, skipped, total, most, a_long_name_for_a_sum
end program
