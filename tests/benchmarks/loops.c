// Ordinary DSP and image loops in several styles, selected with -D JOB=name. It prints a checksum, which the host's
// compiler also yields, and on a core the cycles of the loop.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __KUMIKO__
#include <kumiko.h>
#else
#define kumiko_cycles() 0
#endif

#ifndef SCALE
#define SCALE 1
#endif
#define KERNEL __attribute__((noinline)) void
#define CLAMP(x, low, high) ((x) < (low) ? (low) : (x) > (high) ? (high) : (x))

enum { WIDTH = 96, HEIGHT = 20 * SCALE, COUNT = WIDTH * HEIGHT };
static union {
  uint8_t u8[3 * COUNT];
  int8_t i8[3 * COUNT];
  int16_t i16[3 * COUNT / 2];
  int32_t i32[3 * COUNT / 4];
} first, second, result;

// Q15 gain with rounding, as an incrementing pointer loop.
KERNEL apply_gain(const int16_t* source, int16_t* destination, int16_t gain, unsigned count) {
  while (count--) *destination++ = (int16_t)((*source++ * gain + 0x4000) >> 15);
}
#define RUN_gain apply_gain(first.i16, result.i16, second.i16[0], COUNT)

KERNEL mix_tracks(int16_t* out, const int16_t* a, const int16_t* b, int count) {
  for (int i = 0; i < count; i++) {
    int32_t sum = a[i] + b[i];
    if (sum > 32767) sum = 32767;
    if (sum < -32768) sum = -32768;
    out[i] = (int16_t)sum;
  }
}
#define RUN_mix mix_tracks(result.i16, first.i16, second.i16, COUNT)

KERNEL downmix_stereo(const int16_t* stereo, int16_t* mono, size_t frames) {
  for (size_t i = 0; i < frames; ++i) mono[i] = (int16_t)((stereo[2 * i] + stereo[2 * i + 1]) >> 1);
}
#define RUN_downmix downmix_stereo(first.i16, result.i16, COUNT / 2)

KERNEL measure_level(const int16_t* samples, int count, int32_t* level) {
  int64_t energy = 0;
  int peak = 0;
  for (int i = 0; i < count; i++) {
    energy += samples[i] * samples[i];
    if (abs(samples[i]) > peak) peak = abs(samples[i]);
  }
  level[0] = (int32_t)(energy >> 16);
  level[1] = peak;
}
#define RUN_level measure_level(first.i16, COUNT, result.i32)

KERNEL convolve_signal(const int16_t* x, const int16_t* h, int16_t* y, int count, int tap_count) {
  for (int n = tap_count - 1; n < count; n++) {
    uint32_t sum = 0;
    for (int k = 0; k < tap_count; k++) sum += (uint32_t)(h[k] * x[n - k]);
    y[n] = (int16_t)CLAMP((int32_t)sum >> 15, -32768, 32767);
  }
}
#define RUN_convolution convolve_signal(first.i16, second.i16, result.i16, COUNT / 4, 23)

KERNEL multiply_matrices(const int8_t* a, const int8_t* b, int32_t* c, int rows, int inner, int columns) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) {
      int32_t sum = 0;
      for (int k = 0; k < inner; k++) sum += a[i * inner + k] * b[k * columns + j];
      c[i * columns + j] = sum;
    }
}
#define RUN_matrix multiply_matrices(first.i8, second.i8, result.i32, HEIGHT / 2, 20, 48)

typedef struct {
  uint8_t red, green, blue;
} Pixel;
KERNEL convert_to_grey(const Pixel* pixels, uint8_t* grey, int count) {
  for (const Pixel* end = pixels + count; pixels != end; ++pixels)
    *grey++ = (uint8_t)((77 * pixels->red + 150 * pixels->green + 29 * pixels->blue + 128) >> 8);
}
#define RUN_grey convert_to_grey((const Pixel*)first.u8, result.u8, COUNT)

KERNEL blend_images(uint8_t* canvas, const uint8_t* overlay, const uint8_t* alpha, unsigned count) {
  for (unsigned i = 0; i < count; i++)
    canvas[i] = (uint8_t)((overlay[i] * alpha[i] + canvas[i] * (255 - alpha[i])) >> 8);
}
#define RUN_blend blend_images(result.u8, first.u8, second.u8, COUNT)

typedef struct {
  uint8_t* data;
  int width, height;
} Image;
KERNEL threshold_image(const Image* source, const Image* destination, int threshold) {
  for (int y = 0; y < source->height; y++)
    for (int x = 0; x < source->width; x++)
      destination->data[y * destination->width + x] = source->data[y * source->width + x] > threshold ? 255 : 0;
}
#define RUN_threshold \
  threshold_image(&(Image){first.u8, WIDTH, HEIGHT}, &(Image){result.u8, WIDTH, HEIGHT}, second.u8[0])

KERNEL blur_image(const uint8_t* in, uint8_t* out, int width, int height) {
  for (int y = 1; y < height - 1; y++)
    for (int x = 1; x < width - 1; x++) {
      int sum = 0;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) sum += in[(y + dy) * width + x + dx];
      out[y * width + x] = (uint8_t)(sum / 9);
    }
}
#define RUN_blur blur_image(first.u8, result.u8, WIDTH, HEIGHT)

KERNEL sharpen_image(const uint8_t (*in)[WIDTH], uint8_t (*out)[WIDTH]) {
  static const int weights[3][3] = {{0, -1, 0}, {-1, 5, -1}, {0, -1, 0}};
  for (int y = 0; y < HEIGHT - 2; y++)
    for (int x = 0; x < WIDTH - 2; x++) {
      int sum = 0;
      for (int j = 0; j < 3; j++)
        for (int i = 0; i < 3; i++) sum += weights[j][i] * in[y + j][x + i];
      out[y][x] = (uint8_t)CLAMP(sum, 0, 255);
    }
}
#define RUN_sharpen sharpen_image((const uint8_t(*)[WIDTH])first.u8, (uint8_t(*)[WIDTH])result.u8)

KERNEL count_motion(const uint8_t* current, const uint8_t* previous, int count, int32_t* changed) {
  int total = 0;
  for (int i = 0; i < count; i++)
    if (abs(current[i] - previous[i]) > 24) total++;
  *changed = total;
}
#define RUN_motion count_motion(first.u8, second.u8, COUNT, result.i32)

KERNEL apply_curve(const uint8_t* in, const uint8_t* curve, uint8_t* out, int count) {
  for (int i = 0; i < count; i++) out[i] = curve[in[i]];
}
#define RUN_curve apply_curve(first.u8, second.u8, result.u8, COUNT)

KERNEL multiply_complex(const int16_t* a, const int16_t* b, int16_t* out, uint32_t count) {
  for (; count > 0; --count, a += 2, b += 2, out += 2) {
    const int32_t real = (a[0] * b[0] >> 1) - (a[1] * b[1] >> 1), imaginary = (a[0] * b[1] >> 1) + (a[1] * b[0] >> 1);
    out[0] = (int16_t)(real >> 16);
    out[1] = (int16_t)(imaginary >> 16);
  }
}
#define RUN_complex multiply_complex(first.i16, second.i16, result.i16, COUNT / 2)

#define JOIN(a, b) a##b
#define RUN(job) JOIN(RUN_, job)

int main(void) {
  uint32_t state = 1;
  for (unsigned i = 0; i < sizeof first; i++) {
    state = state * 1664525 + 1013904223;
    first.u8[i] = (uint8_t)(state >> 24);
    second.u8[i] = (uint8_t)(state >> 16);
    result.u8[i] = (uint8_t)(state >> 12);
  }
  const uint32_t start = kumiko_cycles();
  RUN(JOB);
  const uint32_t end = kumiko_cycles();
  uint32_t hash = 0;
  for (unsigned i = 0; i < sizeof result; i++) hash = hash * 31 + result.u8[i];
  printf("checksum=%08X\ncycles=%u\n", (unsigned)hash, (unsigned)(end - start));
}
