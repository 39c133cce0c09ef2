" Vim syntax for Kumiko programs.
if exists('b:current_syntax')
  finish
endif

syntax iskeyword @,48-57,_,$

syntax keyword kumikoStatement break case continue default do else for if return switch while
syntax keyword kumikoKeyword initialize iteration register struct
syntax keyword kumikoModifier const extern byName
syntax keyword kumikoBoolean true false
syntax keyword kumikoType void bool vector q8lp pointer alloc_vector jmp_buf
syntax match kumikoType /\v<([iu]([1-9]|[1-5]\d|6[0-4])|u?f(8|16|32)q[1-9]\d?)>/
syntax keyword kumikoConstant __index __this __row __FPGA __CLOCK_HZ __LEDS __SWITCHES __DIGITS __HEARTBEAT
syntax keyword kumikoConstant __IMAGE_WIDTH __IMAGE_HEIGHT __IMAGE_CHANNELS __IMAGE_ROWS __IMAGE_DELAY __Q8LP_SCALE
syntax keyword kumikoConstant __Q8LP_ZEROPOINT _emb_result_ HRU_BUFFER HTU_BUFFER IMAGE_BUFFER_A IMAGE_BUFFER_B

" C's keywords that are reserved, and mean nothing here.
syntax keyword kumikoError int char short long signed unsigned float double sizeof enum static auto goto inline
syntax keyword kumikoError restrict typedef union volatile

" These words may also name variables, so what stands beside them decides.
syntax match kumikoType /\v<(stack|dma_list)\ze\s*\</
syntax match kumikoStatement /\v<with\ze\s*\(|<(pipeline|unroll)>\ze\s*(\(|(for|while|do)>|$)/
syntax match kumikoKeyword /\v<(parameter|core|hardware|verilog|signal)\ze\s+\h/
syntax match kumikoKeyword /\v<include\ze\s*"|<(global|fifo)\ze\s*(\{|$)/
syntax match kumikoKeyword /\v<on\s+hru>|<every\ze\s+(\w|[(.])|((\w|\))\s)@2<=(us|ms|s|cycles)\ze\s*\{/
syntax match kumikoKeyword /\v<(depth|initial|latency|ports|input)\ze\s+(\w|\()/
syntax match kumikoKeyword /\v<(pins|source|module|clock|reset|reset_n|done)\ze\s+"/
syntax match kumikoConstant /\v<host\ze\s*-\>|(-\>\s?|:\s)@3<=host>/

" Procedures without arguments may omit their brackets.
syntax keyword kumikoBuiltIn exit_success exit_failure isim_write setup_interrupt init_fifo enable_interrupt
syntax keyword kumikoBuiltIn disable_interrupt assert_update assert_resume resume
syntax match kumikoBuiltIn /\v<(print|fpga_LED|fpga_display|fpga_segments|read_switches|read_PerfCounter)\ze\s*\(/
syntax match kumikoBuiltIn /\v<(diff_PerfCounter|inc_selector|read_mem|write_mem|read_adr|write_adr)\ze\s*\(/
syntax match kumikoBuiltIn /\v<(ccb_read|ccb_write|join_all|delay|restart|createSem|waitSem|signalSem)\ze\s*\(/
syntax match kumikoBuiltIn /\v<(createBarrier|waitBarrier|signalBarrier|use_image|set_pointer)\ze\s*\(/
syntax match kumikoBuiltIn /\v<(load_vector|save_vector|read_neighbour|concat_vector|concat_vector_sub)\ze\s*\(/
syntax match kumikoBuiltIn /\v<(gather|scatter|lookup|dsp_fft|dsp_fir|dsp_biquads|dsp_matrix_product)\ze\s*\(/
syntax match kumikoBuiltIn /\v<(concat_neighbour|concat_self|set_vector|bank_set|inline_asm|dma_get)\ze\s*\(/
syntax match kumikoBuiltIn /\v<(dma_put|dma_get_list|dma_put_list|dma_wait|dma_wait_any|dma_wait_stall)\ze\s*\(/
syntax match kumikoBuiltIn /\v<(dma_resume|dma_get_2d|dma_put_2d|longjmp|make_process)\ze\s*\(/
syntax match kumikoBuiltIn /\v<(abs|bcd|absdiff|add_sat|sub_sat|round_shift|min|max|sum|count|any|all)\ze\s*\(/
syntax match kumikoBuiltIn /\v<(dot|select|embed|raw|wait_any|setjmp|hex)\ze\s*\(/
syntax match kumikoBuiltIn /\v<(isim_out|pack_XY|pack_XYZ|unpack_XY|unpack_XYZ|add_XY|sub_XY|average_XY|dist2_XY)\$\w+/
syntax match kumikoBuiltIn /\v<(saturate|from_raw)\ze\s*\</

syntax match kumikoNumber /\v(<\d[0-9_]*\.|\.\d)[0-9_]*([eE][-+]?\d+)?|<\d\w*/
syntax match kumikoEscape /\v\\([abfnrtv\\'"?]|x\x{1,2}|\o{1,3})/ contained
syntax match kumikoCharacter /\v'([^'\\]|\\.\x{0,2})'/
syntax region kumikoString start=/"/ end=/"\|$/ contains=kumikoEscape
syntax region kumikoComment start=+//+ end=/$/ contains=@Spell
syntax region kumikoComment start=+/\*+ end=+\*/+ contains=@Spell
syntax sync fromstart

highlight default link kumikoStatement Statement
highlight default link kumikoKeyword Keyword
highlight default link kumikoModifier StorageClass
highlight default link kumikoBoolean Boolean
highlight default link kumikoType Type
highlight default link kumikoConstant Constant
highlight default link kumikoError Error
highlight default link kumikoBuiltIn Function
highlight default link kumikoNumber Number
highlight default link kumikoEscape SpecialChar
highlight default link kumikoCharacter Character
highlight default link kumikoString String
highlight default link kumikoComment Comment

let b:current_syntax = 'kumiko'
