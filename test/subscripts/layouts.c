// Layouts and loops as people write them.

// clang 18 makes an xor of `31 - i`, so only the shape and the verdict count.
// RUN: %if llvm-19+ %{ cat %} %else %{ sed '/ at .* + 31]$/s/ at .*//' %} \
// RUN:   %s > %t.c
// RUN: clang --target=nvptx64 -O1 -fno-unroll-loops -fno-discard-value-names \
// RUN:   -S -emit-llvm %s -o - | %python %S/Inputs/expect.py %plugin %t.c \
// RUN:   | FileCheck %s

// CHECK: 38 of 38 right

#define TX __nvvm_read_ptx_sreg_tid_x()
#define TY __nvvm_read_ptx_sreg_tid_y()
#define BX __nvvm_read_ptx_sreg_ctaid_x()
#define PUT(type, cell) (*(volatile type *)&(cell) = 1)
#define SET(cell) PUT(float, cell)
#define FOR(i, n) for (long i = 0; i < (n); i++)
#define OUTLINED __attribute__((noinline)) static

struct {
  float a[16][16], b[8][33];
} Pair;
float G[16][32], Other[16][32], Wide[8][64];
__attribute__((address_space(3))) float Tile[32][33];
struct {
  long count;
  float m[4][8];
} Records[10];

// [16][32] proved at [%j][%i]
void transposed(void) { FOR(i, 32) FOR(j, 16) SET(G[j][i]); }
// [16][32] proved at [-%i + 15][-%j + 31]
void reversed(void) { FOR(i, 16) FOR(j, 32) SET(G[15 - i][31 - j]); }
// [16][32] proved at [%i][-%i + 31]
void antidiagonal(void) { FOR(i, 16) SET(G[i][31 - i]); }
// [?][%m] proved at [%i][-%j + %m - 1]
void reversed_at_run_time(long m, float *A) {
  FOR(i, 9) FOR(j, m) SET(A[i * m + (m - 1 - j)]);
}
// [?][%m] proved
void counting_down(long m, float *A) {
  FOR(i, 9) for (long j = m - 1; j >= 0; j--) SET(A[i * m + j]);
}
// [16][32] proved at [%i + 1][%j + 2]
void offset(void) { FOR(i, 15) FOR(j, 30) SET(G[i + 1][j + 2]); }
// [16][32] unproved at [%i][%j + 2]
void offset_overruns(void) { FOR(i, 15) FOR(j, 31) SET(G[i][j + 2]); }
// [16][32] unproved at [%i][%j - 1]
void offset_underruns(void) { FOR(i, 15) FOR(j, 31) SET(G[i][j - 1]); }
// [?][%m] proved at [%i - 1][%j + 1] [%i][%j - 1]
void interior(long n, long m, float *A) {
  for (long i = 1; i < n; i++)
    for (long j = 1; j < m - 1; j++)
      SET(A[(i - 1) * m + j + 1]), SET(A[i * m + j - 1]);
}
// [32][33] proved
void padded_tile(void) { SET(*(float *)&Tile[TX & 31][TY & 31]); }
// [?][33] proved
void padded_by_hand(float *tile) { SET(tile[(TY & 31) * 33 + (TX & 31)]); }
// [?][%m + 2] proved at [%i][%j + 1]
void halo(long m, float *A) { FOR(i, 9) FOR(j, m) SET(A[i * (m + 2) + j + 1]); }
// [?][%pitch] x 1 unproved at [%y][4 * %x]
void pitched(char *image, long pitch, long w) {
  FOR(y, 9) FOR(x, w) SET(((float *)(image + y * pitch))[x]);
}
// [?][%pitch] x 1 proved
void pitched_and_checked(char *image, long pitch, int w) {
  if (4l * w <= pitch)
    FOR(y, 9) FOR(x, w) SET(((float *)(image + y * pitch))[x]);
}
// [?][%m][3] proved at [%i][%j][2]
void interleaved(int m, float *A) {
  FOR(i, 9) FOR(j, m) SET(A[(i * m + j) * 3 + 2]);
}
// [16][32] proved at [%i][2 * %j] [%i][%j]
void declared_in_two_sizes(void) {
  FOR(i, 16) FOR(j, 16) PUT(double, G[i][2 * j]), SET(G[i][j]);
}
// [?][64] x 2 proved at [%i][2 * %j] [%i][%j]
void inferred_in_two_sizes(char *p) {
  FOR(i, 16) FOR(j, 32) SET(p[i * 128 + j * 4]), PUT(short, p[i * 128 + j * 2]);
}
// [?][32] proved at [%i][%j] [2 * %i][%j] [3][5]
void agreeing(float *p) {
  FOR(i, 16) FOR(j, 32) SET(p[i * 32 + j]), SET(p[i * 64 + j]), SET(p[101]);
}
// [4][8] proved at [%i][%j]
void array_in_element(long r) { FOR(i, 4) FOR(j, 8) SET(Records[r].m[i][j]); }
// [?][%m] proved at [%i][%j]
void stepped_pointer(long m, float *row) {
  FOR(i, 9) {
    FOR(j, m) SET(row[j]);
    row += m;
  }
}
// [?] proved at [2 * %i]
void no_structure(float *p) { FOR(i, 100) SET(p[2 * i]); }

// [8][33] proved at [%i - 1][%j]
void second_member(int i) { FOR(j, 33) SET(Pair.b[i - 1][j]); }
// [?][%w] proved
void block_stride(int w, float *A) {
  for (int x = TX; x < w; x += __nvvm_read_ptx_sreg_ntid_x())
    SET(A[TY * w + x]);
}
// [?][%w] proved
void clamped_by_select(int w, float *A) {
  int x = TX;
  if (w > 0)
    SET(A[TY * w + (x < w ? x : w - 1)]);
}
// [?][%w] proved
void guarded(int w, int h, float *A) {
  int x = TX, y = TY;
  if (x < w && y < h)
    SET(A[y * w + x]);
}
// [?][%w] unproved
void guarded_by_the_height(int w, int h, float *A) {
  int x = TX, y = TY;
  if (x < h && y < w)
    SET(A[y * w + x]);
}
// [?][%w] unproved
void may_be_negative(int w, int x, float *A) {
  if (x < w)
    SET(A[TY * w + x]);
}
// [?][%w] proved at [%y][%x]
void all_arguments(int x, int w, int y, float *A) {
  if (x >= 0 && x < w)
    SET(A[y * w + x]);
}
// [?][%w] proved
void assumed(int w, float *A) {
  __builtin_assume(w >= 1024);
  SET(A[TY * w + TX]);
}
// [?][%w] proved
void clamped(int w, int x, float *A) {
  x = x < 0 ? 0 : x;
  if (w > 0)
    SET(A[TY * w + (x > w - 1 ? w - 1 : x)]);
}
// [?][%w] unproved
void unsigned_may_wrap(unsigned w, float *A) {
  unsigned x = TX, y = TY;
  if (x < w)
    SET(A[y * w + x]);
}
// [?][zext(%w)] proved
void unsigned_widened(unsigned w, float *A) {
  unsigned x = TX;
  if (x < w)
    SET(A[(unsigned long)TY * w + x]);
}
// [?][%w] unproved
void wide_may_wrap(unsigned long w, unsigned long y, float *A) {
  FOR(x, (long)w) SET(A[y * w + x]);
}
// [?][1024] unproved
void tiled_by_blocks(float *A) { SET(A[TY * 1024l + BX * 16l + TX]); }

// [16][32] proved
OUTLINED void same_shape(float *p) { FOR(i, 16) SET(p[i * 32 + 5]); }
// [16][32] proved
OUTLINED void passed_on(float *p) {
  same_shape(p);
  SET(p[37]);
}
// [?] proved
OUTLINED void two_shapes(float *p) { FOR(i, 8) SET(p[i * 32 + 5]); }
// [?] proved
__attribute__((noinline)) void exported(float *p) {
  FOR(i, 8) SET(p[i * 32 + 5]);
}

void callers(void) {
  same_shape(*G), passed_on(*G), passed_on(*Other), two_shapes(*G),
      two_shapes(*Wide), exported(*G);
}
