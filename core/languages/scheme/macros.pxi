# `syntax-rules`: matching a use against each pattern, and filling in the template.
#
# A match is an association list from each pattern variable to (depth . value). At depth 0 the value is a
# form; at any other it is a list of values that are one level shallower.

cdef enum:
    MACRO_ELLIPSIS = 1          # a bare name, or FALSE if it is among the literals; or see `special_identifiers`
    MACRO_LITERALS = 2
    MACRO_RULES = 3
    MACRO_SCOPE = 4

cdef struct Expansion:
    Machine* vm
    Value* macro
    Value scope                 # of the use
    Value aliases               # that this expansion has made so far
    bint escaped                # inside (... template)


cdef Value make_macro(Machine* vm, Value specification, Value scope) noexcept nogil:
    cdef Value rest, rule, custom = FALSE
    cdef Value* cell
    cdef Value keyword = expand_head(vm, &specification, scope)
    if is_identifier(specification) and is_keyword(meaning_of(vm, specification, scope)):
        return meaning_of(vm, specification, scope)
    if not is_special(keyword, expand_syntax_rules):
        bad_syntax(vm, "expected syntax-rules, got", specification)
    rest = operands_of(vm, specification, 1, UNLIMITED)
    if is_identifier(car(vm, rest)):
        custom, rest = car(vm, rest), cdr(vm, rest)
    if rest == NIL or list_length(vm, car(vm, rest)) < 0:
        malformed(vm, specification)
    cdef Value ellipsis = special_identifiers(vm, custom, car(vm, rest), cdr(vm, rest), scope)
    cell = new_object(vm, MACRO, MACRO_SCOPE)
    cell[MACRO_ELLIPSIS], cell[MACRO_LITERALS] = ellipsis, car(vm, rest)
    cell[MACRO_RULES], cell[MACRO_SCOPE] = cdr(vm, rest), scope
    rest = cdr(vm, rest)
    while rest != NIL:
        rule, rest = car(vm, rest), cdr(vm, rest)
        check_rule(vm, rule)
        check_pattern(vm, cell, cdr(vm, car(vm, rule)))
    return object_at(cell)

cdef Value special_identifiers(Machine* vm, Value custom, Value literals, Value rules, Value scope) noexcept nogil:
    """
    Says which identifiers of the rules are ellipses, and which are wildcards. Nearly always their names tell, and this
    returns the ellipsis's. Where one has been rebound, renamed or put in by another macro, it returns the two lists.
    """
    cdef Value name = names.ellipsis if custom == FALSE else bare_name(custom)
    cdef Value identifier, key, ellipses = NIL, wildcards = NIL
    cdef Value rest = NIL if loading_library else distinct_identifiers(vm, rules)
    cdef bint repeats, names_tell = True
    if is_among(vm, name, strip_list(vm, literals)):
        name = FALSE
    while rest != NIL:
        identifier, rest = car(vm, rest), cdr(vm, rest)
        key = binding_key(vm, identifier, scope)
        repeats = key == names.ellipsis if custom == FALSE else identifier == custom
        repeats = repeats and not is_among(vm, identifier, literals)
        if repeats:
            ellipses = cons(vm, identifier, ellipses)
        if key == names.underscore:
            wildcards = cons(vm, identifier, wildcards)
        names_tell &= repeats == (bare_name(identifier) == name)
        names_tell &= (key == names.underscore) == (bare_name(identifier) == names.underscore)
    return name if names_tell else cons(vm, ellipses, wildcards)

cdef void check_pattern(Machine* vm, Value* macro, Value pattern) noexcept nogil:
    cdef Expansion use = Expansion(vm, macro, FALSE, NIL, False)
    cdef Value name, rest = identifiers_in(&use, pattern, 0, NIL)
    while rest != NIL:
        name, rest = car(vm, car(vm, rest)), cdr(vm, rest)
        if is_pattern_variable(&use, name) and find_pair(vm, name, rest) != FALSE:
            used_twice(vm, name)

cdef void used_twice(Machine* vm, Value name) noexcept nogil:
    bad_syntax(vm, "syntax-rules: a pattern variable is used twice:", name)

cdef inline void check_rule(Machine* vm, Value rule) noexcept nogil:
    if list_length(vm, rule) != 2 or not is_pair(car(vm, rule)):
        bad_syntax(vm, "syntax-rules: expected (pattern template), got", rule)

cdef Value expand_syntax_rules(Machine* vm, Value form, Value _) noexcept nogil:
    return bad_syntax(vm, "syntax-rules is out of place:", form)

cdef bint is_among(Machine* vm, Value item, Value rest) noexcept nogil:
    while is_pair(rest) and car(vm, rest) != item:
        charge(vm, 1)
        rest = cdr(vm, rest)
    return is_pair(rest)

cdef inline bint is_ellipsis(Expansion* use, Value form) noexcept nogil:
    cdef Value special = use.macro[MACRO_ELLIPSIS]
    if use.escaped or not is_identifier(form):
        return False
    return is_among(use.vm, form, car(use.vm, special)) if unlikely(is_pair(special)) else bare_name(form) == special

cdef inline bint is_wildcard(Expansion* use, Value identifier) noexcept nogil:
    cdef Value special = use.macro[MACRO_ELLIPSIS]
    if unlikely(is_pair(special)):
        return is_among(use.vm, identifier, cdr(use.vm, special))
    return bare_name(identifier) == names.underscore

cdef inline bint starts_with_ellipsis(Expansion* use, Value forms) noexcept nogil:
    return is_pair(forms) and is_ellipsis(use, car(use.vm, forms))

cdef int64_t count_pairs(Machine* vm, Value rest) noexcept nogil:
    cdef int64_t count = 0
    while is_pair(rest):
        charge(vm, 1)
        count, rest = count + 1, cdr(vm, rest)
    return count


cdef Value identifiers_in(Expansion* use, Value form, int64_t depth, Value found) noexcept nogil:
    """Adds (identifier . the number of ellipses that it is under) for each in a pattern or template."""
    cdef Machine* vm = use.vm
    cdef Value item
    cdef int64_t ellipses
    cdef bint was_escaped = use.escaped
    descend(vm)
    use.escaped |= starts_with_ellipsis(use, form)
    while is_pair(form):
        item, form, ellipses = car(vm, form), cdr(vm, form), 0
        while starts_with_ellipsis(use, form):
            charge(vm, 1)
            form, ellipses = cdr(vm, form), ellipses + 1
        found = identifiers_in(use, item, depth + ellipses, found)
    if has_kind(form, VECTOR):
        found = identifiers_in(use, vector_to_list(vm, form), depth, found)
    elif is_table_literal(form):
        found = identifiers_in(use, table_items(vm, form), depth, found)
    elif is_identifier(form):
        found = cons(vm, cons(vm, form, fixnum(depth)), found)
    use.escaped = was_escaped
    vm.depth -= 1
    return found

cdef inline bint is_pattern_variable(Expansion* use, Value identifier) noexcept nogil:
    return not is_wildcard(use, identifier) and not is_among(use.vm, identifier, use.macro[MACRO_LITERALS])

cdef bint match_repeated(Expansion* use, Value pattern, Value* forms, int64_t count, Value* found) noexcept nogil:
    """Matches the first `count` forms, and moves past them."""
    cdef Machine* vm = use.vm
    cdef Value one, name, values, rest, matches = NIL, variables = identifiers_in(use, pattern, 1, NIL)
    for _ in range(count):
        one = NIL
        if not match_pattern(use, pattern, car(vm, forms[0]), &one):
            return False
        matches, forms[0] = cons(vm, one, matches), cdr(vm, forms[0])
    while variables != NIL:
        name, values, rest = car(vm, car(vm, variables)), NIL, matches
        if is_pattern_variable(use, name):
            while rest != NIL:
                one = find_pair(vm, name, car(vm, rest))
                if one == FALSE or cadr(vm, one) + ONE != cdr(vm, car(vm, variables)):
                    used_twice(vm, name)
                values, rest = cons(vm, cddr(vm, one), values), cdr(vm, rest)
            charge(vm, count)
            found[0] = cons(vm, cons(vm, name, cons(vm, cdr(vm, car(vm, variables)), values)), found[0])
        variables = cdr(vm, variables)
    return True

cdef bint match_list(Expansion* use, Value pattern, Value form, Value* found) noexcept nogil:
    cdef Machine* vm = use.vm
    cdef Value item
    cdef int64_t count
    while is_pair(pattern):
        item, pattern = car(vm, pattern), cdr(vm, pattern)
        if is_ellipsis(use, item):
            bad_syntax(vm, "syntax-rules: an ellipsis follows nothing in a pattern:", cons(vm, item, pattern))
        if starts_with_ellipsis(use, pattern):
            pattern = cdr(vm, pattern)
            count = count_pairs(vm, form) - count_pairs(vm, pattern)
            if count < 0 or not match_repeated(use, item, &form, count, found):
                return False
        elif is_pair(form) and match_pattern(use, item, car(vm, form), found):
            form = cdr(vm, form)
        else:
            return False
    return match_pattern(use, pattern, form, found)

cdef bint match_pattern(Expansion* use, Value pattern, Value form, Value* found) noexcept nogil:
    cdef Machine* vm = use.vm
    cdef bint matches = True
    descend(vm)
    if is_pair(pattern):
        matches = match_list(use, pattern, form, found)
    elif has_kind(pattern, VECTOR):
        matches = has_kind(form, VECTOR) and match_list(use, vector_to_list(vm, pattern),
                                                        transcribed_list(vm, vector_to_list(vm, form)), found)
    elif is_table_literal(pattern):
        matches = is_table_literal(form) and match_list(use, table_items(vm, pattern), transcribed_entries(vm, form), found)
    elif not is_identifier(pattern):
        matches = is_equal(vm, pattern, form)
    elif is_pattern_variable(use, pattern):
        found[0] = cons(vm, cons(vm, pattern, cons(vm, 0, form)), found[0])
    elif is_among(vm, pattern, use.macro[MACRO_LITERALS]):
        matches = means(vm, form, use.scope, binding_key(vm, pattern, use.macro[MACRO_SCOPE]))
    vm.depth -= 1
    return matches

cdef Value transcribed_list(Machine* vm, Value fresh) noexcept nogil:
    cdef Value rest = fresh
    while rest != NIL:
        rest = cdr(vm, transcribed(rest))
    return fresh


cdef Value alias_for(Expansion* use, Value identifier) noexcept nogil:
    cdef Value known = find_pair(use.vm, identifier, use.aliases)
    if known == FALSE:
        known = cons(use.vm, identifier, make3(use.vm, ALIAS, identifier, use.macro[MACRO_SCOPE], FALSE))
        use.aliases = cons(use.vm, known, use.aliases)
    return cdr(use.vm, known)

cdef Value match_deeper_than(Machine* vm, Value name, Value depth, Value found) noexcept nogil:
    """
    Returns the innermost match of the name that is deeper than `depth`, or FALSE. Each ellipsis that is under way hides a
    variable's match with a shallower one.
    """
    while found != NIL and (car(vm, car(vm, found)) != name or cadr(vm, car(vm, found)) <= depth):
        found = cdr(vm, found)
        vm.fuel -= 1
    return FALSE if found == NIL else car(vm, found)

cdef Value with_cursor(Machine* vm, Value match, Value cursors) noexcept nogil:
    if find_pair(vm, car(vm, match), cursors) != FALSE:
        return cursors
    return cons(vm, cons(vm, car(vm, match), cons(vm, cadr(vm, match) - ONE, cddr(vm, match))), cursors)

cdef Value repeating_variables(Expansion* use, Value template, int64_t ellipses, Value found) noexcept nogil:
    """Returns fresh copies of the matches that are too deep for the ellipses inside this outermost one."""
    cdef Machine* vm = use.vm
    cdef Value name, match, cursors = NIL, hidden = NIL, mentioned = identifiers_in(use, template, ellipses - 1, NIL)
    cdef bint goes_deeper = False
    while mentioned != NIL:
        charge(vm, 1)
        name = car(vm, car(vm, mentioned))
        match, mentioned = match_deeper_than(vm, name, cdr(vm, car(vm, mentioned)), found), cdr(vm, mentioned)
        if match != FALSE and match != find_pair(vm, name, found):
            hidden = cons(vm, match, hidden)
        elif match != FALSE:
            cursors = with_cursor(vm, match, cursors)
            goes_deeper |= match_deeper_than(vm, name, cadr(vm, match), found) != FALSE
    # In ((a a ...) ...) the inner `a` starts again. In ((a (a b) ...) ...), with `b` a level deeper, it stays.
    while hidden != NIL and not goes_deeper:
        cursors, hidden = with_cursor(vm, car(vm, hidden), cursors), cdr(vm, hidden)
    if cursors == NIL:
        bad_syntax(vm, "syntax-rules: no pattern variable repeats under the ellipsis after", template)
    return cursors

cdef void fill_repeated(Expansion* use, Value template, int64_t ellipses, Value found, ListBuilder* made) noexcept nogil:
    cdef Machine* vm = use.vm
    cdef Value cursors, rest, inner
    cdef Value* cursor
    if ellipses == 0:
        add_item(vm, made, fill_template(use, template, found))
        transcribed(made.last)
        return
    descend(vm)
    cursors = repeating_variables(use, template, ellipses, found)
    while True:
        rest, inner = cursors, found
        while rest != NIL and cddr(vm, car(vm, rest)) != NIL:
            cursor = pair_cells(cdr(vm, car(vm, rest)))
            inner = cons(vm, cons(vm, car(vm, car(vm, rest)), cons(vm, cursor[CAR], car(vm, cursor[CDR]))), inner)
            cursor[CDR], rest = cdr(vm, cursor[CDR]), cdr(vm, rest)
        if rest != NIL:
            break
        fill_repeated(use, template, ellipses - 1, inner, made)
    while rest != NIL:
        if inner != found or cddr(vm, car(vm, rest)) != NIL:
            bad_syntax(vm, "syntax-rules: pattern variables repeat different numbers of times in", template)
        rest = cdr(vm, rest)
    vm.depth -= 1

cdef Value fill_list(Expansion* use, Value template, Value found) noexcept nogil:
    cdef Machine* vm = use.vm
    cdef ListBuilder made = start_list()
    cdef Value item
    cdef int64_t ellipses
    while is_pair(template):
        item, template, ellipses = car(vm, template), cdr(vm, template), 0
        while starts_with_ellipsis(use, template):
            charge(vm, 1)
            template, ellipses = cdr(vm, template), ellipses + 1
        fill_repeated(use, item, ellipses, found, &made)
    return end_list(&made, fill_template(use, template, found))

cdef bint is_filled_in(Machine* vm, Value atom, Value found) noexcept nogil:
    """Says whether the atom keeps a table in a template from being a constant."""
    return is_identifier(atom) and (find_pair(vm, atom, found) != FALSE or is_unquote(vm, atom, NIL))

cdef Value fill_template(Expansion* use, Value template, Value found) noexcept nogil:
    cdef Machine* vm = use.vm
    cdef Value made = template
    descend(vm)
    if is_identifier(template):
        made = find_pair(vm, template, found)
        if made != FALSE and cadr(vm, made) != 0:
            bad_syntax(vm, "syntax-rules: an ellipsis is missing after", template)
        made = alias_for(use, template) if made == FALSE else cddr(vm, made)
    elif starts_with_ellipsis(use, template) and is_pair(cdr(vm, template)):
        use.escaped = True
        made = fill_template(use, cadr(vm, template), found)
        use.escaped = False
    elif is_pair(template):
        made = fill_list(use, template, found)
    elif has_kind(template, VECTOR):
        made = transcribed(long_from_list(vm, VECTOR, fill_list(use, vector_to_list(vm, template), found)))
    elif is_table_literal(template) and holds_atom(vm, template, is_filled_in, found):
        made = transcribed(table_like(vm, template, fill_list(use, table_items(vm, template), found)))
    vm.depth -= 1
    return made

cdef Value apply_macro(Machine* vm, Value macro, Value form, Value scope) noexcept nogil:
    cdef Expansion use = Expansion(vm, slots(macro), scope, NIL, False)
    cdef Value rule, found, made, rules = slots(macro)[MACRO_RULES]
    while is_pair(rules):
        rule, rules, found = car(vm, rules), cdr(vm, rules), NIL
        check_rule(vm, rule)    # again: a rule that came through `eval` can be mutated
        if match_pattern(&use, cdr(vm, car(vm, rule)), cdr(vm, form), &found):
            made = fill_template(&use, cadr(vm, rule), found)
            if is_pair(made) and is_transcribed(made) and is_unmarked(made):
                set_position(made, position_of(form))
            return made
    return malformed(vm, form)
