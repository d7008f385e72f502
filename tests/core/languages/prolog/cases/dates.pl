stamp_date_time(0, X, 'UTC') ==> X = date(1970, 1, 1, 0, 0, 0.0, 0, 'UTC', -).
stamp_date_time(1500000000.25, X, 3600) ==> X = date(2017, 7, 14, 1, 40, 0.25, 3600, -, -).
stamp_date_time(-0.5, X, 0) ==> X = date(1969, 12, 31, 23, 59, 59.5, 0, -, -).
stamp_date_time(1.0e12, date(Y, M, D, _, _, _, _, _, _), 0) ==> Y-M-D = 33658-9-27.
date_time_stamp(date(2020, 1, 1), X) ==> X = 1577836800.0.
date_time_stamp(date(2020, 14, 35, 25, 0, 0, 0, -, -), X) ==> X = 1615165200.0.
date_time_stamp(date(2020, 3, 0, 1, 1, 1.5, 3600, -, -), X) ==> X = 1582941661.5.
date_time_stamp(date(1600, 2, 29), S), stamp_date_time(S, D, 0), date_time_value(date, D, X) ==> X = date(1600, 2, 29).
date_time_stamp(date(2020, 1, _), _) ==> error instantiation_error.
date_time_value(K, date(1, 2, 3, 4, 5, 6, 0, -, -), _) ==> K in [year, month, day, hour, minute, second, utc_offset, date, time].
maplist(day_of_the_week, [date(2024, 3, 3), date(1900, 1, 1), date(1969, 7, 20)], X) ==> X = [7, 1, 7].
day_of_the_year(date(2024, 12, 31), X) ==> X = 366.
format_time(atom(X), '%a %d %B %Y, %H:%M:%S.%3f %j %V %% %s ~a', 1709296245.25) ==> X = 'Fri 01 March 2024, 12:30:45.250 061 09 % 1709296245 ~a'.
format_time(string(X), "%FT%T%:z", date(2020, 2, 3, 4, 5, 6, -3600, -, -)) ==> X = "2020-02-03T04:05:06+01:00".
format_time(atom(X), '%A %e %b', date(2020, 2, 3), posix) ==> X = 'Monday  3 Feb'.
parse_time('2020-02-03T04:05:06+01:00', F, X) ==> F-X = iso_8601-1580699106.0.
maplist(parse_time, ["2020-02-03", '20200203', '2020-W06-1', '2020-034'], X) ==> X = [1580688000.0, 1580688000.0, 1580688000.0, 1580688000.0].
parse_time('Fri, 08 Dec 2006 15:29:44 GMT', F, X) ==> F-X = rfc_1123-1165591784.0.
parse_time(soon, _) ==> false.
