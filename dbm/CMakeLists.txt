add_library(foliot_dbm STATIC simd.c)
