// 99,998 records of another protocol, which make 100,000 with the two of loggable.s.
// A search reads each record whatever it leads to, so they all share one descriptor.
.section __TEXT,__swift5_proto
    .p2align 2
    .rept 99998
    .long _other_conformance - .
    .endr

.section __TEXT,__const
    .p2align 2
_other_protocol:
    .long 3
_other_type:
    .long 17
_other_conformance:
    .long _other_protocol - ., _other_type - ., 0, 0
