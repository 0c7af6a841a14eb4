_main:
    stp   x29, x30, [sp, #-16]!
    adrp  x0, _Event@PAGE
    add   x0, x0, _Event@PAGEOFF
    bl    _log                                      // conforms
    adrp  x0, _Event@PAGE
    add   x0, x0, _Event@PAGEOFF
    bl    _log                                      // the cache answers
    adrp  x0, _Note@PAGE
    add   x0, x0, _Note@PAGEOFF
    bl    _log                                      // conforms, by indirect references
    adrp  x0, _Point@PAGE
    add   x0, x0, _Point@PAGEOFF
    bl    _log                                      // does not conform
    adrp  x0, _Point@PAGE
    add   x0, x0, _Point@PAGEOFF
    bl    _log                                      // the cache knows that too
    ldp   x29, x30, [sp], #16
    ret

// if let value = value as? CustomLoggable { print(value.customLogString) } else { ... }
_log:
    stp   x29, x30, [sp, #-16]!
    adrp  x1, _CustomLoggable@PAGE
    add   x1, x1, _CustomLoggable@PAGEOFF
    bl    _swift_conformsToProtocol                 // (metadata, protocol): a witness table or null
    cbz   x0, Lplain
    ldr   x8, [x0, #8]                              // the witness of customLogString
    blr   x8
    b     Lprint
Lplain:
    adrp  x0, Lnot_loggable@PAGE
    add   x0, x0, Lnot_loggable@PAGEOFF
Lprint:
    bl    _puts
    ldp   x29, x30, [sp], #16
    ret

_Event_customLogString:
    adrp  x0, Levent_text@PAGE
    add   x0, x0, Levent_text@PAGEOFF
    ret

_Note_customLogString:
    adrp  x0, Lnote_text@PAGE
    add   x0, x0, Lnote_text@PAGEOFF
    ret

.cstring
Levent_text:
    .asciz "WWDC, on 6 June"
Lnote_text:
    .asciz "a note"
Lnot_loggable:
    .asciz "not loggable"

// Descriptors. Only their addresses matter to the check, so each is cut down to its kind.
.section __TEXT,__const
    .p2align 2
_CustomLoggable:
    .long 3                                         // a protocol
_Event_descriptor:
    .long 17                                        // a struct
_Note_descriptor:
    .long 17
_Point_descriptor:
    .long 17

// Conformance descriptors: offsets to the protocol, the type and the witness table, then flags.
_Event_conformance:
    .long _CustomLoggable - .
    .long _Event_descriptor - .
    .long _Event_witnesses - .
    .long 0
_Note_conformance:
    .long _CustomLoggable_pointer - . + 1           // odd: it leads to a pointer
    .long _Note_descriptor_pointer - .
    .long _Note_witnesses - .
    .long 1 << 3                                    // and so does the offset to the type

// The records that the runtime searches.
.section __TEXT,__swift5_proto
    .p2align 2
    .long _Event_conformance - .
    .long _Note_conformance - .

// Type metadata: the kind of a struct, and its descriptor.
.data
    .p2align 3
_Event:
    .quad 0x200, _Event_descriptor
_Note:
    .quad 0x200, _Note_descriptor
_Point:
    .quad 0x200, _Point_descriptor
_Event_witnesses:
    .quad _Event_conformance, _Event_customLogString
_Note_witnesses:
    .quad _Note_conformance, _Note_customLogString
_CustomLoggable_pointer:
    .quad _CustomLoggable
_Note_descriptor_pointer:
    .quad _Note_descriptor
