# What an environment's last turn used. Every environment keeps that, so it is packed into one word.
#
# Every turn is timed, and the system's clock would add a tenth to a small one. So turns count the processor's ticks.

cdef enum:
    TIME_BITS = 24          # the top of a float, which is good for four digits
    LOST_BITS = 32 - TIME_BITS
    CLOCK_READINGS = 4

cdef int64_t MOST_FUEL_KEPT = (<int64_t>1 << 64 - TIME_BITS) - 1
cdef double seconds_a_tick = 0

cdef union FloatBits:
    float number
    uint32_t bits


cdef inline uint64_t packed_usage(int64_t fuel, int64_t ticks) noexcept:
    cdef FloatBits time
    time.number = <float>ticks
    return <uint64_t>min(fuel, MOST_FUEL_KEPT) << TIME_BITS | (time.bits + (1 << LOST_BITS) - 1) >> LOST_BITS

cdef tuple unpacked_usage(uint64_t usage):
    """The fuel and the seconds."""
    cdef FloatBits time
    time.bits = <uint32_t>(usage << LOST_BITS)
    return usage >> TIME_BITS, time.number * seconds_a_tick


def set_usage(Environment environment not None, uint64_t fuel, double seconds):
    """For an environment that has been read back, with what its last turn used."""
    cdef double ticks = seconds / seconds_a_tick if 0 < seconds < 1e8 else 0
    environment.last_usage = packed_usage(<int64_t>min(fuel, <uint64_t>MOST_FUEL_KEPT), <int64_t>ticks)


cdef tuple read_both_clocks():
    """The ticks and the seconds at one moment. Of several readings, it takes the one that was least interrupted."""
    readings = []
    for _ in range(CLOCK_READINGS):
        before = read_ticks()
        seconds = perf_counter()
        after = read_ticks()
        readings.append((after - before, before + (after - before) // 2, seconds))
    return min(readings)[1:]

cdef int measure_tick(tuple earlier) except -1:
    """Takes what `read_both_clocks` gave some milliseconds ago."""
    global seconds_a_tick
    ticks, seconds = read_both_clocks()
    seconds_a_tick = (seconds - earlier[1]) / max(ticks - earlier[0], 1)
    return 0
