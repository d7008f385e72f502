# Continuations in a snapshot. A saved frame is the call that it waits for, with the values of the variables that it
# still needs and of the operands that it has evaluated. Which registers those are is for the compiler of the day to say.

cdef enum:
    FRAME_BELOW = 0
    FRAME_CLOSURE = 1
    FRAME_CALL = 2
    FRAME_VALUES = 3


cdef Value find_site(Archive* archive, Value closure, int slot, Value wanted) noexcept nogil:
    """Returns the call site in the closure's code that has the wanted form or index, or NIL if there is none."""
    cdef Machine* vm = archive.vm
    cdef Value form = object_at(lambda_of(closure)), rest
    if not map_get(&archive.notes, form):
        rest = map_call_sites(vm, form)
        map_put(vm, &archive.notes, form, rest)
    rest = map_get(&archive.notes, form)
    while rest != NIL and slots(car(vm, rest))[slot] != wanted:
        rest = cdr(vm, rest)
        vm.fuel -= 1
    return NIL if rest == NIL else car(vm, rest)

cdef Value site_awaited(Archive* archive, Value* callee) noexcept nogil:
    """Returns the call site at which the frame beneath `callee` waits, or NIL if it waits for no call."""
    cdef Value closure = caller_frame(callee)[CALLEE], index = callee[SAVED_INDEX]
    if callee[RETURN_ADDRESS] != resume_address:
        index = fixnum(2 * (instruction_at(callee[RETURN_ADDRESS]) - CALL_WORDS - entry_of(closure)))
    return find_site(archive, closure, SITE_INDEX, index)

cdef void add_frame_field(Archive* archive, Value frames, int64_t top) noexcept nogil:
    cdef Value* callee = NULL if frames == NIL else items(frames) + FRAMES_WORDS + top
    # A frame that waits for no call is one that raised an error. Nothing returns to it, so it ends the chain.
    if frames == NIL or site_awaited(archive, callee) == NIL:
        add_field(archive, NIL)
    else:
        push(archive.vm, &archive.vm.work, entry_field(archive, <Value>callee, frames, top))

cdef Value meanings_to_save(Archive* archive, Value closure, Value site) noexcept nogil:
    cdef Value meanings = map_get(&archive.notes, site)
    if not meanings:
        meanings = meanings_at(archive.vm, site)
        drop_dead_variables(archive.vm, meanings, lambda_of(closure)[LAMBDA_BODY], slots(site)[SITE_FORM])
        map_put(archive.vm, &archive.notes, site, meanings)
    return meanings

cdef void add_saved_frame(Archive* archive, Value frames, int64_t top) noexcept nogil:
    cdef Machine* vm = archive.vm
    cdef Value* base = items(frames) + FRAMES_WORDS
    cdef Value* frame = caller_frame(base + top)
    cdef Value closure = frame[CALLEE], site = site_awaited(archive, base + top)
    cdef Value meanings = meanings_to_save(archive, closure, site)
    cdef int64_t register
    if frame == base:
        add_frame_field(archive, items(frames)[FRAMES_BELOW], integer_of(items(frames)[FRAMES_BELOW_TOP]))
    else:
        add_frame_field(archive, frames, frame - base)
    # The frame names forms of this very closure, so it cannot stand on one whose forms have no entries.
    if goes_by_name(closure) or (archive.purpose == REBASING and number_in_base(archive.base, closure)
                                 and not number_in_base(archive.base, object_at(lambda_of(closure)))):
        push(vm, &vm.work, entry_field(archive, <Value>cells(closure), closure, BY_VALUE))
    else:
        add_field(archive, closure)
    add_field(archive, slots(site)[SITE_FORM])
    for register in range(length_of(meanings)):
        if items(meanings)[register] != FALSE:
            add_field(archive, slots(items(meanings)[register])[MEANING_FORM])
            add_field(archive, slots(items(meanings)[register])[MEANING_PART])
            add_field(archive, frame[register])


cdef inline Value part_of(Value form, Value part) noexcept nogil:
    if has_kind(form, VARIABLE):
        return form
    return items(form)[integer_of(part)] if is_index_of(part, form) else UNBOUND

cdef Value saved_value(Archive* archive, Value fields, Value* meaning) noexcept nogil:
    """
    Returns what a saved frame holds for a register. Code that was compiled otherwise may have kept a variable where this
    keeps an operand, or the reverse.
    """
    cdef Value wanted = part_of(meaning[MEANING_FORM], meaning[MEANING_PART])
    cdef Value found = constant_of(wanted) if is_constant(wanted) else UNSPECIFIED
    cdef bint unchanging = has_kind(wanted, VARIABLE) and not is_boxed(wanted)
    cdef Value* saved = items(fields) + FRAME_VALUES
    charge(archive.vm, length_of(fields) >> 2)
    while saved < items(fields) + length_of(fields):
        if saved[0] == meaning[MEANING_FORM] and saved[1] == meaning[MEANING_PART]:
            found = saved[2]
            break
        if unchanging and part_of(saved[0], saved[1]) == wanted:
            found = saved[2]
        saved += 3
    if has_kind(meaning[MEANING_FORM], VARIABLE) and is_boxed(wanted) and not has_kind(found, BOX):
        return make1(archive.vm, BOX, found)
    return found

cdef Value rebuild_frame(Archive* archive, Value fields) noexcept nogil:
    """Returns a FRAMES object of the one frame that the fields describe, with nothing below it yet."""
    cdef Machine* vm = archive.vm
    cdef Value closure = items(fields)[FRAME_CLOSURE]
    cdef Value site = find_site(archive, closure, SITE_FORM, items(fields)[FRAME_CALL])
    cdef Value meanings, frames
    cdef Instruction* instruction
    cdef Value* frame
    cdef int64_t register, size
    if site == NIL:
        invalid(archive, "a frame waits for a call that its procedure does not make")
    instruction, meanings = entry_of(closure) + (integer_of(slots(site)[SITE_INDEX]) >> 1), meanings_at(vm, site)
    size = prologue_of(entry_of(closure)).frame_size + OPENING_WORDS if is_inlined(instruction.op) else instruction.a
    frames = make_long(vm, FRAMES, FRAMES_WORDS + size + 1)
    frame = <Value*>memset(items(frames) + FRAMES_WORDS, 0, size * sizeof(Value))
    frame[RETURN_ADDRESS], frame[CALLEE] = underflow_address, closure
    for register in range(length_of(meanings)):
        if items(meanings)[register] != FALSE:
            frame[register] = saved_value(archive, fields, slots(items(meanings)[register]))
    frame += size
    if not is_inlined(instruction.op):
        frame[RETURN_ADDRESS] = address_value(instruction + CALL_WORDS)
    else:
        frame[RETURN_ADDRESS], frame[SAVED_SIZE], frame[SAVED_INDEX] = resume_address, fixnum(size), slots(site)[SITE_INDEX]
    return frames

cdef inline void link_below(Value* below, Value placeholder) noexcept nogil:
    """Sets a FRAMES object and the index of its top, from the placeholder of a frame that has been rebuilt."""
    below[0] = NIL if placeholder == NIL else slots(placeholder)[CONTENT]
    below[1] = 0 if placeholder == NIL else fixnum(length_of(below[0]) - FRAMES_WORDS - 1)
