;; Dates, with or without a time of day and a zone. The core has the values, their parts and their texts.
;;
;; A *moment* is a count of microseconds from the start of the day whose ordinal is 0, by a date's own clock or by UTC's.
;; A *zone* here is #f, an offset in seconds, or a symbol that names one of the IANA database.

(define %day 86400000000)
(define %epoch (* 719163 %day))

(define (%check-date who value) (if (date? value) value (%wrong-type who "a date" value)))
(define (%in-calendar who date) (or date (%fail who "the date is outside the years 1 to 9999")))

(define (date-has-time? date) (and (%date-micros (%check-date 'date-has-time? date)) #t))
(define (date-without-time date) (%date (%date-ordinal (%check-date 'date-without-time date)) #f #f #f))

(define (date-zone date)
  (let ((zone (%date-zone (%check-date 'date-zone date))))
    (if zone (symbol->string zone) (date-zone-offset date))))

(define (%zone-of date) (or (%date-zone date) (date-zone-offset date)))
(define (%local-moment date) (+ (* (%date-ordinal date) %day) (or (%date-micros date) 0)))
(define (%universal-moment date) (- (%local-moment date) (* 1000000 (or (date-zone-offset date) 0))))

(define (%check-zone who zone)
  (define (offset-in text)
    (let ((date (%iso->date (string-append "2000-01-01T00:00" text))))
      (and date (date-zone-offset date))))
  (cond ((or (not zone) (and (exact-integer? zone) (< (abs zone) 86400))) zone)
        ((not (string? zone)) (%wrong-type who "a time zone's name, or an offset in seconds" zone))
        ((string=? zone "UTC") 0)
        ((offset-in zone))
        ((%borrow "zone_rule" zone 730120 0 0) (string->symbol zone))
        (else (%fail who "no such time zone:" zone))))

(define (%date-at who moment offset name)
  (%in-calendar who (%date (floor-quotient moment %day) (floor-remainder moment %day) offset name)))

;; The seconds that a zone is ahead of UTC, by an operation that takes a local or a universal moment.
(define (%zone-offset who operation name moment . fold)
  (let ((found (apply %borrow operation (symbol->string name) (floor-quotient moment %day) (floor-remainder moment %day)
                      fold)))
    (unless found
      (%check-zone who (symbol->string name))
      (%in-calendar who #f))
    (quotient (car found) 1000000)))

(define (%date-at-universal who moment zone)
  (let ((offset (if (symbol? zone) (%zone-offset who "zone_shift" zone moment) zone)))
    (%date-at who (+ moment (* 1000000 (or offset 0))) offset (and (symbol? zone) zone))))

;; A time that the clocks show twice is the earlier one. One that they skip moves on by as much as they did.
(define (%date-at-local who moment zone)
  (if (symbol? zone)
      (%date-at-universal who (- moment (* 1000000 (%zone-offset who "zone_rule" zone moment 0))) zone)
      (%date-at who moment zone #f)))

(define (%in-micros who amount unit) (round (* (%exact-as-written who amount) unit)))

(define (make-date year month day . time)
  (define (checked value what bound)
    (unless (and (if (eq? what 'second) (real? value) (exact-integer? value)) (<= 0 value) (< value bound))
      (%fail 'make-date (string-append "no such " (symbol->string what) ":") value))
    value)
  (let ((ordinal (or (%ordinal year month day) (%fail 'make-date "no such year, month and day:" year month day))))
    (if (null? time)
        (%date ordinal #f #f #f)
        (%bind-options make-date time ((hour 0) (minute 0) (second 0) (zone #f))
          (%date-at-local 'make-date
                          (+ (* ordinal %day) (* 60000000 (+ (* 60 (checked hour 'hour 24)) (checked minute 'minute 60)))
                             (%in-micros 'make-date (checked second 'second 60) 1000000))
                          (%check-zone 'make-date zone))))))

(define (%in-zone who date zone)
  (if (and zone (date-zone-offset date))
      (%date-at-universal who (%universal-moment date) zone)
      (%date-at-local who (%local-moment date) zone)))

(define (date-in-zone date zone)
  (%in-zone 'date-in-zone (%check-date 'date-in-zone date) (%check-zone 'date-in-zone zone)))

(define (date->seconds date) (/ (- (%universal-moment (%check-date 'date->seconds date)) %epoch) 1000000))

(define (%date-from-seconds who seconds zone)
  (%date-at-universal who (+ %epoch (%in-micros who seconds 1000000)) (%check-zone who zone)))

(%define-with-options (seconds->date seconds) ((zone 0)) (%date-from-seconds 'seconds->date seconds zone))

;; In the turn of a message, the society's time serves where no clock was granted.
(%define-with-options (current-date) ((zone 0))
  (let ((seconds (and (not %host-seconds) %protocol-host (%protocol-host "time-of-turn"))))
    (%date-from-seconds 'current-date
                        (if (real? seconds) seconds ((%granted 'current-date "the clock" %host-seconds)))
                        zone)))


;;; Text

;; A format with no % may have the directives of SRFI 19, which start with ~.
(define (%date-format who format)
  (define (directive whole letter)
    (cond ((assoc letter '(("~" . "~") ("1" . "%F") ("2" . "%T%z") ("3" . "%T") ("4" . "%FT%T%z") ("5" . "%FT%T"))) => cdr)
          (else (string-append "%" letter))))
  (if (%string-search "%" (%check-string who format) 0)
      format
      (regexp-replace* "~([~1-5aAbBdDeHIjklmMnprsStTUVwWyYzZ])" format directive)))

(define (%zone-abbreviation who date)
  (let ((zone (%zone-of date)))
    (define (rule fold) (%borrow "zone_rule" (symbol->string zone) (%date-ordinal date) (%date-micros date) fold))
    (cond ((not zone) "")
          ((eqv? zone 0) "UTC")
          ((not (symbol? zone)) (%strftime date "UTC%:z" #f))
          (else (%check-zone who (symbol->string zone))
                (let ((earlier (rule 0)))
                  (caddr (if (= (car earlier) (* 1000000 (date-zone-offset date))) earlier (rule 1))))))))

(%define-with-options (date->string date) ((format #f))
  (%check-date 'date->string date)
  (if format
      (let ((format (%date-format 'date->string format)))
        (or (%strftime date format #f) (%strftime date format (%zone-abbreviation 'date->string date))))
      (%date->iso date)))

;; CPython reads the forms that the core does not. A zone's name may follow in brackets, as in RFC 9557.
(define (%any-iso->date text)
  (cond ((%iso->date text))
        ((%borrow "read_date" text) => (lambda (ordinal) (%date ordinal #f #f #f)))
        ((regexp-match "\\A([^][]+)\\[([^][]+)\\]\\Z" text)
         => (lambda (parts)
              (let ((date (%any-iso->date (cadr parts))))
                (and date (%in-zone 'string->date date (%check-zone 'string->date (caddr parts)))))))
        ;; CPython takes any character for the T, and so an offset after a day for a time.
        ((and (regexp-match? "[Tt ]" text) (%borrow "read_datetime" (string-upcase text)))
         => (lambda (parts) (%date (car parts) (cadr parts) (and (caddr parts) (quotient (caddr parts) 1000000)) #f)))
        (else #f)))

(%define-with-options (string->date text) ((format #f))
  (%check-string 'string->date text)
  (let ((found (if format
                   (%strptime text (%date-format 'string->date format))
                   (or (%iso->date text) (%any-iso->date (string-trim-both text))))))
    (cond ((date? found) found)
          (found (%read-error (%message-from 'string->date (string-append found ":")) text format))
          (else (%read-error "string->date: expected a date in ISO 8601, got" text)))))


;;; Arithmetic

;; Gives what a unit counts, and how many of those it is. Days follow the clock on the wall, and time does not.
(define (%date-unit who unit)
  (case unit
    ((year years) (values 'months 12))
    ((month months) (values 'months 1))
    ((week weeks) (values 'days (* 7 %day)))
    ((day days) (values 'days %day))
    ((hour hours) (values 'time 3600000000))
    ((minute minutes) (values 'time 60000000))
    ((second seconds) (values 'time 1000000))
    (else (%wrong-type who "years, months, weeks, days, hours, minutes or seconds" unit))))

(define (%month-count date) (+ (* 12 (date-year date)) (date-month date) -1))

;; The same time on the same day of a later month, or on its last day if it is shorter.
(define (%moment-months-later who date months)
  (let* ((count (+ (%month-count date) months))
         (year (floor-quotient count 12))
         (month (+ 1 (floor-remainder count 12))))
    (%in-calendar who (<= 1 year 9999))
    (let loop ((day (date-day date)))
      (let ((ordinal (%ordinal year month day)))
        (if ordinal (+ (* ordinal %day) (or (%date-micros date) 0)) (loop (- day 1)))))))

(%define-with-options (date-add date amount) ((unit 'days))
  (%check-date 'date-add date)
  (let-values (((kind size) (%date-unit 'date-add unit)))
    (if (eq? kind 'time)
        (%date-at-universal 'date-add (+ (%universal-moment date) (%in-micros 'date-add amount size)) (%zone-of date))
        (let* ((count (exact (%check 'date-add integer? "a whole number of days, weeks, months or years" amount)))
               (moment (if (eq? kind 'months)
                           (%moment-months-later 'date-add date (* count size))
                           (+ (%local-moment date) (* count size))))
               (later (if (= count 0) date (%date-at-local 'date-add moment (%zone-of date)))))
          (if (%date-micros date) later (date-without-time later))))))

(define (%check-comparable who one other)
  (unless (eq? (not (date-zone-offset (%check-date who one))) (not (date-zone-offset (%check-date who other))))
    (%fail who "only one of the dates has a time zone; give the other one with date-in-zone:" one other)))

(%define-with-options (date-difference end start) ((unit 'days))
  (%check-comparable 'date-difference end start)
  (let-values (((kind size) (%date-unit 'date-difference unit)))
    (if (eq? kind 'time)
        (/ (- (%universal-moment end) (%universal-moment start)) size)
        (let ((end (if (eqv? (%zone-of end) (%zone-of start)) end (%in-zone 'date-difference end (%zone-of start)))))
          (if (eq? kind 'days)
              (/ (- (%local-moment end) (%local-moment start)) size)
              (let* ((months (- (%month-count end) (%month-count start)))
                     (excess (- (%moment-months-later 'date-difference start months) (%local-moment end))))
                (quotient (cond ((<= (* months excess) 0) months) ((> months 0) (- months 1)) (else (+ months 1)))
                          size)))))))

(define (%dates-in-order? who in-order? date others)
  (let loop ((date (%check-date who date)) (others others) (so-far? #t))
    (cond ((null? others) so-far?)
          (else (%check-comparable who date (car others))
                (loop (car others) (cdr others)
                      (and so-far? (in-order? (%universal-moment date) (%universal-moment (car others)))))))))

(define (date=? date . others) (%dates-in-order? 'date=? = date others))
(define (date<? date . others) (%dates-in-order? 'date<? < date others))
(define (date>? date . others) (%dates-in-order? 'date>? > date others))
(define (date<=? date . others) (%dates-in-order? 'date<=? <= date others))
(define (date>=? date . others) (%dates-in-order? 'date>=? >= date others))
