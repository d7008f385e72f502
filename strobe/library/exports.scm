;; The names that each standard library exports, for `import` and `environment`. `(strobe)` has every
;; public name that is in none of the others.

(define %standard-libraries
  '(((scheme base)
     * + - ... / < <= = => > >= _ abs and append apply assoc assq assv begin binary-port? boolean=? boolean?
     bytevector bytevector-append bytevector-copy bytevector-copy! bytevector-length bytevector-u8-ref
     bytevector-u8-set! bytevector? caar cadr call-with-current-continuation call-with-port call-with-values call/cc
     car case cdar cddr cdr ceiling char->integer char-ready? char<=? char<? char=? char>=? char>? char?
     close-input-port close-output-port close-port complex? cond cond-expand cons current-error-port
     current-input-port current-output-port define define-record-type define-syntax define-values denominator do
     dynamic-wind else eof-object eof-object? eq? equal? eqv? error error-object-irritants error-object-message
     error-object? even? exact exact-integer-sqrt exact-integer? exact? expt features file-error? floor
     floor-quotient floor-remainder floor/ flush-output-port for-each gcd get-output-bytevector get-output-string
     guard if include include-ci inexact inexact? input-port-open? input-port? integer->char integer? lambda lcm
     length let let* let*-values let-syntax let-values letrec letrec* letrec-syntax list list->string list->vector
     list-copy list-ref list-set! list-tail list? make-bytevector make-list make-parameter make-string make-vector
     map max member memq memv min modulo negative? newline not null? number->string number? numerator odd?
     open-input-bytevector open-input-string open-output-bytevector open-output-string or output-port-open?
     output-port? pair? parameterize peek-char peek-u8 port? positive? procedure? quasiquote quote quotient raise
     raise-continuable rational? rationalize read-bytevector read-bytevector! read-char read-error? read-line
     read-string read-u8 real? remainder reverse round set! set-car! set-cdr! square string string->list
     string->number string->symbol string->utf8 string->vector string-append string-copy string-copy! string-fill!
     string-for-each string-length string-map string-ref string-set! string<=? string<? string=? string>=? string>?
     string? substring symbol->string symbol=? symbol? syntax-error syntax-rules textual-port? truncate
     truncate-quotient truncate-remainder truncate/ u8-ready? unless unquote unquote-splicing utf8->string values
     vector vector->list vector->string vector-append vector-copy vector-copy! vector-fill! vector-for-each
     vector-length vector-map vector-ref vector-set! vector? when with-exception-handler write-bytevector write-char
     write-string write-u8 zero?)
    ((scheme case-lambda)
     case-lambda)
    ((scheme char)
     char-alphabetic? char-ci<=? char-ci<? char-ci=? char-ci>=? char-ci>? char-downcase char-foldcase
     char-lower-case? char-numeric? char-upcase char-upper-case? char-whitespace? digit-value string-ci<=?
     string-ci<? string-ci=? string-ci>=? string-ci>? string-downcase string-foldcase string-upcase)
    ((scheme complex)
     angle imag-part magnitude make-polar make-rectangular real-part)
    ((scheme cxr)
     caaar caadr cadar caddr cdaar cdadr cddar cdddr caaaar caaadr caadar caaddr cadaar cadadr caddar cadddr cdaaar
     cdaadr cdadar cdaddr cddaar cddadr cdddar cddddr)
    ((scheme eval)
     environment eval)
    ((scheme file)
     call-with-input-file call-with-output-file delete-file file-exists? open-binary-input-file
     open-binary-output-file open-input-file open-output-file with-input-from-file with-output-to-file)
    ((scheme inexact)
     acos asin atan cos exp finite? infinite? log nan? sin sqrt tan)
    ((scheme lazy)
     delay delay-force force make-promise promise?)
    ((scheme load)
     load)
    ((scheme process-context)
     command-line emergency-exit exit get-environment-variable get-environment-variables)
    ((scheme read)
     read)
    ((scheme repl)
     interaction-environment)
    ((scheme time)
     current-jiffy current-second jiffies-per-second)
    ((scheme write)
     display write write-shared write-simple)
    ((scheme r5rs)
     * + - ... / < <= = => > >= _ abs acos and angle append apply asin assoc assq assv atan begin boolean? caar cadr
     cdar cddr caaar caadr cadar caddr cdaar cdadr cddar cdddr caaaar caaadr caadar caaddr cadaar cadadr caddar
     cadddr cdaaar cdaadr cdadar cdaddr cddaar cddadr cdddar cddddr call-with-current-continuation
     call-with-input-file call-with-output-file call-with-values car case cdr ceiling char->integer char-alphabetic?
     char-ci<=? char-ci<? char-ci=? char-ci>=? char-ci>? char-downcase char-lower-case? char-numeric? char-ready?
     char-upcase char-upper-case? char-whitespace? char<=? char<? char=? char>=? char>? char? close-input-port
     close-output-port complex? cond cons cos current-input-port current-output-port define define-syntax delay
     denominator display do dynamic-wind else eof-object? eq? equal? eqv? eval even? exact->inexact exact? exp expt
     floor for-each force gcd if imag-part inexact->exact inexact? input-port? integer->char integer?
     interaction-environment lambda lcm length let let* let-syntax letrec letrec-syntax list list->string
     list->vector list-ref list-tail list? load log magnitude make-polar make-rectangular make-string make-vector
     map max member memq memv min modulo negative? newline not null-environment null? number->string number?
     numerator odd? open-input-file open-output-file or output-port? pair? peek-char positive? procedure? quasiquote
     quote quotient rational? rationalize read read-char real-part real? remainder reverse round
     scheme-report-environment set! set-car! set-cdr! sin sqrt string string->list string->number string->symbol
     string-append string-ci<=? string-ci<? string-ci=? string-ci>=? string-ci>? string-copy string-fill!
     string-length string-ref string-set! string<=? string<? string=? string>=? string>? string? substring
     symbol->string symbol? syntax-rules tan truncate unquote unquote-splicing values vector vector->list
     vector-fill! vector-length vector-ref vector-set! vector? with-input-from-file with-output-to-file write
     write-char zero?)
    ((srfi 1)
     alist-cons alist-copy alist-delete alist-delete! any append append! append-map append-map! append-reverse
     append-reverse! assoc assq assv break break! caaaar caaadr caaar caadar caaddr caadr caar cadaar cadadr cadar
     caddar cadddr caddr cadr car car+cdr cdaaar cdaadr cdaar cdadar cdaddr cdadr cdar cddaar cddadr cddar cdddar
     cddddr cdddr cddr cdr circular-list circular-list? concatenate concatenate! cons cons* count delete delete!
     delete-duplicates delete-duplicates! dotted-list? drop drop-right drop-right! drop-while eighth every fifth
     filter filter! filter-map find find-tail first fold fold-right for-each fourth iota last last-pair length
     length+ list list-copy list-index list-ref list-tabulate list= lset-adjoin lset-diff+intersection
     lset-diff+intersection! lset-difference lset-difference! lset-intersection lset-intersection! lset-union
     lset-union! lset-xor lset-xor! lset<= lset= make-list map map! map-in-order member memq memv ninth not-pair?
     null-list? null? pair-fold pair-fold-right pair-for-each pair? partition partition! proper-list? reduce
     reduce-right remove remove! reverse reverse! second set-car! set-cdr! seventh sixth span span! split-at
     split-at! take take! take-right take-while take-while! tenth third unfold unfold-right unzip1 unzip2 unzip3
     unzip4 unzip5 xcons zip)
    ((srfi 2) and-let*)
    ((srfi 6) get-output-string open-input-string open-output-string)
    ((srfi 8) receive)
    ((srfi 9) define-record-type)
    ((srfi 11) let*-values let-values)
    ((srfi 23) error)
    ((srfi 26) <...> <> cut cute)
    ((srfi 27)
     default-random-source make-random-source random-integer random-real random-source-make-integers
     random-source-make-reals random-source-pseudo-randomize! random-source-randomize! random-source-state-ref
     random-source-state-set! random-source?)
    ((srfi 28) format)
    ((srfi 41)
     define-stream list->stream port->stream stream stream->list stream-append stream-car stream-cdr stream-concat
     stream-cons stream-constant stream-drop stream-drop-while stream-filter stream-fold stream-for-each stream-from
     stream-iterate stream-lambda stream-length stream-let stream-map stream-match stream-null stream-null?
     stream-of stream-pair? stream-range stream-ref stream-reverse stream-scan stream-take stream-take-while
     stream-unfold stream-unfolds stream-zip stream?)
    ((srfi 69)
     alist->hash-table hash hash-by-identity hash-table->alist hash-table-copy hash-table-delete!
     hash-table-equivalence-function hash-table-exists? hash-table-fold hash-table-hash-function hash-table-keys
     hash-table-merge! hash-table-ref hash-table-ref/default hash-table-set! hash-table-size hash-table-update!
     hash-table-update!/default hash-table-values hash-table-walk hash-table? make-hash-table string-ci-hash
     string-hash)
    ((strobe sicp)
     -1+ 1+ 1- cons-stream cube dec empty-stream? false identity inc nil random real-time-clock runtime stream-head
     stream-tail the-empty-stream true)
    ((strobe dialects)
     ceiling->exact floor->exact fluid-let get-line get-string-all hash-ref hash-remove! hash-set! hash-table/get
     hash-table/put! list-head make-equal-hash-table reduce-left round->exact string-concatenate sublist
     system-global-environment truncate->exact use-modules user-initial-environment write-line)
    ((strobe data)
     csv->list csv->tables current-date date->seconds date->string date-add date-day date-difference date-has-time?
     date-hour date-in-zone date-microsecond date-minute date-month date-second date-week-day date-week-number
     date-without-time date-year date-year-day date-zone date-zone-offset date<=? date<? date=? date>=? date>? date?
     list->csv make-date pregexp real->decimal-string regexp regexp-match regexp-match* regexp-match-exact?
     regexp-match-groups* regexp-match-named regexp-match-positions regexp-match-positions* regexp-match? regexp-quote
     regexp-replace regexp-replace* regexp-replace-quote regexp-split regexp? round-decimal seconds->date string->date
     string->decimal string-replace tables->csv)
    ((strobe)
     all-solutions amb arithmetic-shift assert bitwise-and bitwise-not bitwise-or bitwise-xor bytevector->list
     bytevector-fill! call-with-input-string call-with-output-string cons-stream constrain! define-library
     empty-stream? environment-bound? environment-history environment-ref environment-turn environment? evaluate
     evaluate-content evaluate-kqmlmsg first-solution fold-left fork-environment hash-table-clear!
     hash-table-contains? hash-table-count import json->string json-null json-null? json-read json-write kqmlmsg
     kqmlmsg? list->bytevector list-sort merge message-content message-performative message-receiver message-sender
     one-of parallel-map partners procedure-source receive reifier require self sort sort! sorted? stream-head stream-tail
     string->json string-contains string-count string-index string-index-right string-join string-null? string-pad
     string-pad-left string-pad-right string-prefix? string-reverse string-search-all string-search-forward
     string-split string-suffix? string-trim string-trim-both string-trim-left string-trim-right suspend
     symbol-append symbol<? the-empty-stream the-environment try-again vector-sort vector-sort!
     with-output-to-string
     cancel-protocol deregister-service find-service publish register-service reply start-contract-net
     start-iterated-contract-net start-query start-query-if start-request start-subscription
     find-entries start-directory-search cancel-timer pending-timers start-repeating-timer start-timer
     ask shared-ref shared-set! stream-evaluator
     logic-variable logic-variable-name logic-variable? prolog-all prolog-consult prolog-first prolog-holds?
     prolog-solutions term term-arguments term-name term?
     execute-plan find-plan repair-plan)))
