% Time stamps and date/9, as in SWI-Prolog, on the dates that Scheme and Python use. A stamp is seconds since 1970, and an
% offset is seconds west of Greenwich. The local zone is UTC, since a guest is not told the host's.

% The calendar repeats every 400 years, which are 146,097 days, so any year is reckoned as one from 2000 to 2399.
'$day_number'(Year, Month, Day, Number, Caller) :-
    '$check'(list(integer), [Year, Month, Day], Caller),
    Years is Year + (Month - 1) div 12 - 2000, Near is 2000 + Years mod 400, Within is (Month - 1) mod 12 + 1,
    '$scheme'('%ordinal', [Near, Within, 1], Ordinal),
    Number is Ordinal - 719163 + Years div 400 * 146097 + Day - 1.

'$calendar_day'(Number, Year, Month, Day) :-
    Cycles is (Number - 10957) div 146097, Seconds is (Number - Cycles * 146097) * 86400,
    '$scheme'('seconds->date', [Seconds], Date),
    '$scheme'('date-year', [Date], Near), '$scheme'('date-month', [Date], Month), '$scheme'('date-day', [Date], Day),
    Year is Near + 400 * Cycles.

stamp_date_time(Stamp, DateTime, Zone) :-
    '$check'(number, Stamp, stamp_date_time/3),
    (   Zone = local -> Offset = 0, Name = 'UTC', Summer = false
    ;   Zone == 'UTC' -> Offset = 0, Name = 'UTC', Summer = (-)
    ;   integer(Zone) -> Offset = Zone, Name = (-), Summer = (-)
    ;   '$raise'(domain_error(timezone, Zone), stamp_date_time/3)
    ),
    Whole is floor(Stamp) - Offset, Days is Whole div 86400, '$calendar_day'(Days, Year, Month, Day),
    Hour is Whole mod 86400 // 3600, Minute is Whole mod 3600 // 60, Second is float(Whole mod 60 + (Stamp - floor(Stamp))),
    DateTime = date(Year, Month, Day, Hour, Minute, Second, Offset, Name, Summer).

% A field may be out of its range, as the 35th of a month is.
date_time_stamp(Given, Stamp) :-
    '$date_time'(Given, date_time_stamp/2, date(Year, Month, Day, Hour, Minute, Second, Offset, _, _)),
    '$day_number'(Year, Month, Day, Days, date_time_stamp/2),
    '$check'(list(number), [Hour, Minute, Second, Offset], date_time_stamp/2),
    Stamp is float(Days * 86400 + Hour * 3600 + Minute * 60 + Offset + Second).

'$date_time'(Given, Caller, DateTime) :-
    '$check'(nonvar, Given, Caller),
    (   Given = date(Year, Month, Day) -> DateTime = date(Year, Month, Day, 0, 0, 0, 0, 'UTC', -)
    ;   Given = date(Year, Month, Day, Hour, Minute, Second, Offset, Name, Summer)
    ->  ( var(Offset) -> Offset = 0, ignore(Name = 'UTC'), ignore(Summer = false) ; true ),
        ( Offset == (-) -> West = 0 ; West = Offset ),
        DateTime = date(Year, Month, Day, Hour, Minute, Second, West, Name, Summer)
    ;   '$raise'(type_error(time, Given), Caller)
    ).

date_time_value(Key, DateTime, Value) :-
    (   DateTime = date(Year, Month, Day, Hour, Minute, Second, Offset, Name, Summer)
    ->  Fields = [hour-Hour, minute-Minute, second-Second, utc_offset-Offset, time_zone-Name, daylight_saving-Summer,
                  date-date(Year, Month, Day), time-time(Hour, Minute, Second)]
    ;   DateTime = date(Year, Month, Day), Fields = [date-DateTime]
    ),
    All = [year-Year, month-Month, day-Day|Fields],
    ( var(Key) -> member(Key-Found, All) ; memberchk(Key-Found, All) ),
    Found \== (-), Value = Found.

day_of_the_week(date(Year, Month, Day), Weekday) :-
    '$day_number'(Year, Month, Day, Days, day_of_the_week/2), Weekday is (Days + 3) mod 7 + 1.

day_of_the_year(date(Year, Month, Day), Place) :-
    '$day_number'(Year, Month, Day, Days, day_of_the_year/2), '$day_number'(Year, 1, 0, Before, day_of_the_year/2),
    Place is Days - Before.

date(Today) :- get_time(Now), stamp_date_time(Now, DateTime, local), date_time_value(date, DateTime, Today).

% Text

format_time(Sink, Format, Time, Locale) :- '$check'(oneof([posix]), Locale, format_time/4), format_time(Sink, Format, Time).

format_time(Sink, Format, Time) :-
    (   number(Time) -> Stamp = Time, Offset = 0, Zone = "UTC"
    ;   '$date_time'(Time, format_time/3, DateTime), date_time_stamp(DateTime, Stamp),
        DateTime = date(_, _, _, _, _, _, Offset, Name, _), ( atom(Name), Name \== (-) -> atom_string(Name, Zone) ; Zone = "" )
    ),
    East is -Offset, Whole is floor(Stamp), Fraction is Stamp - Whole,
    '$catch'('$scheme'('seconds->date', [Whole, East], Date), error(host_error(_), _),
             '$raise'(representation_error(time), format_time/3)),
    '$text_as'(Format, codes, codes, Written), '$time_pattern'(Written, Whole, Fraction, Codes), string_codes(Pattern, Codes),
    '$scheme'('%strftime', [Date, Pattern, Zone], Text), '$deliver'(Sink, Text, format_time/3).

% Fills in the directives that strftime lacks.
'$time_pattern'([], _, _, []).
'$time_pattern'([Code|Codes], Whole, Fraction, Pattern) :-
    (   Code =\= 0'% -> Pattern = [Code|More], Rest = Codes
    ;   Codes = [0'%|Rest] -> Pattern = [0'%, 0'%|More]
    ;   Codes = [0'+|Rest] -> Pattern = [0'%, 0'c|More]
    ;   Codes = [0's|Rest] -> format(codes(Pattern, More), "~d", [Whole])
    ;   digits(Digits, Codes, [0'f|Rest])
    ->  ( Digits == [] -> Places = 6 ; number_codes(Places, Digits) ),
        Shown is min(round(Fraction * 10 ^ Places), 10 ^ Places - 1), format(codes(Pattern, More), "~`0t~d~*|", [Shown, Places])
    ;   Pattern = [Code|More], Rest = Codes
    ),
    '$time_pattern'(Rest, Whole, Fraction, More).

parse_time(Text, Stamp) :- parse_time(Text, _, Stamp).

parse_time(Text, Format, Stamp) :-
    text_to_string(Text, String), '$time_format'(Format, Patterns),
    '$catch'('$scheme'('string->date', [String|Patterns], Date), error(host_error(_), _), fail), !,
    '$scheme'('date->seconds', [Date], Seconds), Stamp is float(Seconds).

'$time_format'(iso_8601, []).
'$time_format'(iso_8601, ["%Y-%m"]).
'$time_format'(iso_8601, ["%Y"]).
'$time_format'(iso_8601, ["%Y-%j"]).
'$time_format'(rfc_1123, ["%a, %d %b %Y %H:%M:%S %Z"]).
'$time_format'(rfc_1123, ["%a, %d %b %Y %H:%M:%S %z"]).
