! Two stencils for OpenMP offload, one under a directive and one as do concurrent:
!
!   flang-22 --config=$HOME/.local/lib/gepsink-llvm22.cfg -O2 -fopenmp --offload-arch=gfx942 \
!     -fdo-concurrent-to-openmp=device weather.f90 your_program.f90
module weather
  implicit none
contains
  ! Each array has a descriptor, with a stride for each dimension.
  subroutine transport(u, v, w, q, next, dt)
    real, intent(in) :: u(:, :, :), v(:, :, :), w(:, :, :), q(:, :, :), dt
    real, intent(inout) :: next(:, :, :)
    integer :: i, j, k
    !$omp target teams distribute parallel do collapse(3)
    do k = 3, size(q, 3) - 2
      do j = 3, size(q, 2) - 2
        do i = 3, size(q, 1) - 2
          next(i, j, k) = q(i, j, k) - dt * ( &
            (u(i, j, k) + u(i + 1, j, k)) * (8 * (q(i + 1, j, k) - q(i - 1, j, k)) - q(i + 2, j, k) + q(i - 2, j, k)) + &
            (v(i, j, k) + v(i, j + 1, k)) * (8 * (q(i, j + 1, k) - q(i, j - 1, k)) - q(i, j + 2, k) + q(i, j - 2, k)) + &
            (w(i, j, k) + w(i, j, k + 1)) * (8 * (q(i, j, k + 1) - q(i, j, k - 1)) - q(i, j, k + 2) + q(i, j, k - 2)))
        end do
      end do
    end do
  end subroutine

  subroutine smooth(q, next, nx, ny, nz)
    integer, intent(in) :: nx, ny, nz
    real, intent(in) :: q(-1:nx + 2, -1:ny + 2, -1:nz + 2)
    real, intent(inout) :: next(nx, ny, nz)
    integer :: i, j, k
    do concurrent (k = 1:nz, j = 1:ny, i = 1:nx)
      next(i, j, k) = 4 * (q(i + 1, j, k) + q(i - 1, j, k) + q(i, j + 1, k) + q(i, j - 1, k) + q(i, j, k + 1) &
        + q(i, j, k - 1)) - q(i, j + 2, k) - q(i, j - 2, k) - q(i, j, k + 2) - q(i, j, k - 2)
    end do
  end subroutine
end module
