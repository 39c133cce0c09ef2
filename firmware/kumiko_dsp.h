// The fixed-point DSP library. docs/dsp.md describes it. The arrays of a call must be in the core's local memory, and
// must not overlap.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// The length of the workspace of an FFT of `count` points.
#define DSP_FFT_WORDS(count) (1 + (count) * 25 / 4)

// Replaces the points by their transform, divided by `count`, which is a power of two from 8 to 4,096. `workspace` must
// be zero-initialised; it keeps the tables that the first call for a `count` computes. Returns false, and
// changes nothing, for any other `count`.
bool dsp_fft(int16_t* real, int16_t* imaginary, size_t count, uint32_t* workspace) __asm__("kumiko_dsp_fft");

// Filters with Q15 `taps`. `input` has `count` + `tap_count` - 1 samples, the oldest first.
void dsp_fir(int16_t* output, const int16_t* input, const int16_t* taps, size_t count,
             size_t tap_count) __asm__("kumiko_dsp_fir");

// Filters each channel of interleaved frames with its own biquad. `coefficients` has the five Q14 rows b0, b1, b2, a1
// and a2, and `state` has four rows, each with one element for each channel.
void dsp_biquads(int16_t* output, const int16_t* input, const int16_t* coefficients, int16_t* state, size_t frame_count,
                 size_t channel_count) __asm__("kumiko_dsp_biquads");

// Multiplies the row-major Q15 matrices `left`, of `row_count` x `inner_count`, and `right`.
void dsp_matrix_product(int16_t* product, const int16_t* left, const int16_t* right, size_t row_count,
                        size_t inner_count, size_t column_count) __asm__("kumiko_dsp_matrix_product");

#ifdef __cplusplus
}
#endif
