// The language's built-in procedures, for C. docs/c.md describes them.
//
// The compiler binds each __kumiko_ name to its address, and builds the hardware only for those that are used.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "kumiko_registers.h"

#ifdef __cplusplus
extern "C" {
#endif

// A fault in such a function is reported at the caller's line.
#define KUMIKO_INLINE static inline __attribute__((always_inline, nodebug))

// ---------------------------------------------------------------- LEDs, switches and time

KUMIKO_INLINE void fpga_LED(uint32_t value) { __kumiko_led = value; }
KUMIKO_INLINE void fpga_display(uint32_t value) { __kumiko_display = value; }
KUMIKO_INLINE void fpga_segments(uint32_t digit, uint8_t bits) {
  __kumiko_segments = (digit < 8 ? digit : 8) << 8 | bits;
}
KUMIKO_INLINE void delay(uint32_t cycles) { __kumiko_delay = cycles; }

KUMIKO_INLINE uint32_t kumiko_cycles(void) {
  __asm__ volatile("" ::: "memory");
  const uint32_t now = __kumiko_counter;
  __asm__ volatile("" ::: "memory");
  return now;
}

KUMIKO_INLINE uint64_t kumiko_cycles64(void) {
  uint32_t high, low;
  do {
    high = __kumiko_counter_high;
    low = kumiko_cycles();
  } while (high != __kumiko_counter_high);
  return (uint64_t)high << 32 | low;
}

// `kumiko measure` lists each use as a region.
KUMIKO_INLINE uint32_t kumiko_cycles_since(uint32_t base) {
  uint32_t cycles;
  __asm__ volatile("kumiko.region.c%=: sub %0, %1, %2" : "=r"(cycles) : "r"(kumiko_cycles()), "r"(base));
  return cycles;
}

KUMIKO_INLINE uint8_t __kumiko_scale_cycles(uint32_t cycles) {
  return cycles >> 20 != 0 ? 255 : (uint8_t)(cycles >> 12);
}

#define read_switches(variable) ((void)((variable) = __kumiko_switches))
#define read_PerfCounter(variable) ((void)((variable) = kumiko_cycles()))
#define diff_PerfCounter(base, variable) ((void)((variable) = __kumiko_scale_cycles(kumiko_cycles_since(base))))

// ---------------------------------------------------------------- Shared memory and channels

#define KUMIKO_SHARED __attribute__((section(".shared")))
#define KUMIKO_GLOBAL(name) __asm__("__kumiko_global_" #name)

#define __KUMIKO_NAMED(type, name)     \
  (__extension__({                     \
    extern type name[] __asm__(#name); \
    name;                              \
  }))
#define __KUMIKO_ENDPOINT(direction, fifo) __KUMIKO_NAMED(volatile uint32_t, __kumiko_##direction##_##fifo)

// `padding` is the number of bits of a word that a signed item does not use, and 0 for an unsigned item.
KUMIKO_INLINE int32_t __kumiko_extend_item(uint32_t word, const char* padding) {
  return (int32_t)(word << (uintptr_t)padding) >> (uintptr_t)padding;
}

#define fifo_put(fifo, word) ((void)(__KUMIKO_ENDPOINT(send, fifo)[0] = (uint32_t)(word)))
#define fifo_get(fifo) \
  __kumiko_extend_item(__KUMIKO_ENDPOINT(receive, fifo)[0], __KUMIKO_NAMED(const char, __kumiko_padding_##fifo))
#define fifo_more(fifo) (__KUMIKO_ENDPOINT(receive, fifo)[1] != 0)
#define fifo_try_put(fifo, word) (__KUMIKO_ENDPOINT(send, fifo)[2] != 0 && (fifo_put(fifo, word), true))
#define fifo_try_get(fifo, variable) (__KUMIKO_ENDPOINT(receive, fifo)[2] != 0 && ((variable) = fifo_get(fifo), true))
#define fifo_close(fifo) ((void)(__KUMIKO_ENDPOINT(send, fifo)[3] = 0))

// ---------------------------------------------------------------- DMA, implemented in firmware/runtime.kmk

typedef struct {
  const volatile void* address;
  uint32_t size : 31;
  uint32_t notify : 1;
} dma_element;

extern char __heap_end[];
void __kumiko_start_dma(const void* local, size_t capacity, const volatile void* address, size_t size, unsigned tag,
                        unsigned is_put) __asm__("kumiko.dma_transfer_block");
void __kumiko_start_dma_list(const void* local, size_t capacity, const dma_element* list, size_t length, size_t count,
                             unsigned tag, unsigned is_put) __asm__("kumiko.dma_transfer_list");
void __kumiko_start_dma_rows(const void* local, size_t capacity, const volatile void* address, size_t row_bytes,
                             size_t rows, size_t stride, unsigned tag,
                             unsigned is_put) __asm__("kumiko.dma_transfer_rows");
uint32_t __kumiko_wait_for_dma(uint32_t mask, unsigned is_any) __asm__("kumiko.dma_finish");
void __kumiko_handle_dma_stall(unsigned tag, unsigned resumes) __asm__("kumiko.dma_pause");

// Returns the bytes from `address` to the end of its variable if the compiler knows it, or else to the end of memory.
KUMIKO_INLINE size_t __kumiko_get_capacity(const void* address) {
  const size_t known = __builtin_dynamic_object_size(address, 0);
  if (known != SIZE_MAX) return known;
  return (uintptr_t)address < (uintptr_t)__heap_end ? (uintptr_t)__heap_end - (uintptr_t)address : 0;
}

KUMIKO_INLINE void dma_get(void* local, const volatile void* address, size_t size, unsigned tag) {
  __kumiko_start_dma(local, __kumiko_get_capacity(local), address, size, tag, 0);
}
KUMIKO_INLINE void dma_put(const void* local, volatile void* address, size_t size, unsigned tag) {
  __kumiko_start_dma(local, __kumiko_get_capacity(local), address, size, tag, 1);
}
KUMIKO_INLINE void dma_get_2d(void* local, const volatile void* address, size_t row_bytes, size_t rows, size_t stride,
                              unsigned tag) {
  __kumiko_start_dma_rows(local, __kumiko_get_capacity(local), address, row_bytes, rows, stride, tag, 0);
}
KUMIKO_INLINE void dma_put_2d(const void* local, volatile void* address, size_t row_bytes, size_t rows, size_t stride,
                              unsigned tag) {
  __kumiko_start_dma_rows(local, __kumiko_get_capacity(local), address, row_bytes, rows, stride, tag, 1);
}
KUMIKO_INLINE void dma_get_list(void* local, const dma_element* list, size_t count, unsigned tag) {
  __kumiko_start_dma_list(local, __kumiko_get_capacity(local), list, __kumiko_get_capacity(list) / sizeof *list, count,
                          tag, 0);
}
KUMIKO_INLINE void dma_put_list(const void* local, const dma_element* list, size_t count, unsigned tag) {
  __kumiko_start_dma_list(local, __kumiko_get_capacity(local), list, __kumiko_get_capacity(list) / sizeof *list, count,
                          tag, 1);
}
KUMIKO_INLINE uint32_t dma_wait(uint32_t mask) { return __kumiko_wait_for_dma(mask, 0); }
KUMIKO_INLINE uint32_t dma_wait_any(uint32_t mask) { return __kumiko_wait_for_dma(mask, 1); }
KUMIKO_INLINE void dma_wait_stall(unsigned tag) { __kumiko_handle_dma_stall(tag, 0); }
KUMIKO_INLINE void dma_resume(unsigned tag) { __kumiko_handle_dma_stall(tag, 1); }

// ---------------------------------------------------------------- Coroutines, implemented in firmware/jumps.s

#define KUMIKO_STACK(bytes)                           \
  struct __attribute__((aligned(16))) {               \
    bool active;                                      \
    char __bytes[15 + ((bytes) < 16 ? 16 : (bytes))]; \
  }

struct __kumiko_entry_point {
  void (*function)(void*);
  void* argument;
};
void __kumiko_start(void* stack, size_t bytes, const struct __kumiko_entry_point* entry_point);
void __kumiko_resume(void* stack);
void __kumiko_yield(void);

#define make_process(stack, function, argument)                             \
  (__extension__({                                                          \
    const struct __kumiko_entry_point __entry_point = {function, argument}; \
    __kumiko_start(&(stack), sizeof(stack), &__entry_point);                \
  }))
#define __KUMIKO_FIRST(first, ...) first
#define resume(...) __KUMIKO_FIRST(__VA_OPT__(__kumiko_resume(&(__VA_ARGS__)), ) __kumiko_yield(), )

// ---------------------------------------------------------------- Vectors

// These are plain loops, which the vectoriser always moves to the vector unit.
#define __KUMIKO_ELEMENTWISE(name, suffix, type, wide_type, expression)                              \
  static inline void vector_##name##_##suffix(type* d, const type* a, const type* b, size_t count) { \
    for (size_t index = 0; index < count; ++index) {                                                 \
      const wide_type x = a[index], y = b[index];                                                    \
      d[index] = (type)(expression);                                                                 \
    }                                                                                                \
  }
#define __KUMIKO_REDUCTION(name, type, result, term)                               \
  static inline result vector_##name(const type* a, const type* b, size_t count) { \
    uint32_t total = 0;                                                            \
    for (size_t index = 0; index < count; ++index) total += (uint32_t)(term);      \
    (void)b;                                                                       \
    return (result)total;                                                          \
  }
#define __KUMIKO_CLAMP(value, min, max) __builtin_elementwise_min(__builtin_elementwise_max(value, min), max)

#define __KUMIKO_OPERATIONS(suffix, type, result, wide_type, min_value, max_value)                         \
  __KUMIKO_ELEMENTWISE(add, suffix, type, uint32_t, x + y)                                                 \
  __KUMIKO_ELEMENTWISE(sub, suffix, type, uint32_t, x - y)                                                 \
  __KUMIKO_ELEMENTWISE(mul, suffix, type, uint32_t, x* y)                                                  \
  __KUMIKO_ELEMENTWISE(and, suffix, type, type, x& y)                                                      \
  __KUMIKO_ELEMENTWISE(or, suffix, type, type, x | y)                                                      \
  __KUMIKO_ELEMENTWISE(xor, suffix, type, type, x ^ y)                                                     \
  __KUMIKO_ELEMENTWISE(min, suffix, type, type, x < y ? x : y)                                             \
  __KUMIKO_ELEMENTWISE(max, suffix, type, type, x < y ? y : x)                                             \
  __KUMIKO_ELEMENTWISE(absdiff, suffix, type, type, (uint32_t)(x < y ? y : x) - (uint32_t)(x < y ? x : y)) \
  __KUMIKO_ELEMENTWISE(add_sat, suffix, type, wide_type,                                                   \
                       __KUMIKO_CLAMP(x + y, (wide_type)min_value, (wide_type)max_value))                  \
  __KUMIKO_ELEMENTWISE(sub_sat, suffix, type, wide_type,                                                   \
                       __KUMIKO_CLAMP(x - y, (wide_type)min_value, (wide_type)max_value))                  \
  __KUMIKO_REDUCTION(__sum_##suffix, type, result, a[index])                                               \
  static inline result vector_sum_##suffix(const type* a, size_t count) { return vector___sum_##suffix(a, a, count); }

__KUMIKO_OPERATIONS(u8, uint8_t, uint32_t, int32_t, 0, UINT8_MAX)
__KUMIKO_OPERATIONS(i8, int8_t, int32_t, int32_t, INT8_MIN, INT8_MAX)
__KUMIKO_OPERATIONS(u16, uint16_t, uint32_t, int32_t, 0, UINT16_MAX)
__KUMIKO_OPERATIONS(i16, int16_t, int32_t, int32_t, INT16_MIN, INT16_MAX)
__KUMIKO_OPERATIONS(u32, uint32_t, uint32_t, int64_t, 0, UINT32_MAX)
__KUMIKO_OPERATIONS(i32, int32_t, int32_t, int64_t, INT32_MIN, INT32_MAX)

__KUMIKO_REDUCTION(dot_u8, uint8_t, int32_t, a[index] * b[index])
__KUMIKO_REDUCTION(dot_i8, int8_t, int32_t, a[index] * b[index])
__KUMIKO_REDUCTION(dot_i16, int16_t, int32_t, a[index] * b[index])
__KUMIKO_REDUCTION(sum_absdiff_u8, uint8_t, uint32_t, __builtin_abs(a[index] - b[index]))

#ifdef __cplusplus
}
#endif
