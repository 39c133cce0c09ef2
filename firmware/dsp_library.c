// The fixed-point DSP library, for both languages, as plain loops that the compiler vectorises.
#include "kumiko_dsp.h"

// A kernel is not inlined, so that its `restrict` parameters replace run-time checks.
#define KERNEL static __attribute__((noinline)) void

// ---------------------------------------------------------------- Filters and matrices

// `sum` is the sum of products modulo 2^32.
static inline int16_t round_and_saturate(uint32_t sum, unsigned shift) {
  const int32_t value = (int32_t)(sum + (1U << (shift - 1))) >> shift;
  return (int16_t)(value < INT16_MIN ? INT16_MIN : value > INT16_MAX ? INT16_MAX : value);
}

void dsp_fir(int16_t* restrict output, const int16_t* restrict input, const int16_t* restrict taps, size_t count,
             size_t tap_count) {
  for (size_t index = 0; index < count; ++index) {
    uint32_t sum = 0;
    for (size_t tap = 0; tap < tap_count; ++tap) sum += (uint32_t)(taps[tap] * input[index + tap_count - 1 - tap]);
    output[index] = round_and_saturate(sum, 15);
  }
}

KERNEL filter_channels(int16_t* restrict output, const int16_t* restrict input, const int16_t* restrict coefficients,
                       int16_t* restrict inputs1, int16_t* restrict inputs2, int16_t* restrict outputs1,
                       int16_t* restrict outputs2, size_t frame_count, size_t channel_count) {
  for (size_t channel = 0; channel < channel_count; ++channel) {
    const int16_t* const row = coefficients + channel;
    const int16_t b0 = row[0], b1 = row[channel_count], b2 = row[2 * channel_count];
    const int16_t a1 = row[3 * channel_count], a2 = row[4 * channel_count];
    int16_t x1 = inputs1[channel], x2 = inputs2[channel], y1 = outputs1[channel], y2 = outputs2[channel];
    for (size_t frame = 0; frame < frame_count; ++frame) {
      const int16_t x = input[(frame * channel_count) + channel];
      const uint32_t forward = (uint32_t)(b0 * x) + (uint32_t)(b1 * x1) + (uint32_t)(b2 * x2);
      const int16_t y = round_and_saturate(forward - (uint32_t)(a1 * y1) - (uint32_t)(a2 * y2), 14);
      output[(frame * channel_count) + channel] = y;
      x2 = x1, x1 = x, y2 = y1, y1 = y;
    }
    inputs1[channel] = x1, inputs2[channel] = x2, outputs1[channel] = y1, outputs2[channel] = y2;
  }
}

void dsp_biquads(int16_t* output, const int16_t* input, const int16_t* coefficients, int16_t* state, size_t frame_count,
                 size_t channel_count) {
  filter_channels(output, input, coefficients, state, state + channel_count, state + (2 * channel_count),
                  state + (3 * channel_count), frame_count, channel_count);
}

void dsp_matrix_product(int16_t* restrict product, const int16_t* restrict left, const int16_t* restrict right,
                        size_t row_count, size_t inner_count, size_t column_count) {
  for (size_t row = 0; row < row_count; ++row) {
    for (size_t column = 0; column < column_count; ++column) {
      uint32_t sum = 0;
      for (size_t index = 0; index < inner_count; ++index)
        sum += (uint32_t)(left[(row * inner_count) + index] * right[(index * column_count) + column]);
      product[(row * column_count) + column] = round_and_saturate(sum, 15);
    }
  }
}

// ---------------------------------------------------------------- FFT
//
// A radix-4 Stockham FFT, so the result is in natural order. A stage reads the four quarters of its input, and writes
// its four results interleaved in runs, which are four times as long as those of the stage before.

// A stage with shorter runs than this writes its results in quarters, and interleaves them through a table.
enum { MIN_DIRECT_RUN = 64 };

// The members hold 16-bit values. With narrower ones, the calling convention would pack both into one integer.
typedef struct {
  int32_t real, imaginary;
} Complex;
typedef uint32_t __attribute__((may_alias)) Pair;
typedef int16_t __attribute__((may_alias)) Sample;

static inline int16_t multiply_q15(int32_t a, int32_t b) { return (int16_t)((a * b + 0x4000) >> 15); }
static inline Complex add_complex(Complex a, Complex b) {
  return (Complex){(int16_t)(a.real + b.real), (int16_t)(a.imaginary + b.imaginary)};
}
static inline Complex subtract_complex(Complex a, Complex b) {
  return (Complex){(int16_t)(a.real - b.real), (int16_t)(a.imaginary - b.imaginary)};
}

// Returns a point, divided by 2^`shift`.
static inline Complex load_point(const Sample* real, const Sample* imaginary, size_t index, unsigned shift) {
  const int half = 1 << (shift - 1);
  return (Complex){(int16_t)((real[index] + half) >> shift), (int16_t)((imaginary[index] + half) >> shift)};
}

// `factor` points to a cosine, and the sine follows after `quarter` elements.
static inline Complex rotate_point(Complex point, const Sample* factor, size_t quarter) {
  return (Complex){(int16_t)(multiply_q15(point.real, factor[0]) + multiply_q15(point.imaginary, factor[quarter])),
                   (int16_t)(multiply_q15(point.imaginary, factor[0]) - multiply_q15(point.real, factor[quarter]))};
}

// Computes butterfly `index`. If it `rotates`, `factors` has six rows of `quarter` elements.
static inline __attribute__((always_inline)) void compute_butterfly(Complex results[4], const Sample* real,
                                                                    const Sample* imaginary, const Sample* factors,
                                                                    bool rotates, size_t index, size_t quarter) {
  Complex points[4];
  for (size_t part = 0; part < 4; ++part) points[part] = load_point(real, imaginary, index + (part * quarter), 2);
  const Complex even_sum = add_complex(points[0], points[2]), even_difference = subtract_complex(points[0], points[2]);
  const Complex odd_sum = add_complex(points[1], points[3]), odd = subtract_complex(points[1], points[3]);
  const Complex turned = {odd.imaginary, (int16_t)-odd.real};
  results[0] = add_complex(even_sum, odd_sum);
  results[1] = add_complex(even_difference, turned);
  results[2] = subtract_complex(even_sum, odd_sum);
  results[3] = subtract_complex(even_difference, turned);
  for (size_t part = 1; rotates && part < 4; ++part)
    results[part] = rotate_point(results[part], factors + index + (2 * (part - 1) * quarter), quarter);
}

KERNEL run_first_stage(Sample* restrict to_real, Sample* restrict to_imaginary, const Sample* real,
                       const Sample* imaginary, const Sample* factors, size_t quarter) {
  for (size_t index = 0; index < quarter; ++index) {
    Complex results[4];
    compute_butterfly(results, real, imaginary, factors, true, index, quarter);
    for (size_t part = 0; part < 4; ++part) {
      to_real[(4 * index) + part] = (int16_t)results[part].real;
      to_imaginary[(4 * index) + part] = (int16_t)results[part].imaginary;
    }
  }
}

#define RUN_PARAMETERS                                                                            \
  Sample* restrict real0, Sample* restrict real1, Sample* restrict real2, Sample* restrict real3, \
      Sample* restrict imaginary0, Sample* restrict imaginary1, Sample* restrict imaginary2,      \
      Sample* restrict imaginary3
#define RUN_ARGUMENTS(real, imaginary, run)                                                         \
  real, (real) + (run), (real) + (2 * (run)), (real) + (3 * (run)), imaginary, (imaginary) + (run), \
      (imaginary) + (2 * (run)), (imaginary) + (3 * (run))
#define STORE_RUNS(results, index)                                                                 \
  (real0[index] = (int16_t)(results)[0].real, imaginary0[index] = (int16_t)(results)[0].imaginary, \
   real1[index] = (int16_t)(results)[1].real, imaginary1[index] = (int16_t)(results)[1].imaginary, \
   real2[index] = (int16_t)(results)[2].real, imaginary2[index] = (int16_t)(results)[2].imaginary, \
   real3[index] = (int16_t)(results)[3].real, imaginary3[index] = (int16_t)(results)[3].imaginary)

KERNEL run_middle_stage(RUN_PARAMETERS, const Sample* input, const Sample* factors, size_t run, size_t quarter) {
  for (size_t index = 0; index < run; ++index) {
    Complex results[4];
    compute_butterfly(results, input, input + (4 * quarter), factors, true, index, quarter);
    STORE_RUNS(results, index);
  }
}

KERNEL run_last_stage(RUN_PARAMETERS, const Sample* input, size_t quarter) {
  for (size_t index = 0; index < quarter; ++index) {
    Complex results[4];
    compute_butterfly(results, input, input + (4 * quarter), NULL, false, index, quarter);
    STORE_RUNS(results, index);
  }
}

// The last stage if `count` is not a power of 4, for the real or for the imaginary parts.
KERNEL run_radix2_stage(Sample* restrict sums, Sample* restrict differences, const Sample* input, size_t half) {
  for (size_t index = 0; index < half; ++index) {
    const Complex pair = load_point(input, input + half, index, 1);
    sums[index] = (int16_t)(pair.real + pair.imaginary);
    differences[index] = (int16_t)(pair.real - pair.imaginary);
  }
}

KERNEL permute_pairs(Pair* restrict to_real, Pair* restrict to_imaginary, const Pair* input, const Sample* sources,
                     size_t pair_count) {
  for (size_t index = 0; index < pair_count; ++index) {
    to_real[index] = input[(uint16_t)sources[index]];
    to_imaginary[index] = (input + pair_count)[(uint16_t)sources[index]];
  }
}

// Returns the Q15 cosine and sine of `angle`, of which 2^32 is a full turn, by CORDIC.
static __attribute__((minsize)) Complex compute_factor(uint32_t angle) {
  // Element n is atan(2^-n). Each further one is half of the one before.
  static const int32_t arctangents[] = {536870912, 316933406, 167458907, 85004756,
                                        42667331,  21354465,  10679838,  5340245};
  const bool is_left = (angle + (1U << 30)) >> 31;
  int32_t x = is_left ? -652032874 : 652032874;  // The inverse of CORDIC's gain, in Q30.
  int32_t y = 0;
  int32_t remaining = (int32_t)(is_left ? angle ^ 1U << 31 : angle);
  for (unsigned step = 0; step < 20; ++step) {
    const int32_t turn = step < 8 ? arctangents[step] : arctangents[7] >> (step - 7);
    const int32_t dx = y >> step, dy = x >> step;
    x += remaining < 0 ? dx : -dx;
    y += remaining < 0 ? -dy : dy;
    remaining += remaining < 0 ? turn : -turn;
  }
  return (Complex){round_and_saturate((uint32_t)x, 15), round_and_saturate((uint32_t)y, 15)};
}

// Each stage but the last has six rows of factors. One with short runs then has the source of each pair of points.
static __attribute__((noinline, minsize)) void compute_tables(Sample* table, size_t count) {
  const size_t quarter = count / 4;
  uint32_t unit_angle = 1U << 31;
  for (size_t points = 2; points < count; points *= 2) unit_angle /= 2;
  for (size_t run = 1; run < quarter; run *= 4) {
    for (uint32_t part = 1; part < 4; ++part, table += 2 * quarter) {
      Complex factor = {0, 0};
      for (size_t index = 0; index < quarter; ++index) {
        if ((index & (run - 1)) == 0) factor = compute_factor(part * index * unit_angle);
        table[index] = (int16_t)factor.real;
        table[quarter + index] = (int16_t)factor.imaginary;
      }
    }
    if (run == 1 || run >= MIN_DIRECT_RUN) continue;
    for (size_t first = 0; first < quarter; first += run)
      for (size_t source = first; source < count; source += quarter)
        for (size_t offset = 0; offset < run; offset += 2) *table++ = (int16_t)((source + offset) / 2);
  }
}

__attribute__((minsize)) bool dsp_fft(int16_t* real, int16_t* imaginary, size_t count, uint32_t* workspace) {
  if (count < 8 || count > 4096 || (count & (count - 1)) != 0) return false;
  const size_t quarter = count / 4;
  Sample* current = (Sample*)(workspace + 1);
  Sample* other = current + (2 * count);
  Sample* table = other + (2 * count);
  if (workspace[0] != count) compute_tables(table, count);
  workspace[0] = count;

  run_first_stage(current, current + count, real, imaginary, table, quarter);
  table += 6 * quarter;
  size_t run = 4;
  for (; run < quarter && run < MIN_DIRECT_RUN; run *= 4, table += 8 * quarter) {
    run_middle_stage(RUN_ARGUMENTS(other, other + count, quarter), current, table, quarter, quarter);
    permute_pairs((Pair*)current, (Pair*)(current + count), (const Pair*)other, table + (6 * quarter), count / 2);
  }
  for (; run < quarter; run *= 4, table += 6 * quarter) {
    for (size_t first = 0; first < quarter; first += run)
      run_middle_stage(RUN_ARGUMENTS(other + (4 * first), other + count + (4 * first), run), current + first,
                       table + first, run, quarter);
    Sample* const next = other;
    other = current;
    current = next;
  }
  if (run == quarter) {
    run_last_stage(RUN_ARGUMENTS(real, imaginary, quarter), current, quarter);
  } else {
    run_radix2_stage(real, real + run, current, run);
    run_radix2_stage(imaginary, imaginary + run, current + count, run);
  }
  return true;
}
