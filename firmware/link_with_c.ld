/* As link.ld, with the sections that the C library needs. The compiler defines __heap_bytes too. */
ENTRY(_start)
SECTIONS {
  .text __code : { KEEP(*(.text.start)) *(.text .text.*) }
  .data __data_start : { *(.srodata .srodata.* .sdata .sdata.*) }
  /* lld puts a read-only section with any other name after this one, and a writable one after the next. */
  .rodata : { *(SORT_BY_ALIGNMENT(.rodata*)) }
  .data.large : { *(SORT_BY_ALIGNMENT(.data*)) }
  .init_array : { __init_array_start = .; KEEP(*(SORT_BY_INIT_PRIORITY(.init_array*))) __init_array_end = .; }
  .fini_array : { __fini_array_start = .; KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array*))) __fini_array_end = .; }
  /* There is one thread, whose variables are the template itself. lld would let .bss overlap those that are zero. */
  .tdata : ALIGN(16) { __tls_start = .; *(.tdata .tdata.* .tbss .tbss.*) . = ALIGN(4); }
  . = ADDR(.tdata) + SIZEOF(.tdata);
  .bss : { *(.sbss .sbss.*) *(.bss .bss.*) *(COMMON) . = ALIGN(16); }
  __heap_start = .;
  __heap_end = . + __heap_bytes;
  __memory_end = __heap_end;
  __global_pointer$ = ADDR(.data) + 0x800;
  __stack_limit = __data_start - __stack_bytes;
  /DISCARD/ : { *(.eh_frame .stack_sizes .comment) }
}
