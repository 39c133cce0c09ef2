/* The compiler defines __code, __stack_bytes, and __data_start, which is also the top of the stack. */
ENTRY(_start)
SECTIONS {
  .text __code : { KEEP(*(.text.start)) *(.text .text.*) }
  .data __data_start : { *(.srodata .srodata.* .sdata .sdata.*) *(SORT_BY_ALIGNMENT(.rodata*) SORT_BY_ALIGNMENT(.data*)) }
  .bss : { *(.sbss .sbss.*) *(.bss .bss.*) }
  __memory_end = .;
  __global_pointer$ = ADDR(.data) + 0x800;
  __stack_limit = __data_start - __stack_bytes;
  /DISCARD/ : { *(.eh_frame .stack_sizes .comment) }
}
