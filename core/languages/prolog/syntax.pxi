# Prolog as text, in both directions.

cdef void install_syntax(Machine* vm) noexcept nogil:
    intern_lexicon(vm)
    install_operators(vm)
    install_logic_text(vm)
    install_prescan(vm)
    install_parser(vm)
    install_writer(vm)
