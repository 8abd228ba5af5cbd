option(FOLIOT_EMULATE_AVX512 "Run the AVX-512 kernels through SIMDe, to test them anywhere" OFF)

pkg_check_modules(XXHASH REQUIRED libxxhash) # only its header

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(foliot_dbm STATIC ${sources})

function(add_kernels target sources build vector_bytes lane_bytes)
  add_library(${target} OBJECT ${sources})
  target_compile_definitions(${target} PRIVATE BUILD_NAME=${build}
                             VECTOR_BYTES=${vector_bytes} LANE_BYTES=${lane_bytes})
  target_compile_options(${target} PRIVATE ${ARGN})
  target_sources(foliot_dbm PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

# Compiles the one kernel text for an instruction set and vector size, at each lane width. Zones
# hold sums of constants, so their lanes are twice as wide as those of the same build's signatures.
function(add_kernel_build name vector_bytes)
  foreach(lane_bytes 1 2 4)
    set(build ${name}_${lane_bytes})
    math(EXPR zone_lane_bytes "2 * ${lane_bytes}")
    add_kernels(kernel_${build} "kernel/order.c;kernel/step.c"
                ${build} ${vector_bytes} ${lane_bytes} ${ARGN})
    add_kernels(zone_kernel_${build} kernel/zone.c
                ${build} ${vector_bytes} ${zone_lane_bytes} ${ARGN})
  endforeach()
endfunction()

add_kernel_build(portable 16 -DVECTOR_PORTABLE)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx2 -mavx2 -mbmi -mbmi2 -mpopcnt)
  add_kernel_build(avx2_half 16 ${avx2})
  add_kernel_build(avx2 32 ${avx2})
  if(FOLIOT_EMULATE_AVX512)
    target_compile_definitions(foliot_dbm PRIVATE EMULATE_AVX512)
    add_kernel_build(avx512 64 ${avx2} -DEMULATE_AVX512 -Wno-psabi)
  else()
    add_kernel_build(avx512 64 ${avx2} -mavx512f -mavx512bw -mavx512vl)
  endif()
endif()
