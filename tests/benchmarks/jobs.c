// The six benchmarks of this directory in plain C, selected with -D JOB_name=1, to time ISIM and QEMU on equal code.
// It exits with 0 if the result matches CHECKSUM. With -D TIMED, it prints the cycles of the kernel on a core.
#include <stdint.h>
#ifdef TIMED
#include <kumiko.h>
#include <stdio.h>
#endif

#define FOR_EACH(i, array) for (unsigned i = 0; i < sizeof(array) / sizeof *(array); i++)
#define KERNEL __attribute__((noinline)) void kernel(void)

static uint32_t state;
static uint32_t next_random(void) {
  state = state * 1664525 + 1013904223;
  return state >> 16;
}

#if defined JOB_sobel
enum { SEED = 1, W = 128, H = 34 };
uint8_t image[W * H], out[W * H];
static void prepare_input(void) { FOR_EACH(i, image) image[i] = i % W + 2 * (i / W) + (next_random() & 63); }
KERNEL {
  for (int y = 1; y < H - 1; y++)
    for (int x = 1; x < W - 1; x++) {
      const uint8_t* const p = &image[y * W + x];
      const int gradient_x = p[1 - W] + 2 * p[1] + p[1 + W] - p[-1 - W] - 2 * p[-1] - p[W - 1];
      const int gradient_y = p[W - 1] + 2 * p[W] + p[W + 1] - p[-1 - W] - 2 * p[-W] - p[1 - W];
      const int strength = __builtin_abs(gradient_x) + __builtin_abs(gradient_y);
      out[y * W + x] = strength < 255 ? strength : 255;
    }
}

#elif defined JOB_fir
enum { SEED = 2 };
int16_t in[1024 + 32], taps[32];
uint16_t out[1024];
static void prepare_input(void) {
  FOR_EACH(i, in) in[i] = (int16_t)((next_random() & 8191) - 4096);
  FOR_EACH(i, taps) taps[i] = (int16_t)((next_random() & 1023) - 512);
}
KERNEL {
  FOR_EACH(i, out) {
    int32_t total = 2048;
    FOR_EACH(tap, taps) total += in[i + tap] * taps[tap];
    out[i] = total >> 12;
  }
}

#elif defined JOB_dense
enum { SEED = 3 };
int8_t weights[64 * 256], in[256];
uint8_t out[64];
static void prepare_input(void) {
  FOR_EACH(i, weights) weights[i] = (int8_t)next_random();
  FOR_EACH(i, in) in[i] = (int8_t)next_random();
}
KERNEL {
  FOR_EACH(row, out) {
    int32_t total = 0;
    FOR_EACH(column, in) total += weights[row * 256 + column] * in[column];
    total >>= 10;
    out[row] = total < 0 ? 0 : total > 127 ? 127 : total;
  }
}

#elif defined JOB_match
enum { SEED = 4 };
uint8_t window[32 * 64], block[16 * 32];
uint32_t out[16 * 16];
static void prepare_input(void) {
  FOR_EACH(i, window) window[i] = next_random();
  FOR_EACH(i, block) block[i] = window[(i / 32 + 5) * 64 + i % 32 + 9] ^ (next_random() & 3);
}
KERNEL {
  for (unsigned top = 0; top < 16; top++)
    for (unsigned left = 0; left < 16; left++) {
      uint32_t total = 0;
      for (unsigned y = 0; y < 16; y++)
        for (unsigned x = 0; x < 32; x++) total += __builtin_abs(window[(top + y) * 64 + left + x] - block[y * 32 + x]);
      out[top * 16 + left] = total;
    }
}

#elif defined JOB_crc
enum { SEED = 5 };
uint8_t in[1024];
uint32_t out[1];
static void prepare_input(void) { FOR_EACH(i, in) in[i] = next_random(); }
KERNEL {
  uint32_t crc = 0xFFFFFFFF;
  FOR_EACH(i, in) {
    crc ^= in[i];
    for (int bit = 0; bit < 8; bit++) crc = (crc >> 1) ^ (crc & 1 ? 0xEDB88320 : 0);
  }
  out[0] = ~crc;
}

#else
enum { SEED = 6, N = 512 };
uint32_t in[N], out[N];
static void prepare_input(void) { FOR_EACH(i, in) in[i] = next_random(); }
// Stores `value` at the index `hole`, or as far below it as the order of a heap of `size` elements requires.
static void sift_down(uint32_t value, int hole, int size) {
  for (int child = 2 * hole + 1; child < size; hole = child, child = 2 * child + 1) {
    if (child + 1 < size && out[child] < out[child + 1]) child++;
    if (value >= out[child]) break;
    out[hole] = out[child];
  }
  out[hole] = value;
}
KERNEL {
  FOR_EACH(i, in) out[i] = in[i];
  for (int hole = N / 2; hole-- > 0;) sift_down(out[hole], hole, N);
  for (int size = N; --size > 0;) {
    const uint32_t last = out[size];
    out[size] = out[0];
    sift_down(last, 0, size);
  }
}
#endif

int main(void) {
  state = SEED;
  prepare_input();
#ifdef TIMED
  const uint32_t start_cycle = kumiko_cycles();
#endif
  for (int repetition = 0; repetition < REPEAT; repetition++) {
    kernel();
    __asm__ volatile("" ::: "memory");
  }
#ifdef TIMED
  printf("cycles=%u\n", (unsigned)(kumiko_cycles() - start_cycle));
#endif
  uint32_t hash = 0;
  FOR_EACH(i, out) hash = hash * 31 + out[i];
  return hash != CHECKSUM;
}

#ifndef __KUMIKO__
// A freestanding Linux program has no library.
void start(void) { __asm__ volatile("mv a0, %0; li a7, 93; ecall" ::"r"(main())); }
#endif
